package gcetest

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/api/compute/v1"
)

// newest ends the name of a family's latest image, until one is added.
const newest = "-v20250610"

var datePattern = regexp.MustCompile(`-v\d{8}[a-z]?$`)

// publicProjects maps each of Google's image projects to the size of its images.
var publicProjects = map[string]int64{
	"almalinux-cloud": 20, "centos-cloud": 20, "cos-cloud": 10, "debian-cloud": 10,
	"fedora-coreos-cloud": 10, "opensuse-cloud": 10, "rhel-cloud": 20, "rhel-sap-cloud": 20,
	"rocky-linux-cloud": 20, "suse-cloud": 10, "suse-sap-cloud": 10, "ubuntu-os-cloud": 10,
	"ubuntu-os-pro-cloud": 10, "windows-cloud": 50, "windows-sql-cloud": 50,
}

// stems maps well-known public families to their images' names, less the date.
var stems = map[string]string{
	"centos-7":                      "centos-7",
	"centos-stream-9":               "centos-stream-9",
	"debian-9":                      "debian-9-stretch",
	"debian-10":                     "debian-10-buster",
	"debian-11":                     "debian-11-bullseye",
	"debian-11-arm64":               "debian-11-bullseye-arm64",
	"debian-12":                     "debian-12-bookworm",
	"debian-12-arm64":               "debian-12-bookworm-arm64",
	"debian-13":                     "debian-13-trixie",
	"debian-13-arm64":               "debian-13-trixie-arm64",
	"rhel-8":                        "rhel-8",
	"rhel-9":                        "rhel-9",
	"rocky-linux-8":                 "rocky-linux-8",
	"rocky-linux-9":                 "rocky-linux-9",
	"sles-15":                       "sles-15-sp6",
	"ubuntu-1404-lts":               "ubuntu-1404-trusty",
	"ubuntu-1604-lts":               "ubuntu-1604-xenial",
	"ubuntu-1804-lts":               "ubuntu-1804-bionic",
	"ubuntu-2004-lts":               "ubuntu-2004-focal",
	"ubuntu-2204-lts":               "ubuntu-2204-jammy",
	"ubuntu-2204-lts-arm64":         "ubuntu-2204-jammy-arm64",
	"ubuntu-2404-lts-amd64":         "ubuntu-2404-noble-amd64",
	"ubuntu-2404-lts-arm64":         "ubuntu-2404-noble-arm64",
	"ubuntu-minimal-2204-lts":       "ubuntu-minimal-2204-jammy",
	"ubuntu-minimal-2404-lts-amd64": "ubuntu-minimal-2404-noble-amd64",
	"windows-2019":                  "windows-server-2019-dc",
	"windows-2022":                  "windows-server-2022-dc",
	"windows-2022-core":             "windows-server-2022-dc-core",
}

// cosImages maps Container-Optimized OS families to their undated images.
var cosImages = map[string]string{
	"cos-stable":       "cos-stable-121-18867-90-62",
	"cos-117-lts":      "cos-117-18613-263-49",
	"cos-arm64-stable": "cos-arm64-stable-121-18867-90-62",
}

// AddImage adds an image to a project, as the newest of its family. Only Name is
// needed: the defaults suit a current Linux image of 10 GB, which is for Arm if
// "arm64" is in its name.
//
// Images exist without it too. NAME-vYYYYMMDD is in the family NAME, or the one
// that Google's public projects have for it (ubuntu-2204-lts for
// ubuntu-2204-jammy), and every family has such an image. Outside those projects
// an undated name is an image with no family, unless it names a known family.
func (c *Cloud) AddImage(project string, image *compute.Image) {
	c.enter()
	defer c.mu.Unlock()
	c.forgetImage(project, image.Name)
	c.images = append(c.images, addedImage{project: project, image: completeImage(project, decodeOwn[compute.Image](encode(image)))})
}

// RemoveImage deletes an image. Disks made from it no longer name it.
func (c *Cloud) RemoveImage(project, name string) {
	c.enter()
	defer c.mu.Unlock()
	image := c.findImage(project, name)
	if image == nil {
		return
	}
	c.forgetImage(project, name)
	c.images = append(c.images, addedImage{project, image, true})
	for _, disk := range c.disks {
		if disk.SourceImage == image.SelfLink {
			disk.SourceImage = ""
		}
	}
}

