package clitest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/hashicorp/hc-install/checkpoint"
	"github.com/hashicorp/hc-install/product"
)

// download installs the latest Terraform, once for the process.
var download = sync.OnceValues(func() (string, error) {
	latest := &checkpoint.LatestVersion{Product: product.Terraform}
	return latest.Install(context.Background())
})

// CLI returns the path of the CLI: TF_ACC_TERRAFORM_PATH, else tofu or
// terraform on PATH. With none of these it skips the test, unless TF_ACC is
// set: then it downloads Terraform or fails.
func CLI(t testing.TB) string {
	t.Helper()
	path, err := find()
	if err != nil {
		t.Fatalf("no OpenTofu or Terraform CLI: %v", err)
	}
	if path == "" {
		t.Skipf("skipped %s, which needs the OpenTofu or Terraform CLI: put one on PATH, set TF_ACC_TERRAFORM_PATH, or run `make test`", t.Name())
	}
	return path
}

func find() (string, error) {
	if path := os.Getenv("TF_ACC_TERRAFORM_PATH"); path != "" {
		path, err := exec.LookPath(path)
		if err != nil {
			return "", err
		}
		return filepath.Abs(path)
	}
	for _, name := range []string{"tofu", "terraform"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	if os.Getenv("TF_ACC") == "" {
		return "", nil
	}
	return download()
}

// offline holds the settings that keep the CLI and a provider off the network.
var offline = map[string]string{
	"CHECKPOINT_DISABLE":        "1",
	"AWS_EC2_METADATA_DISABLED": "true",
}

// PluginTesting prepares the environment for terraform-plugin-testing's
// resource.UnitTest with either CLI, or skips the test as [CLI] does. The
// settings last for the process, so that parallel tests can use them. Give the
// provider factory the name "inplace", and the config no required_providers.
func PluginTesting(t testing.TB) {
	t.Helper()
	set := func(key, value string) {
		if err := os.Setenv(key, value); err != nil {
			t.Fatal(err)
		}
	}
	set("TF_ACC_TERRAFORM_PATH", CLI(t))
	set("TF_ACC_PROVIDER_NAMESPACE", "hashicorp") // OpenTofu rejects the legacy "-".
	set("TF_CLI_CONFIG_FILE", os.DevNull)
	for key, value := range offline {
		set(key, value)
	}
}
