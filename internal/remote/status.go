package remote

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/sinks"
)

// A SinkStatus says how far behind one sink is.
type SinkStatus struct {
	Sink string
	// Since is the time that the config's since stands for, or zero for all.
	Since time.Time
	// Behind counts the events that have yet to leave, and Oldest is when the
	// first of them was recorded.
	Behind   int
	Oldest   time.Time
	SetAside int
	LastSent time.Time
	// Err says why the sink cannot be used at all.
	Err error
}

// Status reports on each sink. It opens no connection and moves no cursor. visit,
// which may be nil, gets each event that would leave, exactly as it would.
func (f *Forwarder) Status(ctx context.Context, visit func(sink string, e *envelope.HookEventEnvelope) error) ([]SinkStatus, error) {
	c, err := f.settings(ctx)
	if err != nil {
		return nil, err
	}
	all := make([]SinkStatus, len(c.Sinks))
	for i := range all {
		all[i], err = f.status(ctx, c, &c.Sinks[i], visit)
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (f *Forwarder) status(
	ctx context.Context, c *home.Settings, sink *config.Sink, visit func(string, *envelope.HookEventEnvelope) error,
) (SinkStatus, error) {
	s := SinkStatus{Sink: sink.Label()}
	var o *outbox
	s.Err = f.opener().Check(sink.URL)
	if s.Err == nil {
		o, s.Err = f.openOutbox(ctx, c, sink)
	}
	if o == nil || s.Err != nil {
		return s, nil // the problem is this sink's alone
	}
	defer o.close()
	setAside, err := readSetAside(o.path(setAsideFile))
	if err != nil {
		return s, err
	}
	s.Since, s.SetAside, s.LastSent = o.Selection.From, len(setAside), o.LastSent
	err = o.pending(ctx, func(e *sinks.Encoded) error {
		s.Behind++
		if s.Behind == 1 || e.Head.CapturedAt.Before(s.Oldest) {
			s.Oldest = e.Head.CapturedAt
		}
		if s.Behind == f.CountUpTo {
			return errCounted
		} else if visit == nil {
			return nil
		}
		if err := decode(e); err != nil {
			return err
		}
		return visit(s.Sink, &e.Head)
	})
	if errors.Is(err, errCounted) {
		err = nil
	}
	return s, err
}

var errCounted = errors.New("counted far enough")

// Unsent returns the keys of the events from before a time that some sink has yet
// to get. It opens no connection.
func (f *Forwarder) Unsent(ctx context.Context, before time.Time) (map[string]bool, error) {
	keys := map[string]bool{}
	_, err := f.Status(ctx, func(_ string, e *envelope.HookEventEnvelope) error {
		if e.OccurredAt.Before(before) {
			keys[strings.Clone(e.IdempotencyKey)] = true
		}
		return nil
	})
	return keys, err
}
