package gce

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/api/compute/v1"

	"github.com/inplace/inplace/diffsuppress"
)

// Image matches a configured image or family with the image that a disk reports.
// It takes a link, "[projects/P/]global/images/[family/]X", "family/X", "P/X" and
// "X". It is one-way, and treats projects as [SelfLink] does, except that "X" and
// "family/X" may also be in one of Google's public projects.
//
// A public image matches its own family, so a newer image there is no change.
// The name of any other image does not tell its family. Let Read store
// [Instance.ImageFamily] in a computed sibling named image_family, and Suppress
// uses that.
func Image() diffsuppress.Relation { return image }

var image = diffsuppress.OneWayWithSiblings("image or image family", func(old, new string, sibling diffsuppress.Siblings) bool {
	have, want := parseImage(old), parseImage(new)
	sameKind := have.image == want.image && have.family == want.family
	eitherKind := want.image && want.family
	switch {
	case have.name == "" || want.name == "" || !want.mayBeIn(have.project, sibling("project")):
		return false
	case have.name == want.name && (sameKind || eitherKind):
		return true
	case !want.family || !have.image:
		return false
	case have.family: // state has kept a short form
		return have.name == want.name && isPublic(have.project)
	}
	return publicFamily(have) == want.name || sibling("image_family") == want.name
})

// An imageRef is a reference to an image, to a family, or to whichever exists.
type imageRef struct {
	project, name string
	image, family bool
	ownProject    bool // with no project: never a public one
}

var (
	imagePath  = regexp.MustCompile(`^(?:projects/([^/]+)/)?global/images/(family/)?([^/]+)$`)
	imageShort = regexp.MustCompile(`^(?:([^/]+)/)?([^/]+)$`)
)

// parseImage returns the zero imageRef if s is malformed.
func parseImage(s string) imageRef {
	if m := imagePath.FindStringSubmatch(pathOf(s)); m != nil {
		return imageRef{project: m[1], name: m[3], image: m[2] == "", family: m[2] != "", ownProject: true}
	}
	switch m := imageShort.FindStringSubmatch(s); {
	case m == nil:
		return imageRef{}
	case m[1] == "family":
		return imageRef{name: m[2], family: true}
	default:
		return imageRef{project: m[1], name: m[2], image: true, family: true}
	}
}

// mayBeIn reports whether r, written in the project own, can name something in
// project. An own of "" is not known.
func (r imageRef) mayBeIn(project, own string) bool {
	if r.project != "" {
		return r.project == project
	}
	inPublicProject := !r.ownProject && project == publicProjectOf(r.name)
	return own == "" || project == "" || project == own || inPublicProject
}

// A publicProject is one of Google's image projects.
type publicProject struct {
	name string
	// holds matches the names of its images and families.
	holds *regexp.Regexp
	// families has pairs: a pattern for a whole image name, and a template of
	// that image's family. The first that matches counts.
	families []familyRule
}

type familyRule struct {
	image  *regexp.Regexp
	family string
}

func public(name, holds string, families ...string) publicProject {
	p := publicProject{name: name, holds: regexp.MustCompile("^(?:" + holds + ")")}
	for pair := range slices.Chunk(families, 2) {
		pattern := strings.ReplaceAll(pair[0], "DATE", `v\d{8}[a-z]?`)
		p.families = append(p.families, familyRule{regexp.MustCompile("^" + pattern + "$"), pair[1]})
	}
	return p
}

