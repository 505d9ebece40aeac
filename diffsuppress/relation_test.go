package diffsuppress_test

import (
	"crypto/sha1"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	ds "github.com/inplace/inplace/diffsuppress"
)

const match, differ = true, false

type relationRow struct {
	reason, old, new string
	want             bool
}

const (
	network = "projects/p/global/networks/default"
	link    = "https://www.googleapis.com/compute/v1/" + network
	role    = "arn:aws:iam::123456789012:role/team/admin"
)

var referenceRows = []relationRow{
	{"a name", link, "default", match},
	{"a partial path", link, "global/networks/default", match},
	{"a path from the root of a link", link, "/" + network, match},
	{"a leading slash", network, "/" + network, match},
	{"it is one-way", "default", link, differ},
	{"part of a name", link, "fault", differ},
	{"another collection", link, "subnetworks/default", differ},
	{"the same name in two projects", link, "projects/q/global/networks/default", differ},
	{"two project numbers", "projects/1234/topics/t", "projects/9999/topics/t", differ},
	{"a number is not a name", "projects/1234/topics/t", "projects/p/topics/t", differ},
	{"another host", link, strings.Replace(link, "www", "evil", 1), differ},
	{"a path from the root leaves nothing out", "/a/b/c", "/b/c", differ},
	{"unsetting", link + "/", "", differ},
	{"letter case", link, "Default", differ},
	{"an unknown value", "a/" + unknownPlaceholder, unknownPlaceholder, differ},
	{"the name of a role", role, "admin", match},
	{"with its type and path", role, "role/team/admin", match},
	{"a resource with no type", "arn:aws:sns:us-east-1:123456789012:alerts", "alerts", match},
	{"a name with slashes", "arn:aws:logs:us-east-1:123456789012:log-group:/aws/app", "/aws/app", match},
	{"a name that starts with a slash", "arn:aws:logs:us-east-1:123456789012:log-group:/app", "app", differ},
	{"a function", "arn:aws:lambda:us-east-1:123456789012:function:f", "f", match},
	{"an alias is not the function", "arn:aws:lambda:us-east-1:123456789012:function:f:live", "f", differ},
	{"nor is it a function", "arn:aws:lambda:us-east-1:123456789012:function:f:live", "live", differ},
	{"an object is not a bucket", "arn:aws:s3:::bucket/key", "key", differ},
	{"another account", role, strings.Replace(role, "12:", "13:", 1), differ},
	{"a broken ARN", "arn:aws:x", "x", differ},
}

func TestRelations(t *testing.T) {
	afterVersion := ds.Normalize(func(s string) (string, bool) {
		_, path, found := strings.Cut(s, "/v1/")
		return path, found
	})
	for _, c := range []struct {
		r    ds.Relation
		rows []relationRow
	}{
		{ds.Relation{}, []relationRow{{"identical", "a", "a", match}, {"the zero value", "a", "A", differ}}},
		{ds.Reference(), referenceRows},
		{ds.Reference().Reverse(), []relationRow{{"a name in state", "default", link, match}, {"no longer a link", link, "default", differ}}},
		{ds.Reference(ds.IgnoreCase()), []relationRow{{"Azure", "/subscriptions/s/resourceGroups/G", "/subscriptions/s/resourcegroups/g", match}}},
		{ds.Reference(afterVersion), []relationRow{
			{"two hosts", link, "https://compute.googleapis.com/v1/" + network, match},
			{"what the function refuses", link, "default", differ},
		}},
		{ds.Reference(ds.IgnoreSegment("versions")), []relationRow{
			{"a trailing pair", "keys/k/versions/3", "keys/k", match},
			{"a segment within", "versions/1/keys/k", "versions/2/keys/k", match},
			{"another key", "keys/k/versions/3", "keys/j", differ},
			{"a bare name is never ignored", "versions/1", "k", differ},
		}},
		{ds.Reference(ds.NumberForName("projects")), []relationRow{
			{"the API's number", "projects/1234/topics/t", "projects/p/topics/t", match},
			{"two numbers", "projects/1234/topics/t", "projects/9999/topics/t", differ},
			{"two names", "projects/p/topics/t", "projects/q/topics/t", differ},
			{"a number elsewhere", "projects/p/topics/1", "projects/p/topics/t", differ},
		}},
		{ds.Version(), []relationRow{
			{"more precise", "1.2.7-gke.1", "1.2", match},
			{"a longer number", "1.20", "1.2", differ},
			{"a prerelease", "1.2.7-rc1", "1.2.7", differ},
			{"it is one-way", "1.2", "1.2.7", differ},
			{"unsetting", ".1", "", differ},
		}},
		{ds.Hashed(sha1.New), []relationRow{
			{"hexadecimal", "A9993E364706816ABA3E25717850C26C9CD0D89D", "abc", match},
			{"base64", "qZk+NkcGgWq6PiVxeFDCbJzQ2J0=", "abc", match},
			{"another value", "a9993e364706816aba3e25717850c26c9cd0d89d", "abc\n", differ},
		}},
	} {
		for _, r := range c.rows {
			assert.Equal(t, r.want, c.r.Equal(r.old, r.new), "%s: %s", c.r, r.reason)
			assert.Equal(t, r.want && r.old != r.new, c.r.Suppress("k", r.old, r.new, nil), "%s: %s", c.r, r.reason)
		}
	}
}
