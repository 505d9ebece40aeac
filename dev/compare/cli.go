package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// A provider is a plugin, with its configuration for an endpoint.
type provider struct {
	name, source, dir string
	config            string // ENDPOINT stands for the fake's URL
}

const (
	inplaceConfig = `
endpoint = "ENDPOINT"
region   = "us-east-1"
project  = "p"`

	awsConfig = `
region                      = "us-east-1"
access_key                  = "dummy"
secret_key                  = "dummy"
skip_credentials_validation = true
skip_metadata_api_check     = true
skip_requesting_account_id  = true
endpoints {
  ec2         = "ENDPOINT"
  autoscaling = "ENDPOINT"
}`

	googleConfig = `
project                 = "p"
region                  = "us-central1"
access_token            = "dummy"
compute_custom_endpoint = "ENDPOINT/compute/v1/"`
)

// A workspace is a directory in which the CLI runs one provider, with no init.
type workspace struct {
	cli, dir string
	env      []string
}

// environment is all that the CLI and a provider are given. It inherits nothing,
// so no credentials, and whatever is not sent to the fake goes to sink.
func environment(dir, sink string) []string {
	return []string{
		"HOME=" + dir,
		"TF_CLI_CONFIG_FILE=" + filepath.Join(dir, "cli.tfrc"),
		"CHECKPOINT_DISABLE=1",
		"HTTP_PROXY=http://" + sink,
		"HTTPS_PROXY=http://" + sink,
		"GCE_METADATA_HOST=" + sink,
		"AWS_ENDPOINT_URL=http://" + sink,
		"AWS_EC2_METADATA_SERVICE_ENDPOINT=http://" + sink,
		"AWS_EC2_METADATA_DISABLED=true",
	}
}

func (w workspace) write(name, text string) error {
	return os.WriteFile(filepath.Join(w.dir, name), []byte(text), 0o600)
}

func (w workspace) install(p provider, endpoint string) error {
	return errors.Join(
		w.write("cli.tfrc", fmt.Sprintf("provider_installation {\ndev_overrides {\n%q = %q\n}\n}\n", p.source, p.dir)),
		w.write("provider.tf", fmt.Sprintf("terraform {\nrequired_providers {\n%s = { source = %q }\n}\n}\nprovider %[1]q {%[3]s\n}\n",
			p.name, p.source, strings.ReplaceAll(p.config, "ENDPOINT", endpoint))),
	)
}

// A reply is what one command said of one resource.
type reply struct {
	action  string // as the CLI names it; empty if none was planned
	warned  bool
	errors  []string
	elapsed time.Duration
}

// run runs plan or apply, and returns the replies by resource name. An error
// that a resource caused is in its reply; any other fails the command.
func (w workspace) run(ctx context.Context, command string, args ...string) (map[string]reply, error) {
	cmd := exec.CommandContext(ctx, w.cli, append([]string{command, "-json", "-input=false", "-parallelism=100"}, args...)...)
	cmd.Dir, cmd.Env = w.dir, w.env
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // so that it ends its plugin
	cmd.WaitDelay = time.Minute
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, runErr := cmd.Output()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	replies, err := readReplies(bytes.NewReader(out))
	if err == nil && runErr != nil && resourceErrors(replies) == nil {
		err = runErr
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", command, err, &stderr)
	}
	return replies, nil
}

// forget takes resources out of the state, and leaves them in the cloud.
func (w workspace) forget(ctx context.Context, addresses []string) error {
	if len(addresses) == 0 {
		return nil
	}
	cmd := exec.CommandContext(ctx, w.cli, append([]string{"state", "rm"}, addresses...)...)
	cmd.Dir, cmd.Env = w.dir, w.env
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

// resourceErrors joins the errors in the replies.
func resourceErrors(replies map[string]reply) (err error) {
	for name, r := range replies {
		for _, text := range r.errors {
			err = errors.Join(err, fmt.Errorf("%s: %s", name, text))
		}
	}
	return err
}

// readReplies reads the CLI's machine-readable output.
func readReplies(r io.Reader) (map[string]reply, error) {
	replies := map[string]reply{}
	for decoder := json.NewDecoder(r); ; {
		var m struct {
			Type         string
			Change, Hook struct {
				Resource struct{ Addr string }
				Action   string
				Seconds  float64 `json:"elapsed_seconds"`
			}
			Diagnostic struct{ Severity, Summary, Detail, Address string }
		}
		if err := decoder.Decode(&m); errors.Is(err, io.EOF) {
			return replies, nil
		} else if err != nil {
			return nil, err
		}
		d := m.Diagnostic
		text := strings.TrimSpace(d.Summary + "\n" + d.Detail)
		_, name, found := strings.Cut(m.Change.Resource.Addr+m.Hook.Resource.Addr+d.Address, ".")
		if !found || strings.HasPrefix(d.Address, "provider[") {
			if d.Severity == "error" {
				return nil, errors.New(text)
			}
			continue
		}
		reply := replies[name]
		switch {
		case m.Type == "planned_change":
			reply.action = m.Change.Action
		case m.Type == "apply_complete", m.Type == "apply_errored":
			reply.elapsed += time.Duration(m.Hook.Seconds * float64(time.Second))
		case d.Severity == "error":
			reply.errors = append(reply.errors, text)
		case d.Severity == "warning":
			reply.warned = true
		}
		replies[name] = reply
	}
}

// attributes are a resource's values by path, such as "root_block_device.0.iops".
// What is null or absent reads as empty.
type attributes map[string]string

// state returns the saved attributes by resource name, with no refresh.
func (w workspace) state() (map[string]attributes, error) {
	text, err := os.ReadFile(filepath.Join(w.dir, "terraform.tfstate"))
	if err != nil {
		return nil, err
	}
	return readState(text)
}

func readState(text []byte) (map[string]attributes, error) {
	var file struct {
		Resources []struct {
			Name      string
			Instances []struct {
				Deposed    string
				Attributes any
			}
		}
	}
	if err := json.Unmarshal(text, &file); err != nil {
		return nil, fmt.Errorf("reading the state: %w", err)
	}
	state := map[string]attributes{}
	for _, r := range file.Resources {
		for _, instance := range r.Instances {
			if instance.Deposed == "" {
				state[r.Name] = attributes{}
				state[r.Name].add("", instance.Attributes)
			}
		}
	}
	return state, nil
}

func (a attributes) add(prefix string, value any) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for key, v := range value {
			a.add(prefix+key+".", v)
		}
	case []any:
		for i, v := range value {
			a.add(fmt.Sprint(prefix, i, "."), v)
		}
	default:
		a[strings.TrimSuffix(prefix, ".")] = fmt.Sprint(value)
	}
}
