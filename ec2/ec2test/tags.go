package ec2test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

func reserved(key string) bool { return strings.HasPrefix(strings.ToLower(key), "aws:") }

func checkUserKey(key string) {
	if reserved(key) {
		refuse("InvalidParameterValue", "Value (%s) for parameter key is invalid. Tag keys starting with 'aws:' are reserved for internal use", key)
	}
}

func readTags(q request) map[string]string {
	tags := map[string]string{}
	for _, t := range q.each("Tag") {
		key, value := t.get("Key"), t.get("Value")
		checkUserKey(key)
		_, twice := tags[key]
		switch {
		case key == "":
			refuse("InvalidParameterValue", "Tag key cannot be empty")
		case utf8.RuneCountInString(key) > 127:
			refuse("InvalidParameterValue", "Tag key exceeds the maximum length of 127 characters")
		case utf8.RuneCountInString(value) > 256:
			refuse("InvalidParameterValue", "Tag value exceeds the maximum length of 256 characters")
		case twice:
			refuse("InvalidParameterValue", "Duplicate tag key '%s' specified.", key)
		}
		tags[key] = value
	}
	if len(tags) == 0 {
		q.missing("Tag")
	}
	return tags
}

// mergeTags returns a new map of both, if one resource can hold that many.
func mergeTags(old, added map[string]string) map[string]string {
	merged := map[string]string{}
	maps.Copy(merged, old)
	maps.Copy(merged, added)
	count := 0
	for k := range merged {
		if !reserved(k) {
			count++
		}
	}
	if count > 50 {
		refuse("TagLimitExceeded", "The maximum number of Tags for a resource has been reached.")
	}
	return merged
}

// tagSpecifications returns the tags that a create call gives each resource type.
func tagSpecifications(q request, types ...string) map[string]map[string]string {
	byType := map[string]map[string]string{}
	for _, spec := range q.each("TagSpecification") {
		kind := spec.required("ResourceType")
		if !slices.Contains(types, kind) || byType[kind] != nil {
			refuse("InvalidParameterValue", "'%s' is repeated or is not a valid taggable resource type for this operation.", kind)
		}
		byType[kind] = mergeTags(nil, readTags(spec))
	}
	return byType
}

func renderTags(tags map[string]string) markup {
	return items("tagSet", slices.Sorted(maps.Keys(tags)), func(k string) markup { return text("key", k) + text("value", tags[k]) })
}

// tagsOf returns a resource's own map of tags.
func (c *Cloud) tagsOf(id string) map[string]string {
	switch prefix, _, _ := strings.Cut(id, "-"); prefix {
	case "i":
		return c.instance(id).Tags
	case "vol":
		return c.volume(id).Tags
	case "eni":
		return c.nic(id).Tags
	case "sir":
		return c.spotRequest(id).tags
	}
	refuse("InvalidID", "The ID '%s' is not valid", id)
	return nil
}

func (c *Cloud) createTags(q request) markup {
	added := readTags(q)
	all := lookup(q.requiredList("ResourceId"), func(id string) map[string]string {
		mergeTags(c.tagsOf(id), added)
		if i := c.instances[id]; i != nil {
			i.Metadata.checkKeys(added)
		}
		return c.tagsOf(id)
	})
	for _, tags := range all {
		maps.Copy(tags, added)
	}
	return returnTrue
}

// deleteTags deletes every user tag when the request names none.
func (c *Cloud) deleteTags(q request) markup {
	named := q.each("Tag")
	for _, t := range named {
		checkUserKey(t.required("Key"))
	}
	for _, tags := range lookup(q.requiredList("ResourceId"), c.tagsOf) {
		maps.DeleteFunc(tags, func(key, value string) bool {
			return len(named) == 0 && !reserved(key) || slices.ContainsFunc(named, func(t request) bool {
				return t.get("Key") == key && (!t.has("Value") || t.get("Value") == value)
			})
		})
	}
	return returnTrue
}

func (c *Cloud) describeTags(q request) markup {
	type tag struct{ kind, id, key, value string }
	var all []tag
	add := func(kind, id string, tags map[string]string) {
		for _, k := range slices.Sorted(maps.Keys(tags)) {
			all = append(all, tag{kind, id, k, tags[k]})
		}
	}
	for _, i := range c.launched {
		add("instance", i.ID, i.Tags)
	}
	for _, v := range sorted(c.volumes) {
		add("volume", v.ID, v.Tags)
	}
	for _, n := range sorted(c.nics) {
		add("network-interface", n.ID, n.Tags)
	}
	for _, s := range sorted(c.spotRequests) {
		add("spot-instances-request", s.id, s.tags)
	}
	return listing[tag]{
		set: "tagSet", maxPage: 1000,
		filters: map[string]func(tag) string{
			"resource-type": func(t tag) string { return t.kind },
			"resource-id":   func(t tag) string { return t.id },
			"key":           func(t tag) string { return t.key },
			"value":         func(t tag) string { return t.value },
		},
		tags: func(t tag) map[string]string { return map[string]string{t.key: t.value} },
		render: func(t tag) markup {
			return join(text("resourceType", t.kind), text("resourceId", t.id), text("key", t.key), text("value", t.value))
		},
	}.reply(q, all)
}

var metadataKey = regexp.MustCompile(`^[0-9a-zA-Z+\-=.,_:@]+$`)

// checkKeys refuses tags that the metadata service is to serve and cannot.
func (m MetadataOptions) checkKeys(tags map[string]string) {
	if m.Tags != "enabled" {
		return
	}
	for k := range tags {
		if !metadataKey.MatchString(k) || k == "." || k == ".." || k == "_index" {
			refuse("InvalidParameterValue", "'%s' is not a valid tag key while tags in instance metadata are enabled.", k)
		}
	}
}
