package binary

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
)

// A process is one run of a provider's executable.
type process struct {
	client    *plugin.Client
	conn      *grpc.ClientConn
	protocol  int
	sockets   string // a directory; a provider that is killed leaves its socket behind
	kill      context.CancelFunc
	lastWords *lastWords
}

// quiet is put before the user's environment, which therefore wins. A provider that
// logs spends much of its time on it, and so does one that collects garbage often.
var quiet = []string{
	"GOGC=400",
	"TF_LOG_SDK=off", "TF_LOG_SDK_PROTO=off", "TF_LOG_SDK_MUX=off", "TF_LOG_SDK_FRAMEWORK=off", "TF_LOG_SDK_HELPER_SCHEMA=off",
}

var handshake = plugin.HandshakeConfig{
	MagicCookieKey:   "TF_PLUGIN_MAGIC_COOKIE",
	MagicCookieValue: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
}

// Find returns the absolute path of a provider's executable. Its error says what to do.
func Find(path string) (string, error) {
	const where = "give the path of a provider's executable: build one with \"go build\", or look under .terraform/providers after an init"
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%s does not exist; %s", path, where)
	case err != nil:
		return "", err
	case info.IsDir():
		return "", fmt.Errorf("%s is a directory; %s", path, where)
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if _, err := exec.LookPath(absolute); err != nil {
		return "", fmt.Errorf("%s is not executable; unpack it if it is an archive, or run chmod +x on it", path)
	}
	return absolute, nil
}

// start runs the executable. The process is killed when ctx ends.
func start(ctx context.Context, path string, timeout time.Duration) (*process, error) {
	sockets, err := os.MkdirTemp("", "inplace")
	if err != nil {
		return nil, err
	}
	alive, kill := context.WithCancel(ctx)
	cmd := exec.CommandContext(alive, path)
	cmd.Env = slices.Concat(quiet, os.Environ(), []string{plugin.EnvUnixSocketDir + "=" + sockets})
	p := &process{kill: kill, sockets: sockets, lastWords: &lastWords{}}
	p.client = plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  handshake,
		VersionedPlugins: map[int]plugin.PluginSet{5: {"provider": connector{}}, 6: {"provider": connector{}}},
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		Cmd:              cmd,
		SkipHostEnv:      true,
		AutoMTLS:         true,
		StartTimeout:     timeout,
		Stderr:           p.lastWords,
		Logger:           hclog.NewNullLogger(),
	})
	if _, err := p.client.Start(); err != nil {
		p.stop()
		if crash := p.lastWords.crash(); crash != nil {
			return nil, fmt.Errorf("%s crashes as it starts: %s", path, crash.Cause)
		}
		// go-plugin's error would quote whatever the program printed.
		return nil, fmt.Errorf("%s did not answer as a provider of protocol 5 or 6 does. Check that it is a provider, built for this machine", path)
	}
	client, err := p.client.Client()
	if err != nil {
		p.stop()
		return nil, fmt.Errorf("connecting to %s: %w", path, err)
	}
	p.conn = client.(*plugin.GRPCClient).Conn
	p.protocol = p.client.NegotiatedVersion()
	return p, nil
}

func (p *process) invoke(ctx context.Context, rpc string, request, response message) error {
	return p.conn.Invoke(ctx, fmt.Sprintf("/tfplugin%d.Provider/%s", p.protocol, rpc), request.Interface(), response.Interface())
}

// askToStop asks the provider to end the calls that it is serving. It may not.
func (p *process) askToStop(ctx context.Context) {
	name := "StopProvider"
	if p.protocol == 5 {
		name = "Stop"
	}
	_ = p.invoke(ctx, name, newMessage(p.protocol, name+".Request"), newMessage(p.protocol, name+".Response"))
}

// gracePeriod is how long a provider gets to exit.
const gracePeriod = time.Second

// stop returns when the process is gone, and all that it wrote has been read.
func (p *process) stop() {
	defer os.RemoveAll(p.sockets)
	defer p.kill()
	defer time.AfterFunc(gracePeriod, p.kill).Stop()
	p.client.Kill()
}

// A connector only tells go-plugin that the provider speaks gRPC.
type connector struct{ plugin.NetRPCUnsupportedPlugin }
