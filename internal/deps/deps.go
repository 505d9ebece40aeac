//go:build deps

// Package deps holds the module's requirements in place until code imports them.
package deps

import (
	_ "github.com/aws/aws-sdk-go-v2/config"
	_ "github.com/aws/aws-sdk-go-v2/credentials"
	_ "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	_ "github.com/aws/aws-sdk-go-v2/service/ec2"
	_ "github.com/google/go-cmp/cmp/cmpopts"
	_ "github.com/hashicorp/terraform-plugin-framework/providerserver"
	_ "github.com/hashicorp/terraform-plugin-mux/tf5muxserver"
	_ "github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	_ "github.com/hashicorp/terraform-plugin-sdk/v2/plugin"
	_ "github.com/hashicorp/terraform-plugin-testing/helper/resource"
	_ "github.com/stretchr/testify/require"
	_ "github.com/valyala/fastjson"
	_ "go.yaml.in/yaml/v3"
	_ "google.golang.org/api/compute/v1"
)
