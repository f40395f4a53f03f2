package importer

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/hookledger/hookledger/internal/privacy"
)

// Reading goes on while the ledger stores a batch. These bound how far it gets ahead.
const (
	chunkBytes  = 256 << 10
	chunksAhead = 24       // of one group
	bytesAhead  = 32 << 20 // of the transcripts of all groups
	groupsAhead = 32
	maxReaders  = 4 // the ledger keeps up with no more
)

// A group is the sources of one session, and the items that are read from them.
type group struct {
	sources []*source
	size    int64
	chunks  chan chunk // closed after the last, or once the context has ended
}

// A chunk is a run of a group's items.
type chunk struct {
	items []*item
	last  bool
}

// weight is the share of bytesAhead that a group takes from its reading until its storing.
func (g *group) weight() int64 { return min(max(g.size, bytesAhead/groupsAhead), bytesAhead) }

// readAhead reads and redacts groups in goroutines that end with ctx. It gives each
// group once its reading has begun, in order. The caller calls done when it has dealt with one.
func (im *Importer) readAhead(ctx context.Context, groups []*group, enriching *session) (begun <-chan *group, done func(*group)) {
	room := semaphore.NewWeighted(bytesAhead)
	out := make(chan *group, groupsAhead)
	var readers errgroup.Group
	readers.SetLimit(im.readerCount())
	go func() {
		defer close(out)
		for _, g := range groups {
			if room.Acquire(ctx, g.weight()) != nil {
				return
			}
			g.chunks = make(chan chunk, chunksAhead)
			readers.Go(func() error {
				defer close(g.chunks)
				im.newReader(enriching).read(ctx, g)
				return nil
			})
			out <- g
		}
	}()
	return out, func(g *group) { room.Release(g.weight()) }
}

// readerCount returns how many groups may be read at once. What a home withholds of
// one session can decide on its forks and subagents, which must then come after it.
func (im *Importer) readerCount() int {
	if privacy.HasWithheld(im.Home.Dir) {
		return 1
	}
	return min(runtime.GOMAXPROCS(0), maxReaders)
}

// read sends a group's items in chunks, until ctx ends.
func (r *reader) read(ctx context.Context, g *group) {
	var (
		items []*item
		bytes int
	)
	for a := range merge(ctx, g.sources) {
		ofOtherSession := a.err == nil && r.enriching != nil && a.SessionID != r.enriching.id
		if ofOtherSession {
			continue
		}
		it := r.itemOf(a)
		items = append(items, it)
		bytes += 256
		if it.e != nil {
			bytes += approxSize(it.e)
		}
		if bytes < chunkBytes {
			continue
		}
		if !g.send(ctx, chunk{items: items}, bytes) {
			return
		}
		items, bytes = nil, 0
	}
	g.send(ctx, chunk{items: items, last: true}, bytes)
}

// send reports false once ctx has ended.
func (g *group) send(ctx context.Context, c chunk, bytes int) bool {
	// Empty chunks make one with a huge item take up the channel's buffer in proportion to its size.
	for range min(bytes/chunkBytes-1, chunksAhead) {
		select {
		case g.chunks <- chunk{}:
		case <-ctx.Done():
		}
	}
	if ctx.Err() == nil { // otherwise it may have been cut short
		select {
		case g.chunks <- c:
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}
