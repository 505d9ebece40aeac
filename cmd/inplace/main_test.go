package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/planted"
)

// TestMain lets the test binary stand in for a provider, and for the command itself.
func TestMain(m *testing.M) {
	const name = "inplace/planted"
	switch os.Getenv("INPLACE_TEST_ROLE") {
	case "sdk":
		_ = tf5server.Serve(name, planted.SDK().GRPCProvider)
	case "next":
		_ = tf5server.Serve(name, planted.NextSDK().GRPCProvider)
	case "framework":
		_ = tf6server.Serve(name, planted.Framework)
	case "queue":
		_ = tf5server.Serve(name, planted.QueueSDK(false).GRPCProvider)
	case "framework-queue":
		_ = tf6server.Serve(name, func() tfprotov6.ProviderServer { return planted.QueueFramework(false) })
	case "command":
		main()
	default:
		m.Run()
	}
}

func write(t *testing.T, name, text string, mode os.FileMode) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), mode))
	return path
}

// executable returns a program that plays a role, and lists its processes in a file beside it.
func executable(t *testing.T, role string) string {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	return inRole(t, self, role)
}

func inRole(t *testing.T, program, role string) string {
	t.Helper()
	// A program that is still open for writing in a child that another test has forked cannot
	// be run, so another process makes the copy that is.
	source := write(t, "source", fmt.Sprintf("#!/bin/sh\necho $$ >> \"$0.pids\"\nGORACE=atexit_sleep_ms=0 INPLACE_TEST_ROLE=%s exec '%s' \"$@\"\n", role, program), 0o700)
	path := filepath.Join(filepath.Dir(source), role)
	require.NoError(t, exec.Command("cp", source, path).Run())
	return path
}

// requireGone fails if a process of the executable still runs.
func requireGone(t *testing.T, executable string) {
	t.Helper()
	pids, err := os.ReadFile(executable + ".pids")
	require.NoError(t, err)
	for text := range strings.FieldsSeq(string(pids)) {
		pid, err := strconv.Atoi(text)
		require.NoError(t, err)
		require.ErrorIs(t, syscall.Kill(pid, 0), syscall.ESRCH, "a provider is left running")
	}
}

const (
	token         = "t0p-s3cret"
	project       = "skunkworks"
	providerBlock = "token = \"" + token + "\"\nproject = \"" + project + "\"\n"
)

func configDir(t *testing.T, text string) string {
	return filepath.Dir(write(t, "main.tf", text, 0o600))
}

func plantedConfig(t *testing.T) string {
	return configDir(t, "provider \"cloud\" {\n"+providerBlock+"}")
}

type outcome struct {
	status         int
	stdout, stderr string
}

func inplace(t *testing.T, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	status := run(t.Context(), args, &stdout, &stderr)
	for _, secret := range []string{token, project, "default-pin", "\x1b"} {
		assert.NotContains(t, stdout.String()+stderr.String(), secret)
	}
	return outcome{status, stdout.String(), stderr.String()}
}

// onSDK runs a command on the planted SDK v2 provider.
func onSDK(t *testing.T, command, glob string, more ...string) outcome {
	t.Helper()
	provider := executable(t, "sdk")
	o := inplace(t, append([]string{command, "-provider", provider, "-config", plantedConfig(t), "-resource", glob}, more...)...)
	requireGone(t, provider)
	return o
}

// columns returns the named fields of each line of JSON.
func columns(t *testing.T, stdout string, names ...string) []string {
	t.Helper()
	var rows []string
	for line := range strings.Lines(stdout) {
		var object map[string]json.RawMessage
		require.NoError(t, json.Unmarshal([]byte(line), &object))
		var row []string
		for _, name := range names {
			row = append(row, strings.Trim(string(object[name]), `"`))
		}
		rows = append(rows, strings.Join(strings.Fields(strings.Join(row, " ")), " "))
	}
	return rows
}

func TestHelpSaysWhatItDoesToTheServer(t *testing.T) {
	for _, args := range [][]string{{"help"}, {"table", "-h"}, {"diff", "-h"}, {"audit", "--help"}} {
		o := inplace(t, args...)
		assert.Zero(t, o.status)
		assert.Contains(t, o.stdout, "only plans")
	}
	assert.Contains(t, inplace(t, "explore", "-h").stdout, "It creates and destroys real things")
}

