package purge

import (
	"context"
	"errors"
	"slices"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/privacy"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// A Destination is a home or a file that a source is copied to.
type Destination interface {
	// Trusted returns the authors whose purges take effect there.
	Trusted() ([]string, error)
	// Remains returns what its own purges have left.
	Remains(ctx context.Context) (Remains, error)
	// Erase erases what the survey's purges erased, and returns the number of events.
	Erase(ctx context.Context, s *Survey) (int, error)
	// Bury stores some of the survey's tombstones.
	Bury(ctx context.Context, tombstones []envelope.HookEventEnvelope, s *Survey) error
}

// A Carrier makes the purges of sources hold in one destination, and the
// destination's against those sources.
type Carrier struct {
	To Destination

	// What has been read of the destination, until a purge is carried there.
	remains Remains
	copies  *Copies
}

// A Passage is the copying of one source.
type Passage struct {
	from   Source
	survey *Survey
	// local is what the destination has purged, and the source has not.
	local *Copies
}

// Survey reads what has been purged at both ends. It changes nothing.
func (c *Carrier) Survey(ctx context.Context, from Source) (*Passage, error) {
	trusted, err := c.To.Trusted()
	if err != nil {
		return nil, err
	}
	s, err := survey(ctx, from, trusted)
	if err != nil {
		return nil, err
	}
	if c.copies == nil {
		c.remains, err = c.To.Remains(ctx)
		if err != nil {
			return nil, err
		}
		c.copies = newCopies(c.remains)
	}
	p := &Passage{from: from, survey: s, local: c.copies}
	if len(s.tombstones) > 0 {
		// What a source kept through a purge is no copy.
		known := func(t tombstone) bool { return s.requested[t.key] }
		p.local = newCopies(slices.DeleteFunc(slices.Clone(c.remains), known))
	}
	return p, nil
}

// HasPurges reports whether the source has any to carry.
func (p *Passage) HasPurges() bool { return p.survey.erasesAny() || len(p.survey.horizons) > 0 }

// Carry goes before the source's events are copied. It erases in the destination
// what the source's purges erased, whatever the query, and returns the number of
// events. It stores the tombstones that the query picks. After a kill, run it again.
func (c *Carrier) Carry(ctx context.Context, p *Passage, q jsonl.Query) (erased int, err error) {
	if p.survey.erasesAny() {
		c.copies = nil
		erased, err = c.To.Erase(ctx, p.survey)
	}
	if err == nil && len(p.survey.horizons) > 0 {
		err = c.copyTombstones(ctx, p, q)
	}
	return erased, err
}

// KeepsOut reports whether a purge at either end would have erased one of the
// source's events. It must be shown each session's events in order.
func (p *Passage) KeepsOut(e *envelope.HookEventEnvelope) bool {
	return p.survey.erases(e) || IsAbout(e, p.local.keys) || p.local.Covers(e)
}

func (c *Carrier) copyTombstones(ctx context.Context, p *Passage, q jsonl.Query) error {
	const batchSize = 1024
	var batch []event
	err := p.from.Records(ctx, jsonl.MayBeTombstone, func(e *event) error {
		if !jsonl.WasPurged(e) || !q.Matches(e) {
			return nil
		}
		batch = append(batch, jsonl.Tombstone(e, e.Outline))
		if len(batch) < batchSize {
			return nil
		}
		full := batch
		batch = nil
		return c.To.Bury(ctx, full, p.survey)
	})
	if err != nil || len(batch) == 0 {
		return err
	}
	return c.To.Bury(ctx, batch, p.survey)
}

// Bury stores a survey's tombstones, and keeps transcripts from filling their sessions in.
func (h *Home) Bury(ctx context.Context, tombstones []envelope.HookEventEnvelope, s *Survey) error {
	known, err := h.Ledger.Has(ctx, tombstones)
	if err != nil {
		return err
	}
	requested := map[sessionName]bool{} // has the sessions with a new tombstone
	for i := range tombstones {
		if e := &tombstones[i]; !known[i] {
			requested[sessionOf(e)] = requested[sessionOf(e)] || s.requested[e.IdempotencyKey]
		}
	}
	for session, onRequest := range requested {
		err := h.Ledger.MarkPurged(session.agent, session.id, s.horizons[session])
		if err == nil && onRequest {
			err = privacy.NotePurged(h.Dir, session.agent, session.id, s.horizons[session])
		}
		if err != nil {
			return err
		}
	}
	_, err = h.Ledger.Append(ctx, tombstones)
	return errors.Join(err, h.noteTombstones())
}
