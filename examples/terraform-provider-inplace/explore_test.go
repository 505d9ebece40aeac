//go:build !race

package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/strategy/strategytest"
)

func TestEveryAttributeSurvivesTheExplorer(t *testing.T) {
	t.Parallel()
	for _, k := range kinds {
		parallel(t, k.name, func(t *testing.T) {
			c, dir := newCloud(t, ec2test.Options{}, unpinned), t.TempDir()
			config := block(`provider "inplace"`, c.settings(k)) + block(`resource "`+k.name+`" "a"`, k.base.hcl("a"))
			require.NoError(t, os.WriteFile(filepath.Join(dir, "main.tf"), []byte(config), 0o600))

			strategytest.Explore(t, strategytest.Exploration{
				Server:     strategytest.Server{Protocol5: server()},
				Dir:        dir,
				Disposable: true,
			})

			assert.Nil(t, c.google.Instance("a"))
			assert.Empty(t, c.aws.LaunchConfigurations())
			for _, in := range c.aws.Instances() {
				assert.Equal(t, "terminated", in.State)
			}
		})
	}
}