// publicProjects has the narrower project of two first.
var publicProjects = func() []publicProject {
	dated := []string{`(.+)-DATE`, "$1"}
	ubuntu := []string{
		`(ubuntu(?:-[a-z]+)*-\d[02468]04)-[a-z]+(-a[mr][dm]64)?-DATE`, "$1-lts$2",
		`(ubuntu(?:-[a-z]+)*-\d{4})-[a-z]+(-a[mr][dm]64)?-DATE`, "$1$2",
	}
	return []publicProject{
		public("almalinux-cloud", "almalinux-", dated...),
		public("centos-cloud", "centos-", dated...),
		public("cos-cloud", "cos-",
			`(cos(?:-arm64)?-(?:stable|beta|dev))(?:-\d+){4}`, "$1",
			`(cos(?:-arm64)?-\d+)(?:-\d+){3}`, "$1-lts"),
		public("debian-cloud", "debian-", `(debian-\d+)-[a-z]+(-arm64)?-DATE`, "$1$2"),
		public("fedora-coreos-cloud", "fedora-coreos-",
			`fedora-coreos-\d+-\d{8}-3-\d+-gcp-x86-64`, "fedora-coreos-stable",
			`fedora-coreos-\d+-\d{8}-2-\d+-gcp-x86-64`, "fedora-coreos-testing",
			`fedora-coreos-\d+-\d{8}-1-\d+-gcp-x86-64`, "fedora-coreos-next"),
		public("opensuse-cloud", "opensuse-", `(opensuse-leap)-\d+-\d+-DATE(?:-x86-64|(-arm64))?`, "$1$2"),
		public("rhel-sap-cloud", "rhel-.*-sap", `(.+-sap)-DATE`, "$1-ha"),
		public("rhel-cloud", "rhel-", dated...),
		public("rocky-linux-cloud", "rocky-linux-", dated...),
		public("suse-sap-cloud", "sles-.*-sap", `(.+)-DATE(?:-x86-64)?`, "$1"),
		public("suse-cloud", "sles-", `(sles-\d+)-sp\d+-DATE(?:-x86-64|(-arm64))?`, "$1$2"),
		public("ubuntu-os-pro-cloud", "ubuntu-(?:minimal-)?pro-", ubuntu...),
		public("ubuntu-os-cloud", "ubuntu-", ubuntu...),
		public("windows-cloud", "windows-", `windows-server-(\d{4}(?:-r2)?)-dc(-core)?(-for-containers)?-DATE`, "windows-$1$2$3"),
		public("windows-sql-cloud", "sql-",
			`sql-(\d{4})-standard-windows-(\d{4}(?:-r2)?)-dc-DATE`, "sql-std-$1-win-$2",
			`sql-(\d{4})-enterprise-windows-(\d{4}(?:-r2)?)-dc-DATE`, "sql-ent-$1-win-$2",
			`sql-(\d{4})-express-windows-(\d{4}(?:-r2)?)-dc-DATE`, "sql-exp-$1-win-$2",
			`sql-(\d{4})-web-windows-(\d{4}(?:-r2)?)-dc-DATE`, "sql-web-$1-win-$2"),
	}
}()

func isPublic(project string) bool {
	return slices.ContainsFunc(publicProjects, func(p publicProject) bool { return p.name == project })
}

// publicProjectOf returns the public project in which to look for a name, or "".
func publicProjectOf(name string) string {
	for _, p := range publicProjects {
		if p.holds.MatchString(name) {
			return p.name
		}
	}
	return ""
}

// publicFamily returns the family of one of Google's images, or "".
func publicFamily(r imageRef) string {
	for _, p := range publicProjects {
		for _, rule := range p.families {
			if p.name == r.project && rule.image.MatchString(r.name) {
				return rule.image.ReplaceAllString(r.name, rule.family)
			}
		}
	}
	return ""
}

// ImageFamily returns the family of the image with the given link. It returns ""
// if there is none, or if the image is gone or may not be read.
func (vm *Instance) ImageFamily(ctx context.Context, link string) (string, error) {
	family, err := vm.familyOf(ctx, link)
	if denied(err) {
		return "", nil
	}
	return family, err
}

func (vm *Instance) familyOf(ctx context.Context, link string) (string, error) {
	r := parseImage(link)
	if r.project == "" || r.family {
		return "", nil
	}
	found, err := fetch(ctx, func(ctx context.Context) (*compute.Image, error) { return vm.api.Image(ctx, r.project, r.name) })
	if err != nil {
		return "", unlessNotFound(err)
	}
	return found.Family, nil
}

// imageURL turns any form that [Image] takes into one that the API does.
func (vm *Instance) imageURL(ctx context.Context, s string) (string, error) {
	r := parseImage(s)
	if r.name == "" || r.ownProject {
		return s, nil
	}
	found, err := vm.findImage(ctx, r)
	if err != nil {
		return "", err
	}
	return found.SelfLink, nil
}

var errNoImage = errors.New("no image or family")

// findImage returns the image that r stands for now.
func (vm *Instance) findImage(ctx context.Context, r imageRef) (*compute.Image, error) {
	if r.name == "" {
		return nil, fmt.Errorf("%w has a name of this form", errNoImage)
	}
	projects := []string{cmp.Or(r.project, vm.ref.Project)}
	if public := publicProjectOf(r.name); r.project == "" && !r.ownProject && public != "" {
		projects = append(projects, public)
	}
	var lookups []func(context.Context, string, string) (*compute.Image, error)
	if r.image {
		lookups = append(lookups, vm.api.Image)
	}
	if r.family {
		lookups = append(lookups, vm.api.ImageFromFamily)
	}
	for _, project := range projects {
		for _, lookup := range lookups {
			found, err := fetch(ctx, func(ctx context.Context) (*compute.Image, error) { return lookup(ctx, project, r.name) })
			if err == nil {
				return found, nil
			} else if unlessNotFound(err) != nil {
				return nil, fmt.Errorf("looking for the image %q: %w", r.name, err)
			}
		}
	}
	return nil, fmt.Errorf("%w is named %q in %s", errNoImage, r.name, strings.Join(projects, " or "))
}
