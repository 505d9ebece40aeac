package main

import (
	"encoding/json"
	"go/format"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/probe"
)

func TestTable(t *testing.T) {
	t.Parallel()
	o := onSDK(t, "table", "cloud_server")
	assert.Zero(t, o.status)
	assert.Equal(t, `cloud_server
  attribute    set      change                                         remove
  disk         replace  -                                              replace
  disk.*.kind  -        replace                                        -
  disk.*.note  update   update                                         update
  encrypted    update   update if it turns on, refuse if it turns off  refuse
  gb           -        update if it grows, replace if it shrinks      -
  name         -        replace                                        -
  rule         update   -                                              update
  rule.*.name  -        update                                         -
  rule.*.port  none     none                                           none
  size         update   update                                         update
  tags         update   update                                         update
  ttl          update   update                                         none
  zone         replace  replace                                        none

Coverage:

- planned: 1 of 1 resource (100%), 11 of 11 attributes (100%)
`, o.stdout)
}

func TestTableOfNestedAttributesOnProtocol6(t *testing.T) {
	t.Parallel()
	o := inplace(t, "table", "-provider", executable(t, "framework"), "-format", "JSON")
	rows := columns(t, o.stdout, "resource", "attribute", "change", "action")
	assert.Subset(t, rows, []string{
		"cloud_bucket name change replace",
		"cloud_bucket comment change none",
		"cloud_bucket grants.*.days remove update",
		"cloud_bucket rules set update",
		"cloud_bucket rules.*.prefix change update",
		"cloud_bucket secret set untried",
		"cloud_bucket storage.tier set replace",
	})
	assert.Contains(t, o.stderr, "not 1 attribute: write-only")
}

func TestEveryAttributeOfAHardSchemaIsTried(t *testing.T) {
	t.Parallel()
	o := onSDK(t, "table", "cloud_sound", "-format", "json")
	assert.NotContains(t, columns(t, o.stdout, "change", "action"), "change untried", o.stdout)
	assert.Subset(t, columns(t, o.stdout, "attribute", "change", "action"), []string{"iops change update", "rules change update"}, "some change of them shows")
	assert.Contains(t, columns(t, o.stdout, "attribute", "change", "action"), "ipv4 remove update", "beside ipv6")
	assert.Contains(t, columns(t, o.stdout, "attribute", "change", "action", "reason"), "image remove untried it cannot be left out by itself")
}

func TestWhatAMadeUpStateCausesIsNoRefusal(t *testing.T) {
	t.Parallel()
	o := onSDK(t, "table", "cloud_lease", "-format", "json")
	assert.Subset(t, columns(t, o.stdout, "attribute", "change", "action"), []string{"days change update", "hours change untried"})
	assert.Contains(t, o.stdout, "only an apply can make")
	assert.Contains(t, o.stdout, "with the pin (sensitive value)")
}

func TestEachWayOfChangingACollection(t *testing.T) {
	t.Parallel()
	assert.Subset(t, columns(t, onSDK(t, "table", "cloud_lease", "-format", "json").stdout, "attribute", "action", "direction"), []string{
		"holders update has an element edited", "holders update gains an element", "holders replace loses an element",
		"terms replace has an element edited", "terms update gains an element", "terms update loses an element",
	})
}

func TestANewCrashIsADifference(t *testing.T) {
	t.Parallel()
	o := inplace(t, "diff", "-base", executable(t, "sdk"), "-provider", executable(t, "next"), "-config", plantedConfig(t), "-resource", "cloud_lease")
	assert.Equal(t, foundSome, o.status)
	assert.Regexp(t, `note +change +update +refuse: the provider crashes: panic: runtime error`, o.stdout)
	assert.Contains(t, o.stdout, "1 difference,")
}

func TestAnOfflineAPIIsNoRefusal(t *testing.T) {
	t.Parallel()
	o := onSDK(t, "table", "cloud_offline", "-format", "json")
	assert.Contains(t, columns(t, o.stdout, "attribute", "change", "action"), "b change untried")
	assert.Contains(t, o.stdout, "the plan calls the provider's API")
}

