//go:build unix

package main

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/gce/gcetest"
	"github.com/inplace/inplace/internal/clitest"
	"github.com/inplace/inplace/internal/sweepsize"
)

// A resize is an update that stops a machine.
type resize struct {
	name, address, attribute, stopCall string
	from, to                           string
	config                             func(machineType string) string
}

var resizes = []resize{
	{"EC2", ec2Address, "instance_type", "StopInstances", "t3.small", "t3.large", func(t string) string { return ec2Instance(t) }},
	{"Compute Engine", gceAddress, "machine_type", "instances.stop", "n2-standard-2", "e2-standard-2", func(t string) string { return gceInstance(t, allowStop) }},
}

// A victim is a run whose next apply has the provider as a process of its own.
// Its other commands use the quicker one in this process, on the same state.
type victim struct {
	*run
	child   *clitest.Workspace
	pidFile string
	// onCall runs when the cloud has served a call, and holds back its reply.
	onCall atomic.Pointer[func(action string, mutates bool)]
}

func newVictim(t *testing.T, r resize, stopTime time.Duration) *victim {
	v := &victim{}
	v.child, v.pidFile = childWorkspace(t)
	served := func(action string, mutates bool) {
		if f := v.onCall.Load(); f != nil {
			(*f)(action, mutates)
		}
	}
	c := newCloud(t,
		ec2test.Options{StopTime: stopTime, After: func(c ec2test.Call) { served(c.Action, c.Mutates) }},
		gcetest.Options{StopTime: stopTime, PinPlatform: true, After: func(c gcetest.Call) { served(c.Action, c.Mutates) }})
	v.run = &run{c, clitest.Serve(t, server), t}
	v.WriteFile("provider.tf", c.provider())
	require.NoError(t, v.apply(r.config(r.from)).Err)
	v.Config(r.config(r.to))
	return v
}

// applyCommand returns an apply that makes no refresh, in a process group of its
// own.
func (v *victim) applyCommand() *exec.Cmd {
	cmd := v.child.Command("apply", "-auto-approve", "-refresh=false")
	cmd.Dir, cmd.SysProcAttr = v.Dir, &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

// killProvider kills the provider that the CLI started last.
func (v *victim) killProvider() error {
	text, err := os.ReadFile(v.pidFile)
	if err != nil {
		return err
	}
	pid, err := strconv.Atoi(string(text))
	if err != nil {
		return err
	}
	return syscall.Kill(pid, syscall.SIGKILL)
}

func (v *victim) requireNextApplyFinishes(r resize) {
	v.t.Helper()
	v.onCall.Store(nil)
	v.MustApply()
	require.Equal(v.t, machine{Type: r.to, Power: "running"}, v.machine())
	v.RequireEmptyPlan()
}

// Ctrl-C at a terminal and a CI runner both signal the whole process group.
func TestSignalDuringTheStop(t *testing.T) {
	t.Parallel()
	for _, r := range resizes {
		for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
			parallel(t, r.name+" "+signal.String(), func(t *testing.T) {
				v := newVictim(t, r, 300*time.Millisecond)
				// On a busy machine the provider may hear of the signal late. With no way
				// forward, only recovery can have started the machine again.
				v.aws.Inject(ec2test.Fault{Action: "ModifyInstanceAttribute"})
				v.google.Inject(gcetest.Fault{Action: "instances.setMachineType"})
				cmd := v.applyCommand()
				stdout, err := cmd.StdoutPipe()
				require.NoError(t, err)
				cmd.Stderr = cmd.Stdout

				// The stop gets no reply until the CLI has taken the signal.
				interrupted, acknowledge := context.WithCancel(t.Context())
				defer acknowledge()
				pid := make(chan int, 1)
				send := sync.OnceFunc(func() { assert.NoError(t, syscall.Kill(-<-pid, signal)) })
				hold := func(action string, _ bool) {
					if action == r.stopCall {
						send()
						<-interrupted.Done()
					}
				}
				v.onCall.Store(&hold)
				require.NoError(t, cmd.Start())
				pid <- cmd.Process.Pid
				var output strings.Builder
				for lines := bufio.NewScanner(stdout); lines.Scan(); {
					output.WriteString(lines.Text() + "\n")
					if strings.Contains(lines.Text(), "Gracefully shutting down") {
						acknowledge()
					}
				}

				require.Error(t, cmd.Wait(), &output)
				require.Equal(t, machine{Type: r.from, Power: "running"}, v.machine(), &output)
				require.Equal(t, r.from, v.Attr(r.address, r.attribute))
				require.Contains(t, clitest.NewResult([]byte(output.String()), nil).Output, "running again")
				v.aws.ClearFaults()
				v.google.ClearFaults()
				v.requireNextApplyFinishes(r)
			})
		}
	}
}

// The provider is killed when the cloud has served a call and not yet replied.
// A kill at a read leaves what one at the write before it does, so reads count
// only in a full sweep.
func TestKillAtEachCall(t *testing.T) {
	t.Parallel()
	readsToo := sweepsize.Full()
	for _, r := range resizes {
		parallel(t, r.name, func(t *testing.T) {
			unharmed := newVictim(t, r, 0)
			var total atomic.Int32
			count := func(_ string, mutates bool) {
				if mutates || readsToo {
					total.Add(1)
				}
			}
			unharmed.onCall.Store(&count)
			require.NoError(t, clitest.NewResult(unharmed.applyCommand().CombinedOutput()).Err)

			var leftDown atomic.Bool
			t.Cleanup(func() { assert.True(t, leftDown.Load(), "no kill left the machine down, so nothing was recovered") })
			for n := range total.Load() {
				parallel(t, "call "+strconv.Itoa(int(n+1)), func(t *testing.T) {
					v := newVictim(t, r, 0)
					var calls atomic.Int32
					kill := func(action string, mutates bool) {
						if (mutates || readsToo) && calls.Add(1) == n+1 {
							t.Log("killed at", action)
							assert.NoError(t, v.killProvider())
						}
					}
					v.onCall.Store(&kill)
					res := clitest.NewResult(v.applyCommand().CombinedOutput())
					require.Error(t, res.Err, res.Raw)
					require.Greater(t, calls.Load(), n, res.Raw)
					if v.machine().Power != "running" {
						leftDown.Store(true)
					}
					v.requireNextApplyFinishes(r)
				})
			}
		})
	}
}
