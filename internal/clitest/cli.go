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
