package gcetest_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/api/compute/v1"

	"github.com/inplace/inplace/gce/gcetest"
)

var slow = gcetest.Options{StartTime: 10 * time.Second, StopTime: 33 * time.Second, SuspendTime: 5 * time.Second, ResumeTime: 2 * time.Second}

func (r *rig) history() string {
	var steps []string
	for _, tr := range r.Transitions("vm") {
		steps = append(steps, fmt.Sprintf("%s@%.0f", tr.Status, tr.Time.Sub(epoch).Seconds()))
	}
	return strings.Join(steps, " ")
}

func TestPowerTakesTime(t *testing.T) {
	r := newRig(t, slow)
	r.must(r.insert(), r.suspend(), r.resume())
	r.begin(r.stop())
	r.pass(100 * time.Second) // noticed late
	r.must(r.start())
	assert.Equal(t, "PROVISIONING@0 STAGING@5 RUNNING@10 SUSPENDING@10 SUSPENDED@15 STAGING@15 RUNNING@17 "+
		"STOPPING@17 TERMINATED@50 STAGING@117 RUNNING@127", r.history())
	assert.Equal(t, "2025-07-01T12:00:50.000+00:00", r.vm().LastStopTimestamp)
}

func TestPowerCallsByStatus(t *testing.T) {
	const no = "resourceNotReady"
	for _, tt := range []struct {
		status string
		want   [5]string // the status after stop, start, suspend, resume and a resize
	}{
		{"RUNNING", [5]string{"TERMINATED", "RUNNING", "SUSPENDED", no, no}},
		{"TERMINATED", [5]string{"TERMINATED", "RUNNING", no, no, "TERMINATED"}},
		{"STOPPED", [5]string{"STOPPED", "RUNNING", no, no, "STOPPED"}},
		{"SUSPENDED", [5]string{"TERMINATED", no, "SUSPENDED", "RUNNING", no}},
		{"REPAIRING", [5]string{no, no, no, no, no}},
	} {
		for i, want := range tt.want {
			r := with(t)
			r.SetStatus("vm", tt.status, 0)
			got := r.try([]write{r.stop(), r.start(), r.suspend(), r.resume(), r.setType("n2-standard-4")}[i])
			if got == "ok" {
				got = r.vm().Status
			}
			assert.Contains(t, got, want, "call %d while %s", i, tt.status)
		}
	}
}

func TestWhileChangingPower(t *testing.T) {
	r := newRig(t, slow)
	r.must(r.insert())
	r.begin(r.stop())
	r.refuses(r.start(), "resourceNotReady")
	r.refuses(r.setType("n2-standard-4"), "resourceNotReady")
	r.refuses(r.update(), "resourceNotReady")
	r.must(r.setLabels(map[string]string{"a": "b"}), r.stop())
	assert.Equal(t, "PROVISIONING@0 STAGING@5 RUNNING@10 STOPPING@10 TERMINATED@43", r.history(), "a second stop joins the first")

	r.begin(r.start())
	r.refuses(r.stop(), "resourceNotReady")
	r.must(r.start())

	r.SetStatus("vm", "REPAIRING", time.Minute)
	r.pass(time.Minute)
	assert.Equal(t, "RUNNING", r.vm().Status)

	r.begin(r.stop())
	deletion := r.begin(r.delete())
	r.refuses(r.setLabels(nil), "resourceNotReady")
	assert.Equal(t, "ok", r.await(deletion))
	assert.Nil(t, r.vm())
}

func TestLocalSSD(t *testing.T) {
	r := with(t, localSSD)
	r.refuses(r.stop(), "400 badRequest: VM has a Local SSD attached but an undefined value for `discard-local-ssd`")
	r.refuses(r.suspend(), "discard-local-ssd")
	r.refuses(r.update(machine("n2-standard-4")), "Local SSD")
	r.refuses(r.vms.DetachDisk(project, zone, "vm", "local-ssd-0"), "cannot be detached")
	r.must(r.stop().DiscardLocalSsd(false))
	assert.Equal(t, "PRESERVED", r.vm().Disks[1].SavedState)
	r.refuses(r.setType("e2-standard-2"), "local-ssd disk type cannot be used by e2-standard-2")
	r.must(r.setType("n2-standard-4"), r.start(), r.stop().DiscardLocalSsd(true))
	assert.Empty(t, r.vm().Disks[1].SavedState)
}

func TestCannotSuspend(t *testing.T) {
	for want, changes := range map[string][]change{
		"accelerators":      {machine("g2-standard-4"), terminate},
		"Confidential":      {machine("n2d-standard-2"), terminate, confidential("")},
		"208 GB":            {machine("n2-standard-64")},
		"customer-supplied": {encrypted},
	} {
		r := with(t, changes...)
		r.refuses(r.suspend(), want)
	}
}

func TestCustomerSuppliedKey(t *testing.T) {
	r := with(t, encrypted)
	key := r.vm().Disks[0].DiskEncryptionKey
	assert.Empty(t, key.RawKey)
	assert.Len(t, key.Sha256, 44)
	startWith := func(key string) write {
		return r.vms.StartWithEncryptionKey(project, zone, "vm", &compute.InstancesStartWithEncryptionKeyRequest{
			Disks: []*compute.CustomerEncryptionKeyProtectedDisk{{Source: inZone + "disks/vm", DiskEncryptionKey: &compute.CustomerEncryptionKey{RawKey: key}}},
		})
	}
	r.must(r.stop())
	r.refuses(r.start(), "400 resourceIsEncryptedWithCustomerEncryptionKey")
	r.refuses(startWith("A"+rawKey[1:]), "400 customerEncryptionKeyIsIncorrect")
	r.refuses(startWith("c2hvcnQ="), "256-bit")
	r.must(startWith(rawKey))
}

func TestSoldOut(t *testing.T) {
	const want = "operation 503 ZONE_RESOURCE_POOL_EXHAUSTED"
	r := with(t)
	r.SetSoldOut("n2-custom-4-16384", true) // the shape of n2-standard-4
	r.refuses(r.insert(named("other"), machine("n2-standard-4")), want)
	require.Nil(t, r.Instance("other"))
	require.Nil(t, r.Disk("other"))
	r.refuses(r.update(machine("n2-standard-4")), want)
	r.must(r.stop(), r.setType("n2-standard-4"))
	r.refuses(r.start(), want)
	r.must(r.setType("n2-standard-2"), r.start(), r.suspend())
	r.SetSoldOut("n2-standard-2", true)
	r.refuses(r.resume(), want)
}