func (c *Cloud) forgetImage(project, name string) {
	c.images = slices.DeleteFunc(c.images, func(a addedImage) bool { return a.project == project && a.image.Name == name })
	c.revision++
}

func completeImage(project string, image *compute.Image) *compute.Image {
	image.Kind, image.Status = "compute#image", "READY"
	image.SelfLink = base + ref{project, global, "images", image.Name}.path()
	image.Id = hash(image.SelfLink) >> 1
	image.DiskSizeGb = cmp.Or(image.DiskSizeGb, publicProjects[project], 10)
	if strings.Contains(image.Name, "arm64") {
		image.Architecture = cmp.Or(image.Architecture, arm)
	}
	image.Architecture = cmp.Or(image.Architecture, x86)
	if image.GuestOsFeatures == nil {
		image.GuestOsFeatures = []*compute.GuestOsFeature{{Type: "UEFI_COMPATIBLE"}, {Type: "GVNIC"}}
	}
	return image
}

// findImage returns the image of that name, or nil.
func (c *Cloud) findImage(project, name string) *compute.Image {
	isFamily := stems[name] != "" || cosImages[name] != ""
	for _, a := range c.images {
		if a.project == project && a.image.Name == name {
			if a.removed {
				return nil
			}
			return a.image
		}
		isFamily = isFamily || a.project == project && a.image.Family == name
	}
	image := &compute.Image{Name: name}
	_, public := publicProjects[project]
	stem := datePattern.ReplaceAllString(name, "")
	switch cos := keyOf(cosImages, name); {
	case project == "cos-cloud" && cos != "":
		image.Family = cos
	case stem != name && public:
		image.Family = cmp.Or(keyOf(stems, stem), stem)
	case stem != name && keyOf(stems, stem) == "":
		image.Family = stem
	case stem != name || public || isFamily:
		return nil
	}
	return completeImage(project, image)
}

// latestImage returns the newest image of a family that is not deprecated, or nil.
func (c *Cloud) latestImage(project, family string) *compute.Image {
	known := false // as a family or an image, so that there is nothing to invent
	for _, a := range slices.Backward(c.images) {
		if a.project != project {
			continue
		}
		active := a.image.Deprecated == nil || a.image.Deprecated.State == "ACTIVE"
		if a.image.Family == family && !a.removed && active {
			return a.image
		}
		known = known || a.image.Family == family || a.image.Name == family
	}
	if known || datePattern.MatchString(family) {
		return nil
	}
	if name := cosImages[family]; name != "" {
		if project != "cos-cloud" {
			return nil
		}
		return c.findImage(project, name)
	}
	return c.findImage(project, cmp.Or(stems[family], family)+newest)
}

func keyOf(m map[string]string, value string) string {
	for k, v := range m {
		if v == value {
			return k
		}
	}
	return ""
}

// resolveImage returns the image that the URL of an image or a family stands for.
func (c *Cloud) resolveImage(p place, field, url string) (*compute.Image, *failure) {
	collection, find := "images", c.findImage
	if strings.Contains(url, "/images/family/") {
		collection, find = "images/family", c.latestImage
	}
	ref, f := p.parseRef(field, url, global, collection)
	if f != nil {
		return nil, f
	}
	image := find(ref.project, ref.name)
	if image == nil {
		return nil, notFound(ref.path())
	}
	return image, nil
}

func getImage(c *Cloud, r *request) (json.Marshaler, *failure) {
	return c.resolveImage(r.place, "image", "global/images/"+r.Name)
}

func getImageFromFamily(c *Cloud, r *request) (json.Marshaler, *failure) {
	return c.resolveImage(r.place, "family", "global/images/family/"+r.Name)
}

func hasFeature(features []*compute.GuestOsFeature, name string) bool {
	return slices.ContainsFunc(features, func(f *compute.GuestOsFeature) bool { return f != nil && f.Type == name })
}
