package main

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/agext/levenshtein"
	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/binary"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/probe"
	"github.com/inplace/inplace/internal/secret"
	"github.com/inplace/inplace/internal/tfdir"
)

// A build is a provider's executable, configured, with a process for each worker.
type build struct {
	provider *engine.Provider
	servers  []*binary.Server
	// secrets are the values of the provider block.
	secrets []string
}

// open starts and configures a provider. The caller must close it.
func (o options) open(ctx context.Context, executable string) (*build, error) {
	path, err := binary.Find(executable)
	if err != nil {
		return nil, err
	}
	var dir *tfdir.Dir
	if o.config != "" {
		if dir, err = tfdir.Read(o.config); err != nil {
			return nil, fmt.Errorf("-config: %w", err)
		}
	}
	first := binary.New(ctx, path, o.timeout)
	b := &build{servers: []*binary.Server{first}}
	if b.provider, err = engine.Open(ctx, first); err == nil {
		err = b.configure(ctx, dir)
	}
	if err != nil {
		b.close()
		return nil, err
	}
	for len(b.servers) < o.parallel {
		b.servers = append(b.servers, first.Another())
	}
	return b, nil
}

func (b *build) configure(ctx context.Context, dir *tfdir.Dir) (err error) {
	block := cty.EmptyObjectVal
	advice := "Write its provider block in a .tf file, and give that file's directory as -config. Dummy credentials often do."
	if dir != nil {
		if block, err = dir.Provider(b.provider.Types()); err != nil {
			return fmt.Errorf("-config: %w", err)
		}
		advice = "Correct the provider block in -config. Many providers have a setting that skips the check of their credentials."
	}
	b.secrets = probe.SecretsOf(b.provider, block)
	if err := b.provider.Configure(ctx, block); err != nil {
		return errors.New("the provider could not be configured: " + secret.Cut(err.Error(), b.secrets) + "\n" + advice)
	}
	return nil
}

func (b *build) close() {
	for _, server := range b.servers {
		server.Close()
	}
}

// resource returns a resource type in one worker's process.
func (b *build) resource(worker int, name string) (probe.Resource, error) {
	r, err := b.provider.On(b.servers[worker]).Resource(name)
	return probe.Resource{Resource: r, Secrets: b.secrets}, err
}

// matching returns the names that match the glob. If none does, the error suggests one.
func matching(glob string, names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, errors.New("the provider has no resource types")
	}
	matches := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		match, _ := path.Match(glob, name) // the options have checked the glob
		return !match
	})
	if len(matches) > 0 {
		return matches, nil
	}
	nearest := slices.MinFunc(names, func(a, b string) int {
		return levenshtein.Distance(glob, a, nil) - levenshtein.Distance(glob, b, nil)
	})
	return nil, fmt.Errorf("-resource %q matches no resource type; the nearest is %s", glob, nearest)
}
