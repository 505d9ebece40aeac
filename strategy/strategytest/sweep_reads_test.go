package strategytest

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhichCallsAreWrites(t *testing.T) {
	const read, write = false, true
	sorter := newCallSorter([]string{"POST /v1/*/metrics", "quota*"}, []string{"GET /v1/*/reboot", "quota raise", "get or create"})
	sorter.refreshing["server"] = true
	sorter.refreshing["get or create"] = true
	for _, tt := range []struct {
		reason, name string
		want         bool
	}{
		{"a name that says nothing", "resize", write},
		{"a refresh made it", "server", read},
		{"a read word", "get action", read},
		{"a read word after a service", "Droplets.GetAction", read},
		{"a read word in snake case", "server_status", read},
		{"a read word in capitals", "GET server", read},
		{"a read word inside another word", "retarget listener", write},
		{"a write word comes first", "set status", write},
		{"a read word comes first", "DescribeChangeSet", read},
		{"a GET, whatever its path", "GET /v1/servers/1/update", read},
		{"a PUT, whatever its path", "PUT /v1/servers/1/status", write},
		{"a POST", "POST /v2/droplets/1/actions", write},
		{"a POST that waits", "POST /zones/a/operations/op-1/wait", read},
		{"only the end of a path counts", "POST /search/domains/1/resize", write},
		{"the author's read, with slashes in the star", "POST /v1/servers/1/metrics", read},
		{"a pattern matches the whole name", "POST /v1/servers/1/metrics/clear", write},
		{"the author's write beats a GET", "GET /v1/servers/1/reboot", write},
		{"the author's write beats the author's read", "quota raise", write},
		{"the author's write beats a refresh", "get or create", write},
	} {
		assert.Equal(t, tt.want, sorter.isWrite(tt.name), "%s: %q", tt.reason, tt.name)
	}
}

func TestARequestIsNamedForItsAction(t *testing.T) {
	post := httptest.NewRequest(http.MethodPost, "/", nil)
	assert.Equal(t, "POST /", requestName(post, []byte(`{"size": "large"}`)))
	assert.Equal(t, "StopInstances", requestName(post, []byte("Action=StopInstances&InstanceId.1=i-1")))

	post.Header.Set("X-Amz-Target", "Lightsail.StopInstance")
	assert.Equal(t, "Lightsail.StopInstance", requestName(post, nil))

	get := httptest.NewRequest(http.MethodGet, "/?Action=StopInstance", nil)
	assert.Equal(t, "StopInstance", requestName(get, nil))
}