func TestTheGoTablesCompileAttachAndChangeNoAction(t *testing.T) {
	t.Parallel()
	source := onSDK(t, "table", "cloud_[sral]*", "-format", "go").stdout
	formatted, err := format.Source([]byte(source))
	require.NoError(t, err)
	assert.Equal(t, string(formatted), source)
	for _, rule := range []string{
		`strategy.On("name").Replace(`, `strategy.On("disk.*.kind").Replace(`, `strategy.On("gb").When(strategy.Shrinks).Replace(`, `strategy.On("tags").Live()`,
	} {
		assert.Contains(t, source, rule)
	}
	bucket := inplace(t, "table", "-provider", executable(t, "framework"), "-format", "go").stdout

	here, err := filepath.Abs("generated")
	require.NoError(t, err)
	asMain := strings.NewReplacer("package provider", "package main")
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": {
		filepath.Join(here, "sdk.go"):    write(t, "sdk.go", asMain.Replace(source), 0o600),
		filepath.Join(here, "bucket.go"): write(t, "bucket.go", asMain.Replace(bucket), 0o600),
		filepath.Join(here, "main.go"): write(t, "main.go", `package main
			import (
				"os"
				"github.com/hashicorp/terraform-plugin-go/tfprotov5"
				"github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
				"github.com/hashicorp/terraform-plugin-go/tfprotov6"
				"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
				"github.com/inplace/inplace/internal/planted"
				"github.com/inplace/inplace/strategy"
				"github.com/inplace/inplace/strategy/framework"
			)
			func main() {
				if os.Getenv("INPLACE_TEST_ROLE") == "framework" {
					bucket := framework.WithTable(planted.Bucket, tableCloudBucket())
					_ = tf6server.Serve("a/b", func() tfprotov6.ProviderServer { return planted.FrameworkWith(bucket) })
					return
				}
				p := planted.SDK()
				tableCloudServer().MustAttach(p.ResourcesMap["cloud_server"])
				tableCloudSound().MustAttach(p.ResourcesMap["cloud_sound"])
				tableCloudRude().MustAttach(p.ResourcesMap["cloud_rude"])
				tableCloudAdmin().MustAttach(p.ResourcesMap["cloud_admin"])
				tableCloudAddress().MustAttach(p.ResourcesMap["cloud_address"])
				tableCloudLease().MustAttach(p.ResourcesMap["cloud_lease"])
				_ = tf5server.Serve("a/b", func() tfprotov5.ProviderServer { return strategy.Server(p) })
			}`, 0o600),
	}})
	require.NoError(t, err)
	adopted := filepath.Join(t.TempDir(), "adopted")
	out, err := exec.CommandContext(t.Context(), "go", "build", "-o", adopted, "-overlay", write(t, "overlay.json", string(overlay), 0o600), "./generated").CombinedOutput()
	require.NoError(t, err, string(out))

	o := inplace(t, "diff", "-base", executable(t, "sdk"), "-provider", adopted, "-config", plantedConfig(t), "-resource", "cloud_[sral]*")
	assert.Zero(t, o.status, o.stdout+o.stderr)
	o = inplace(t, "diff", "-base", executable(t, "framework"), "-provider", inRole(t, adopted, "framework"))
	assert.Zero(t, o.status, o.stdout+o.stderr)
}

func TestDiff(t *testing.T) {
	t.Parallel()
	diff := func(more ...string) outcome {
		return inplace(t, append([]string{"diff", "-base", executable(t, "sdk"), "-provider", executable(t, "next"), "-config", plantedConfig(t), "-resource", "cloud_[asun]*"}, more...)...)
	}
	o := diff("-format", "json")
	assert.Equal(t, foundSome, o.status)
	assert.Equal(t, []string{
		"cloud_server size set update replace",
		"cloud_server size change update replace",
		"cloud_server size remove update replace",
		"cloud_admin password change none update",
		"cloud_server name change replace update",
	}, columns(t, o.stdout, "resource", "attribute", "change", "base_action", "action"))
	assert.Contains(t, o.stderr, "(2 whole resources): only one of the builds has it")

	assert.Regexp(t, `(?s)^Newly replacing\n=+\n\ncloud_server\n.*size +set +update +replace.*Other differences.*5 differences, 3 new replacements`, diff().stdout)
	assert.Regexp(t, `(?s)^## Newly replacing\n\n### cloud_server\n\n\| attribute .*\| size \| set \| update \| replace \|`, diff("-format", "markdown").stdout)
}

func TestABuildDoesNotDifferFromItself(t *testing.T) {
	t.Parallel()
	o := onSDK(t, "diff", "cloud_[^h]*", "-base", executable(t, "sdk"), "-format", "json")
	assert.Zero(t, o.status, o.stderr)
	assert.Empty(t, o.stdout)
}

