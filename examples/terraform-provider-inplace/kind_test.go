//go:build !race

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/api/compute/v1"
)

// A kind is a resource type, with a sample value for each configurable attribute.
type kind struct {
	name, page, region string
	base               settings
	// live and resize are changes that no sample depends on. The resize needs a stop.
	live, resize func(settings) settings
	// replace is a change that replaces the resource.
	replace settings
	// samples have the form "PATH = VALUE; PATH = VALUE". The first sets the attribute to
	// what is not its default, and the others are what it needs around it.
	samples []string
	// unseen matches the samples that truth cannot show: the attribute only steers the
	// provider, has one possible value, or belongs to a Spot request.
	unseen string
	// truth returns what the cloud has of the resource with this id.
	truth func(c *cloud, id string) any
}

// A sample is a config with one attribute set, and one without it.
type sample struct {
	path    string
	set     settings
	without settings // has null for the attribute, unless it needs some value
}

func (k kind) sample(text string) sample {
	own, around, _ := strings.Cut(text, "; ")
	path, _, _ := strings.Cut(own, " = ")
	without := settings{path: "null"}.and(k.base)
	if around != "" {
		without = without.and(parse(around))
	}
	return sample{path, without.and(parse(own)), without}
}

// prepare makes the disks that the samples name.
func (c *cloud) prepare(t *testing.T, name string) {
	for _, disk := range []string{name + "-a", name + "-b"} {
		_, err := c.compute().Disks.Insert("example-project", "us-central1-b", &compute.Disk{Name: disk, SourceImage: "projects/centos-cloud/global/images/family/centos-7"}).Do()
		require.NoError(t, err)
	}
	c.google.ResetCalls()
}

// facts flattens what the cloud has of a resource into a value for each path.
func (k kind) facts(c *cloud, id string) map[string]string {
	var tree any
	text, err := json.Marshal(k.truth(c, id))
	if err == nil {
		err = json.Unmarshal(text, &tree)
	}
	if err != nil {
		panic(err)
	}
	flat := map[string]string{}
	var walk func(path string, v any)
	walk = func(path string, v any) {
		switch v := v.(type) {
		case map[string]any:
			for key, part := range v {
				walk(path+"."+key, part)
			}
		case []any:
			for i, part := range v {
				walk(fmt.Sprint(path, ".", i), part)
			}
		case nil:
		default:
			if !bookkeeping.MatchString(path) && v != "" {
				flat[path] = fmt.Sprint(v)
			}
		}
	}
	walk("", tree)
	return flat
}

var bookkeeping = regexp.MustCompile(`(?i)(fingerprint|timestamp|\.Created|\.Modification|\.kind)$`)

// settings returns the body of a provider block for resources of this kind.
func (c *cloud) settings(k kind) string {
	return fmt.Sprintf("endpoint = %q\nregion = %q", c.url, k.region)
}

func (k kind) manual(t *testing.T) string {
	page, err := os.ReadFile("../../docs/" + k.page)
	require.NoError(t, err)
	return string(page)
}

var quoted = regexp.MustCompile("`([\\w.]+)`")

// listed returns the names in the first column of the manual's table with this heading.
func (k kind) listed(t *testing.T, heading string) (names []string) {
	_, rest, found := strings.Cut(k.manual(t), "\n| "+heading+" |")
	require.True(t, found, "%s has no table of what is %s", k.page, heading)
	table, _, _ := strings.Cut(rest, "\n\n")
	for _, row := range strings.Split(table, "\n")[1:] {
		for _, m := range quoted.FindAllStringSubmatch(strings.Split(row, "|")[1], -1) {
			names = append(names, m[1])
		}
	}
	return names
}