func TestErrorsSayWhatToDo(t *testing.T) {
	t.Parallel()
	sdk := executable(t, "sdk")
	onPlanted := func(more ...string) []string {
		return append([]string{"audit", "-provider", sdk, "-config", plantedConfig(t)}, more...)
	}
	waivers := func(text string) []string { return onPlanted("-waivers", write(t, "waivers", text, 0o600)) }
	chatter, err := exec.LookPath("env")
	require.NoError(t, err)
	for want, args := range map[string][]string{
		"name a command":                      nil,
		`no command "plan"`:                   {"plan"},
		"-provider is missing":                {"table"},
		"-base is missing":                    {"diff", "-provider", sdk},
		"flag provided but not defined":       {"table", "-waivers", "x"},
		"put a glob in quotes":                {"table", "-resource", "a", "b"},
		"must be one of text, markdown, json": onPlanted("-format", "go"),
		"not a valid glob":                    onPlanted("-resource", "["),
		"must be above zero":                  onPlanted("-parallel", "0"),
		"the nearest is cloud_server":         onPlanted("-resource", "cloud_servre"),
		"does not exist; give the path":       {"table", "-provider", "nowhere"},
		"is a directory; give the path":       {"table", "-provider", t.TempDir()},
		"chmod +x":                            {"table", "-provider", write(t, "provider.zip", "PK", 0o600)},
		"Check that it is a provider":         {"table", "-provider", chatter},
		"token is required\nWrite its":        {"table", "-provider", sdk},
		"(sensitive value) is no longer":      onPlanted("-config", configDir(t, `provider "cloud" { token = "expired-token" }`)),
		"-config: give a directory":           onPlanted("-config", sdk),
		`has a block provider "cloud"`:        onPlanted("-config", t.TempDir()),
		"no resource type could be planned":   {"diff", "-base", sdk, "-provider", executable(t, "next"), "-config", plantedConfig(t), "-resource", "cloud_new"},
		"-waivers: open":                      onPlanted("-waivers", "nowhere"),
		`"reason" is required`:                waivers(`waiver "Crash" "x" {}`),
		"needs a reason":                      waivers(`waiver "Crash" "x" { reason = " " }`),
		`no class "Crush"`:                    waivers(`waiver "Crush" "x" { reason = "r" }`),
		"not a valid pattern":                 waivers(`waiver "Crash" "[" { reason = "r" }`),
	} {
		o := inplace(t, args...)
		assert.Equal(t, couldNotRun, o.status, want)
		assert.Contains(t, o.stderr, want)
	}
	requireGone(t, sdk)
}

func TestACtrlCLeavesNoProviderRunning(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		provider, sockets := executable(t, "sdk"), t.TempDir()
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		cmd := exec.CommandContext(ctx, executable(t, "command"),
			"audit", "-provider", provider, "-config", plantedConfig(t), "-resource", "cloud_[ah][da][mn]*", "-timeout", "1h")
		cmd.Env = append(os.Environ(), "TMPDIR="+sockets)
		stdout, err := cmd.StdoutPipe()
		require.NoError(t, err)
		var stderr strings.Builder
		cmd.Stderr = &stderr
		require.NoError(t, cmd.Start())

		// The finding in cloud_admin comes although cloud_hang never ends.
		_, err = stdout.Read(make([]byte, 1))
		require.NoError(t, err)
		require.NoError(t, cmd.Process.Signal(signal))
		require.Error(t, cmd.Wait())
		assert.Equal(t, couldNotRun, cmd.ProcessState.ExitCode())
		assert.Contains(t, stderr.String(), "interrupted")
		requireGone(t, provider)
		left, err := os.ReadDir(sockets)
		require.NoError(t, err)
		assert.Empty(t, left)
	}
}

func TestAClosedPipeLeavesNoProviderRunning(t *testing.T) {
	t.Parallel()
	provider := executable(t, "sdk")
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	require.NoError(t, reader.Close())
	defer writer.Close()
	cmd := exec.Command(executable(t, "command"), "table", "-provider", provider, "-config", plantedConfig(t), "-resource", "cloud_s*")
	cmd.Stdout = writer
	require.Error(t, cmd.Run())
	assert.Equal(t, couldNotRun, cmd.ProcessState.ExitCode())
	requireGone(t, provider)
}
