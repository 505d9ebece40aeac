package adoptframework

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

// testProvider has one resource, and gives it the client.
type testProvider struct {
	client      Client
	newResource func() resource.Resource
}

func (testProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "inplace"
}

func (testProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (p testProvider) Configure(_ context.Context, _ provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	resp.ResourceData = p.client
}

func (testProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (p testProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{p.newResource}
}

// soldOut is a size that the fake refuses.
const soldOut = "huge"

// fakeCloud has one server.
type fakeCloud struct {
	mu     sync.Mutex
	server Server
	calls  []string // those that changed something
}

func (c *fakeCloud) log() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.calls)
}

// change makes an edit, and logs it unless it fails.
func (c *fakeCloud) change(call string, edit func(*Server) error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	edited := c.server
	if err := edit(&edited); err != nil {
		return err
	}
	c.server = edited
	c.calls = append(c.calls, call)
	return nil
}

func setPolicy(s *Server, policy string) error {
	var indented bytes.Buffer
	if policy != "" {
		if err := json.Indent(&indented, []byte(policy), "", "  "); err != nil {
			return err
		}
	}
	s.Policy = indented.String()
	return nil
}

func (c *fakeCloud) Create(_ context.Context, asked Server) (string, error) {
	return "s-1", c.change("create", func(s *Server) error {
		*s = Server{Image: asked.Image, Size: asked.Size, Status: "on"}
		return setPolicy(s, asked.Policy)
	})
}

func (c *fakeCloud) Get(context.Context, string) (Server, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.server, nil
}

func (c *fakeCloud) SetPolicy(_ context.Context, _, policy string) error {
	return c.change("set policy", func(s *Server) error { return setPolicy(s, policy) })
}

func (c *fakeCloud) Resize(_ context.Context, _, size string) error {
	return c.change("resize "+size, func(s *Server) error {
		if s.Status != "off" {
			return errors.New("the server is not off")
		}
		if size == soldOut {
			return errors.New("sold out")
		}
		s.Size = size
		return nil
	})
}

func (c *fakeCloud) Switch(_ context.Context, _ string, on bool) error {
	status := "off"
	if on {
		status = "on"
	}
	return c.change("switch "+status, func(s *Server) error {
		s.Status = status
		return nil
	})
}

func (c *fakeCloud) Delete(context.Context, string) error {
	return c.change("delete", func(s *Server) error {
		*s = Server{}
		return nil
	})
}
