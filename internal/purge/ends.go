package purge

import (
	"context"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// A File is a file of envelopes as a Destination.
type File struct{ *jsonl.File }

// Trusted implements Destination. A file has no config.
func (File) Trusted() ([]string, error) { return nil, nil }

// Remains implements Destination. A file keeps out only what it has the keys of.
func (File) Remains(context.Context) (Remains, error) { return nil, nil }

// Bury implements Destination.
func (f File) Bury(ctx context.Context, tombstones []envelope.HookEventEnvelope, _ *Survey) error {
	_, err := f.Append(ctx, tombstones)
	return err
}

// Erase implements Destination.
func (f File) Erase(ctx context.Context, s *Survey) (int, error) {
	outlines := map[string]string{}
	for _, t := range s.tombstones {
		if t.outline != (outline{}) {
			outlines[t.key] = t.outlineText()
		}
	}
	isCopy := s.copyTest()
	return f.Purge(ctx, func(e *event) (string, bool) {
		return outlines[e.IdempotencyKey], isCopy(e) || s.erases(e)
	})
}

// A Pipe is a Source for an input that can be read only once. It keeps what a
// survey needs of the envelopes that it is shown.
type Pipe struct {
	purges []event // ledger.purge events and tombstones
	held   map[sessionName][]string
}

// See takes the input's next envelope.
func (p *Pipe) See(e *envelope.HookEventEnvelope) {
	if e.Purged || isRecord(e) {
		p.purges = append(p.purges, *e)
		return
	}
	if p.held == nil {
		p.held = map[sessionName][]string{}
	}
	session := sessionOf(e).detached()
	p.held[session] = append(p.held[session], strings.Clone(e.IdempotencyKey))
}

// Records implements Source. Of an ordinary event it gives only the key and session.
func (p *Pipe) Records(_ context.Context, _ func([]byte) bool, visit func(*envelope.HookEventEnvelope) error) error {
	for i := range p.purges {
		if err := visit(&p.purges[i]); err != nil {
			return err
		}
	}
	for session, keys := range p.held {
		for _, key := range keys {
			if err := visit(&event{Agent: session.agent, SessionID: session.id, IdempotencyKey: key}); err != nil {
				return err
			}
		}
	}
	return nil
}
