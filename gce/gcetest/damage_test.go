package gcetest_test

import (
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/api/compute/v1"
)

// TestDamagedRequests sends inserts and updates with values blanked or nulled
// at random. Each gets an answer, and a refusal changes nothing.
func TestDamagedRequests(t *testing.T) {
	full := []change{
		machine("n1-standard-2"), terminate, gpus("nvidia-tesla-t4", 1), external(""), encrypted,
		disk(compute.AttachedDisk{InitializeParams: &compute.AttachedDiskInitializeParams{DiskSizeGb: 20}}),
		func(vm *compute.Instance) {
			vm.ServiceAccounts = []*compute.ServiceAccount{{Email: "default"}}
			vm.Metadata = &compute.Metadata{Items: []*compute.MetadataItems{{Key: "k"}}}
			vm.NetworkInterfaces[0].AliasIpRanges = []*compute.AliasIpRange{{IpCidrRange: "/28"}}
		},
	}
	value := regexp.MustCompile(`"[^"]*"[,}\]]|\{[^{}]*\}.|\[[^\[\]]*\].`) // and the byte after it
	random := rand.New(rand.NewPCG(1, 2))
	damage := func(body string) string {
		for range 1 + random.IntN(3) {
			from := random.IntN(len(body))
			if at := value.FindStringIndex(body[from:]); at != nil {
				blank := []string{"null", `""`, "{}", "[null]", "[{}]"}[random.IntN(5)]
				if damaged := body[:from+at[0]] + blank + body[from+at[1]-1:]; json.Valid([]byte(damaged)) {
					body = damaged
				}
			}
		}
		return body
	}

	accepted := 0
	for i := range 160 {
		r := with(t, full...)
		method, path, body := "POST", "instances", strings.Replace(r.Calls()[0].Body, `"vm"`, `"other"`, 1)
		r.must(r.stop())
		before := r.vm()
		if i%2 == 0 {
			whole, err := before.MarshalJSON()
			require.NoError(t, err)
			method, path, body = "PUT", "instances/vm", string(whole)
		}
		body = damage(body)
		w := httptest.NewRecorder()
		r.ServeHTTP(w, httptest.NewRequest(method, "/compute/v1/projects/p/"+inZone+path, strings.NewReader(body)))
		require.True(t, json.Valid(w.Body.Bytes()), body)
		if w.Code == http.StatusOK {
			accepted++
			require.NotEmpty(t, r.vm().MachineType, body)
			continue
		}
		require.Equal(t, before, r.vm(), body)
		require.Nil(t, r.Disk("other"), body)
	}
	require.InDelta(t, 80, accepted, 70, "both outcomes are tried")
}
