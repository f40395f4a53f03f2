package importer

import (
	"context"
	"fmt"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

// finish notes that all of a pass's sessions have been queued.
func (p *pass) finish(ctx context.Context) error {
	if p.enriching != nil {
		return nil
	}
	for _, s := range p.sessions {
		p.finished = append(p.finished, store.RefOf(s.agent, s.id))
	}
	if p.bytes < wholeBytes {
		return nil
	}
	return p.Flush(ctx)
}

// appendBatch stores the batch. An old session that is all in it goes in compressed.
func (im *Importer) appendBatch(ctx context.Context) ([]sinks.Result, error) {
	since, compresses := im.Settings.Retention.IdleSince(im.now())
	if len(im.finished) == 0 || !compresses {
		return im.Ledger.Append(ctx, im.batch)
	}
	return im.Ledger.AppendFinished(ctx, im.batch, since, im.finished...)
}

// compressFinished compresses the other old sessions that are now stored whole,
// so that years of history never lie on the disk uncompressed.
func (im *Importer) compressFinished(ctx context.Context) {
	finished := im.finished
	im.finished = nil
	since, compresses := im.Settings.Retention.IdleSince(im.now())
	if len(finished) == 0 || !compresses {
		return
	}
	_, err := im.Ledger.CompressIdle(ctx, since, finished...)
	if err != nil && ctx.Err() == nil && im.Warn != nil {
		im.Warn(fmt.Errorf("some sessions are stored but not compressed: %w", err))
	}
}

// askForCompression makes the next sync look for idle sessions, as files of events may bring some.
func (im *Importer) askForCompression() {
	if im.Home.Dir != "" {
		_ = fsx.Remove(im.Home.CompressedStamp()) // else it looks within a day
	}
}
