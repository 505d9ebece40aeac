package provider

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"golang.org/x/oauth2/google"
	"google.golang.org/api/compute/v1"
	"google.golang.org/api/option"
)

// A cloud says how to reach the APIs. Its functions run long after the call that
// configured the provider, so they cannot use that call's context.
type cloud struct {
	aws     func() aws.Config
	compute func() *compute.Service
	project func() string
}

// fakeCloud sends every call to endpoint. It looks for no credentials, takes no
// proxy from the environment and follows no redirect.
func fakeCloud(endpoint, region, project string) cloud {
	endpoint = strings.TrimRight(endpoint, "/")
	client := &http.Client{
		Transport:     &http.Transport{MaxIdleConnsPerHost: 100},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return cloud{
		aws: func() aws.Config {
			return aws.Config{
				Region: cmp.Or(region, "us-east-1"), BaseEndpoint: &endpoint, HTTPClient: client,
				Credentials: credentials.NewStaticCredentialsProvider("fake", "fake", ""),
			}
		},
		compute: func() *compute.Service {
			return newCompute(option.WithHTTPClient(client), option.WithEndpoint(endpoint+"/compute/v1/"))
		},
		project: func() string { return cmp.Or(project, "example-project") },
	}
}

// realCloud finds credentials and defaults where the SDKs usually do.
func realCloud(region, project string) cloud {
	return cloud{
		aws: func() aws.Config {
			c, err := config.LoadDefaultConfig(context.Background(), config.WithRegion(region))
			if err != nil {
				broken := failure{fmt.Errorf("setting up the AWS client: %w", err)}
				return aws.Config{Region: "us-east-1", HTTPClient: &http.Client{Transport: broken}, RetryMaxAttempts: 1}
			}
			return c
		},
		compute: func() *compute.Service { return newCompute() },
		project: func() string {
			if project := cmp.Or(project, os.Getenv("GOOGLE_CLOUD_PROJECT")); project != "" {
				return project
			}
			if found, err := google.FindDefaultCredentials(context.Background()); err == nil {
				return found.ProjectID
			}
			return ""
		},
	}
}

func newCompute(options ...option.ClientOption) *compute.Service {
	service, err := compute.NewService(context.Background(), options...)
	if err == nil {
		return service
	}
	broken := failure{fmt.Errorf("setting up the Compute Engine client: %w", err)}
	service, err = compute.NewService(context.Background(), option.WithHTTPClient(&http.Client{Transport: broken}))
	if err != nil {
		panic(broken.err)
	}
	return service
}

// A failure is the transport of a client that could not be set up. It gives the
// reason to every call, and so to the resource that made it.
type failure struct{ err error }

func (f failure) RoundTrip(*http.Request) (*http.Response, error) { return nil, f.err }
