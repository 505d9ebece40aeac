package main

import (
	"context"
	"errors"
)

// Client is the API of a small cloud, and the provider's meta value.
type Client interface {
	Create(ctx context.Context, s Server) (id string, err error)
	Get(ctx context.Context, id string) (Server, error)
	Delete(ctx context.Context, id string) error

	SetPolicy(ctx context.Context, id, policy string) error
	GrowDisk(ctx context.Context, id string, gb int) error
	Stop(ctx context.Context, id string) error
	Start(ctx context.Context, id string) error

	// Resize begins a job, which takes a while. The server must be off.
	Resize(ctx context.Context, id, size string) (job string, err error)
	JobEnded(ctx context.Context, job string) (bool, error)
	// ResizeAndWait is Resize, and then JobEnded until that is true.
	ResizeAndWait(ctx context.Context, id, size string) error
}

// ErrInvalid is the cloud's answer to a request that it will not carry out.
var ErrInvalid = errors.New("422 invalid request")

// A Server is what the cloud keeps.
type Server struct {
	Size   string
	DiskGB int
	// Policy is JSON, which the cloud reformats.
	Policy string
	// Status is "on", "off" or "resizing".
	Status string
}
