package projector

import (
	"context"
	"fmt"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/sinks"
)

// A VersionedSource is a source that may come to give old events differently, as
// when their project is renamed. Every database is then built again.
type VersionedSource interface {
	sinks.Source
	// Pin returns a source that keeps to today's version, and that version.
	Pin(ctx context.Context) (source sinks.Source, version string, err error)
}

// pinned returns a runner whose source does not change its version.
func (r *Runner) pinned(ctx context.Context) (*Runner, error) {
	versioned, ok := r.Source.(VersionedSource)
	if !ok {
		return r, nil
	}
	source, version, err := versioned.Pin(ctx)
	pinned := *r
	pinned.Source, pinned.sourceVersion = source, version
	return &pinned, err
}

// version returns what a projector's database must say to be of use.
func (r *Runner) version(of Projector) int {
	if r.sourceVersion == "" {
		return of.Version()
	}
	return int(xxhash.Sum64String(fmt.Sprint(of.Version(), " ", r.sourceVersion)) >> 33)
}
