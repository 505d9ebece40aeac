package migrate

import "context"

// Client is the API of a small cloud.
type Client interface {
	// Put creates a volume if id is "", and otherwise updates it.
	Put(ctx context.Context, id string, v Volume) (string, error)
	Get(ctx context.Context, id string) (Volume, error)
	Delete(ctx context.Context, id string) error
}

// A Volume is what the cloud keeps. It puts Name in upper case, and sorts Zones.
type Volume struct {
	Name, Snapshot string
	GB             int64
	Zones          []string
}
