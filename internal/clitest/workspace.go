package clitest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
)

// Source is the address under which a workspace finds its provider, whose
// local name is "inplace".
const Source = "inplace/inplace"

// A Workspace is a temporary directory with a config, a state and one
// provider. Its methods fail the test on any trouble but the CLI's own errors,
// which are in the [Result].
type Workspace struct {
	// Dir is the working directory.
	Dir string
	// Env is the CLI's environment. A test may append to it.
	Env []string

	t   testing.TB
	cli string
}

// Serve returns a workspace whose provider runs in this process until the test
// ends. One server answers every command.
func Serve(t *testing.T, server func() tfprotov5.ProviderServer) *Workspace {
	t.Helper()
	return serve(t, func(ctx context.Context, started chan *plugin.ReattachConfig, closed chan struct{}) error {
		return tf5server.Serve(Source, server,
			tf5server.WithDebug(ctx, started, closed),
			tf5server.WithGoPluginLogger(hclog.NewNullLogger()),
			tf5server.WithLoggingSink(t),
			tf5server.WithoutLogStderrOverride())
	})
}

// Serve6 is [Serve] for protocol 6.
func Serve6(t *testing.T, server func() tfprotov6.ProviderServer) *Workspace {
	t.Helper()
	return serve(t, func(ctx context.Context, started chan *plugin.ReattachConfig, closed chan struct{}) error {
		return tf6server.Serve(Source, server,
			tf6server.WithDebug(ctx, started, closed),
			tf6server.WithGoPluginLogger(hclog.NewNullLogger()),
			tf6server.WithLoggingSink(t),
			tf6server.WithoutLogStderrOverride())
	})
}

func serve(t *testing.T, run func(ctx context.Context, started chan *plugin.ReattachConfig, closed chan struct{}) error) *Workspace {
	t.Helper()
	w := newWorkspace(t, "")

	ctx, cancel := context.WithCancel(context.Background())
	started, closed, failed := make(chan *plugin.ReattachConfig, 1), make(chan struct{}), make(chan error, 1)
	go func() { failed <- run(ctx, started, closed) }()
	t.Cleanup(cancel)
	select {
	case err := <-failed:
		t.Fatalf("the provider did not start: %v", err)
	case c := <-started:
		t.Cleanup(func() { cancel(); <-closed })
		type address struct{ Network, String string }
		type reattach struct {
			Protocol             plugin.Protocol
			ProtocolVersion, Pid int
			Test                 bool
			Addr                 address
		}
		data, err := json.Marshal(map[string]reattach{
			Source: {c.Protocol, c.ProtocolVersion, c.Pid, true, address{c.Addr.Network(), c.Addr.String()}},
		})
		w.check(err)
		w.Env = append(w.Env, "TF_REATTACH_PROVIDERS="+string(data))
	}
	return w
}

// Binary returns a workspace whose provider is the executable at path, of any
// name, which the CLI starts as its child.
func Binary(t testing.TB, path string) *Workspace {
	t.Helper()
	plugins := t.TempDir()
	w := newWorkspace(t, fmt.Sprintf("provider_installation {\n  dev_overrides {\n    %q = %q\n  }\n}\n", Source, plugins))
	path, err := filepath.Abs(path)
	w.check(err)
	w.check(os.Symlink(path, filepath.Join(plugins, "terraform-provider-inplace")))
	return w
}

func newWorkspace(t testing.TB, cliConfig string) *Workspace {
	t.Helper()
	w := &Workspace{t: t, cli: CLI(t), Dir: t.TempDir()}
	w.WriteFile("cli.tfrc", cliConfig)
	w.WriteFile("required_providers.tf", fmt.Sprintf("terraform {\n  required_providers {\n    inplace = { source = %q }\n  }\n}\n", Source))
	w.Env = slices.DeleteFunc(os.Environ(), func(s string) bool { return strings.HasPrefix(s, "TF_") })
	w.Env = append(w.Env,
		"TF_CLI_CONFIG_FILE="+filepath.Join(w.Dir, "cli.tfrc"),
		"TF_CLI_ARGS=-no-color",
		"TF_INPUT=0",
		"TF_IN_AUTOMATION=1",
		"GOGC=800", // A run is short, and spends much of its time collecting.
	)
	for key, value := range offline {
		w.Env = append(w.Env, key+"="+value)
	}
	return w
}

// Config replaces the config. The workspace supplies required_providers.
func (w *Workspace) Config(text string) {
	w.t.Helper()
	w.WriteFile("main.tf", text+"\n")
}

// WriteFile writes a file in the workspace.
func (w *Workspace) WriteFile(name, text string) {
	w.t.Helper()
	w.check(os.WriteFile(filepath.Join(w.Dir, name), []byte(text), 0o600))
}

// Command returns a CLI command that has not been started. It is killed if it
// still runs when the test ends. [NewResult] reads its output.
func (w *Workspace) Command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(w.t.Context(), w.cli, args...)
	cmd.Dir, cmd.Env = w.Dir, slices.Clone(w.Env)
	return cmd
}

// Run runs any CLI command to its end.
func (w *Workspace) Run(args ...string) Result {
	return NewResult(w.Command(args...).CombinedOutput())
}

// Plan refreshes and plans, with further flags if given.
func (w *Workspace) Plan(flags ...string) Result {
	return w.Run(append([]string{"plan"}, flags...)...)
}

// Apply refreshes, plans and applies. The result has the plan's actions.
func (w *Workspace) Apply(flags ...string) Result {
	return w.Run(append([]string{"apply", "-auto-approve"}, flags...)...)
}

// MustApply is Apply, and fails the test on an error.
func (w *Workspace) MustApply(flags ...string) Result {
	w.t.Helper()
	res := w.Apply(flags...)
	w.check(res.Err)
	return res
}

// Import imports a resource that the config declares.
func (w *Workspace) Import(address, id string) Result { return w.Run("import", address, id) }

// Destroy destroys everything in the state.
func (w *Workspace) Destroy() Result { return w.Apply("-destroy") }

// RequireEmptyPlan fails the test unless a plan succeeds and changes nothing.
func (w *Workspace) RequireEmptyPlan() {
	w.t.Helper()
	if res := w.Plan("-detailed-exitcode"); res.Err != nil {
		w.t.Fatalf("want an empty plan: %v", res.Err)
	}
}

func (w *Workspace) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}
