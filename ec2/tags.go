package ec2

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/inplace/inplace/internal/rules"
	"github.com/inplace/inplace/strategy"
)

type tagSet = map[string]string

// SplitTags returns the tags that are the user's, and the value of
// [strategy.MarkerKey] for the table's Recovery attribute. Tags that AWS owns
// are in neither.
func SplitTags(tags []types.Tag) (user map[string]string, marker string) {
	user = tagSet{}
	for _, t := range tags {
		if key := orZero(t.Key); key == strategy.MarkerKey {
			marker = orZero(t.Value)
		} else if !strings.HasPrefix(key, "aws:") {
			user[key] = orZero(t.Value)
		}
	}
	return user, marker
}

func tagList(tags tagSet) (list []types.Tag) {
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		value := tags[key]
		list = append(list, types.Tag{Key: &key, Value: &value})
	}
	return list
}

// retag removes before it adds, to stay within the number of tags allowed.
func (i *Instance) retag(ctx context.Context, id string, remove []string, add tagSet) error {
	var gone []types.Tag
	for _, key := range remove {
		gone = append(gone, types.Tag{Key: &key})
	}
	tags := tagList(add)
	return inOrder(
		when(len(gone) > 0, func() error {
			return send(ctx, i.API.DeleteTags, &sdk.DeleteTagsInput{Resources: []string{id}, Tags: gone})
		}),
		when(len(tags) > 0, func() error {
			return send(ctx, i.API.CreateTags, &sdk.CreateTagsInput{Resources: []string{id}, Tags: tags})
		}),
	)
}

// moveTags sends only the keys that differ, so that others' tags are left alone.
func (i *Instance) moveTags(ctx context.Context, id string, from, to tagSet) error {
	remove := rules.Without(slices.Sorted(maps.Keys(from)), slices.Collect(maps.Keys(to)))
	add := tagSet{}
	for key, value := range to {
		if was, had := from[key]; !had || was != value {
			add[key] = value
		}
	}
	return i.retag(ctx, id, remove, add)
}

// retagged returns now without the old tags of the attributes, and with the new.
func retagged(now tagSet, attributes ...strategy.Change) tagSet {
	tags := tagSet{}
	maps.Copy(tags, now)
	for _, c := range attributes {
		for key := range strategy.As[tagSet](c.Old) {
			delete(tags, key)
		}
	}
	for _, c := range attributes {
		maps.Copy(tags, strategy.As[tagSet](c.New))
	}
	return tags
}

// tagAttributes returns tags, after the tags_all that adds a provider's default
// tags to them, unless that is absent or was left unknown.
func tagAttributes(tags, all strategy.Change) []strategy.Change {
	if all.New.IsNull() {
		return []strategy.Change{tags}
	}
	return []strategy.Change{all, tags}
}

var instanceTags = setting[tagSet]{
	Read: fromDescription(func(in *types.Instance) tagSet {
		tags, _ := SplitTags(in.Tags)
		return tags
	}),
	Want: fromChanges(func(cs strategy.Changes, now tagSet) tagSet {
		return retagged(now, tagAttributes(cs.At("tags"), cs.At("tags_all"))...)
	}),
	Write: func(ctx context.Context, i *Instance, _ strategy.Changes, from, to tagSet) error {
		return i.moveTags(ctx, i.ID, from, to)
	},
}

// illegalTags reports tags that EC2 refuses, or that would pass for the marker.
func illegalTags(tags tagSet) bool {
	for key, value := range tags {
		reserved := key == strategy.MarkerKey || strings.HasPrefix(strings.ToLower(key), "aws:")
		tooLong := utf8.RuneCountInString(key) > 127 || utf8.RuneCountInString(value) > 256
		if key == "" || reserved || tooLong {
			return true
		}
	}
	return len(tags) > 50
}

const tagLimits = "EC2 takes 50 tags, with keys of 1 to 127 characters and values of up to 256; the prefix aws: and the key " + strategy.MarkerKey + " are reserved"

var metadataKey = regexp.MustCompile(`^[0-9A-Za-z+\-=.,_:@]+$`)

// unservable reports a key that the metadata service cannot serve.
func unservable(key string) bool {
	return !metadataKey.MatchString(key) || key == "." || key == ".." || key == "_index"
}