func TestAudit(t *testing.T) {
	t.Parallel()
	o := onSDK(t, "audit", "*", "-format", "json", "-timeout", "10s")
	assert.Equal(t, foundSome, o.status)
	assert.Equal(t, []string{
		"cloud_admin password HiddenChange",
		"cloud_crash b Crash",
		"cloud_hang b Crash",
		"cloud_huge token HiddenChange",
		"cloud_server rule.*.port HashIgnoresField",
		"cloud_server ttl SuppressesUnknown",
		"cloud_user password HiddenChange",
	}, columns(t, o.stdout, "resource", "attribute", "class"))
	for line := range strings.Lines(o.stdout) {
		var f probe.Finding
		require.NoError(t, json.Unmarshal([]byte(line), &f))
		require.NotNil(t, f.Control, line)
		assert.NotContains(t, []string{f.State, f.Config, f.Fix, f.Control.Shows}, "", line)
		if f.Attribute == "password" {
			assert.NotRegexp(t, "Alpha|Bravo", line, "a sensitive value")
		}
	}
	for _, text := range []string{"panic: boom, at sdk.go:", "no answer in 10s", `link = \"projects/(sensitive value)\"`} {
		assert.Contains(t, o.stdout, text)
	}
	assert.Contains(t, o.stderr, "not 1 attribute: it is a document")
	assert.Contains(t, o.stderr, "nor 2001 further attributes in oversized blocks")
}

func TestAuditOnProtocol6(t *testing.T) {
	t.Parallel()
	o := inplace(t, "audit", "-provider", executable(t, "framework"), "-format", "json")
	assert.Equal(t, []string{"comment HiddenChange", "storage.shouted InvalidPlan"}, columns(t, o.stdout, "attribute", "class"))
}

func TestTheOutputDoesNotDependOnTheWorkers(t *testing.T) {
	t.Parallel()
	one := onSDK(t, "audit", "cloud_[^h]*", "-parallel", "1").stdout
	assert.Equal(t, one, onSDK(t, "audit", "cloud_[^h]*", "-parallel", "3").stdout)
	assert.Contains(t, one, "\ncloud_user.password: HiddenChange, as in cloud_admin\n")
}

func TestWaivers(t *testing.T) {
	t.Parallel()
	const toPaste = `waiver "HiddenChange" "cloud_user.password" { reason = "" }`
	o := onSDK(t, "audit", "cloud_user")
	assert.Equal(t, foundSome, o.status)
	assert.Contains(t, o.stdout, toPaste)

	pasted := write(t, "waivers.txt", strings.Replace(toPaste, `""`, `"users change it"`, 1)+"\r\n", 0o600)
	o = onSDK(t, "audit", "cloud_user", "-waivers", pasted)
	assert.Zero(t, o.status)
	assert.Contains(t, o.stdout, "0 findings, and 1 waived")

	patterns := write(t, "waivers.hcl", "waiver \"invalidplan\" \"*.shouted\" { reason = \"r\" }\nwaiver \"Crash\" \"*\" { reason = \"r\" }", 0o600)
	o = inplace(t, "audit", "-provider", executable(t, "framework"), "-waivers", patterns)
	assert.Contains(t, o.stdout, "1 finding, and 1 waived")
	assert.Contains(t, o.stderr, "the waiver of Crash for * matches no finding")
}

func TestAProvidersTextStaysText(t *testing.T) {
	const rude = "a|b *c* _d_ e_f <g> [h](http://i) `j`\x1b[2J\n# k @l"
	assert.Equal(t, "a\\|b \\*c\\* \\_d\\_ e_f \\<g\\> \\[h\\](http\\:\\/\\/i) \\`j\\` \\[2J \\# k \\@l", markdown(rude))

	var text strings.Builder
	j := &job{options: options{format: asMarkdown}, out: &output{w: &text}}
	f := probe.Finding{Resource: rude, Consequence: rude, Example: probe.Example{State: "```\n" + rude + "\n"}}
	j.printFinding(f)
	j.printRepeat(f, f)
	for line := range strings.Lines(text.String()) {
		isCode := strings.HasPrefix(line, "    ")
		assert.True(t, isCode || !strings.ContainsAny(strings.NewReplacer(`\<`, "", "\\`", "").Replace(line), "<`"), line)
	}

	text.Reset()
	source := &goSource{out: j.out}
	for range 2 {
		source.printTable(rude, []probe.Row{
			{Attribute: rude, Change: probe.Alter, Action: probe.Replace},
			{Attribute: "*/\nfunc init() {}", Change: probe.Alter, Action: probe.Refuse, Direction: probe.Back, From: rude},
		})
	}
	_, err := format.Source([]byte(text.String()))
	require.NoError(t, err, text.String())
	assert.Equal(t, 2, strings.Count(text.String(), "\nfunc "))
	assert.NotEqual(t, source.names[0], source.names[1])
}
