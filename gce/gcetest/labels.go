package gcetest

import (
	"cmp"
	"slices"

	"google.golang.org/api/compute/v1"
)

func putLabels(spec *compute.Instance, labels map[string]string) (f *failure) {
	spec.Labels = labels
	spec.LabelFingerprint, f = checkLabels(labels)
	return f
}

func putMetadata(spec *compute.Instance, in *compute.Metadata) *failure {
	const field = "resource.metadata.items"
	items := copyEach(copyOf(in).Items)
	contents, seen, size := []string{"metadata"}, map[string]bool{}, 0
	for _, item := range items {
		value := *copyOf(item.Value)
		switch size += len(item.Key) + len(value); {
		case !metadataKeyPattern.MatchString(item.Key) || len(item.Key) > 128:
			return invalid(field+".key", item.Key, "Must be a match of regex '[a-zA-Z0-9-_]{1,128}'")
		case seen[item.Key]:
			return invalid(field+".key", item.Key, "Metadata has duplicate key.")
		case len(value) > 256<<10:
			return invalid(field+".value", "", "The value of '"+item.Key+"' is too large: maximum size 262144 character(s).")
		case size >= 512<<10:
			return invalid(field, "", "The total size of all keys and values must be less than 512 KB.")
		}
		seen[item.Key] = true
		contents = append(contents, item.Key, value)
	}
	spec.Metadata = &compute.Metadata{Kind: "compute#metadata", Items: items, Fingerprint: fingerprint(hash(contents...))}
	return nil
}

// putTags keeps tags as the set they are, sorted.
func putTags(spec *compute.Instance, in *compute.Tags) *failure {
	tags := slices.Compact(slices.Sorted(slices.Values(copyOf(in).Items)))
	if len(tags) > 64 {
		return invalid("resource.tags.items", "", "An instance can have at most 64 tags.")
	}
	for _, tag := range tags {
		if f := checkName("resource.tags.items", tag); f != nil {
			return f
		}
	}
	spec.Tags = &compute.Tags{Items: tags, Fingerprint: fingerprint(^hash(tags...))}
	return nil
}

func setLabels(_ *Cloud, r *request, spec *compute.Instance) *failure {
	var in compute.InstancesSetLabelsRequest
	if f := decode(r, &in); f != nil {
		return f
	}
	stale := checkFingerprint("labels", in.LabelFingerprint, spec.LabelFingerprint)
	return cmp.Or(putLabels(spec, in.Labels), stale)
}

func setMetadata(_ *Cloud, r *request, spec *compute.Instance) *failure {
	var in compute.Metadata
	if f := decode(r, &in); f != nil {
		return f
	}
	stale := checkFingerprint("metadata", in.Fingerprint, spec.Metadata.Fingerprint)
	return cmp.Or(putMetadata(spec, &in), stale)
}

func setTags(_ *Cloud, r *request, spec *compute.Instance) *failure {
	var in compute.Tags
	if f := decode(r, &in); f != nil {
		return f
	}
	stale := checkFingerprint("tags", in.Fingerprint, spec.Tags.Fingerprint)
	return cmp.Or(putTags(spec, &in), stale)
}
