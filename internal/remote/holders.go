package remote

import (
	"context"
	"path/filepath"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/origins"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// A Holder is a sink that has copies of some events.
type Holder struct {
	Sink   string `json:"sink"`
	Events int    `json:"events"`
	// Unsure says that Events is only the most that it can have: a send was cut
	// short, or its filters have changed.
	Unsure bool `json:"unsure"`
	// MetadataOnly says that its copies have no content.
	MetadataOnly bool `json:"metadata_only"`
}

// Holders returns the sinks that have been sent any of the events in a purge's
// plan, those that have since left the config included. plan is called
// only if there has ever been a sink.
func (f *Forwarder) Holders(ctx context.Context, plan func() ([]jsonl.Erased, error)) (holders []Holder, err error) {
	files, err := fsx.ReadDir(f.Home.Path("data", "sinks"))
	if err != nil || len(files) == 0 {
		return nil, err
	}
	sessions, err := plan()
	if err != nil {
		return nil, err
	}
	var names []eventRef
	for _, session := range sessions {
		for _, key := range session.Keys {
			names = append(names, eventRef{session.Agent, session.SessionID, key})
		}
	}
	for _, file := range files {
		if filepath.Ext(file.Name()) != stateFile {
			continue
		}
		s, err := readState(f.Home.Path("data", "sinks", file.Name()))
		if err != nil {
			return nil, err
		}
		if h, err := f.holder(ctx, s, names); err != nil {
			return nil, err
		} else if h.Events > 0 {
			holders = append(holders, h)
		}
	}
	return holders, nil
}

func (f *Forwarder) holder(ctx context.Context, s state, names []eventRef) (Holder, error) {
	h := Holder{Sink: s.Label, Unsure: s.Reselected, MetadataOnly: s.Selection.metadataOnly() && !s.Reselected}
	if s.Reselected {
		h.Events = len(names)
		return h, nil
	} else if s.LastSent.IsZero() && !s.InFlight {
		return h, nil
	}
	// What counts is the selection that the events left under, not today's.
	c, err := f.withHistory(ctx, f.Home.Load())
	if err != nil {
		return h, err
	}
	c.Capture = s.Selection.Capture
	sent := map[eventRef]bool{}
	err = f.eachNamed(ctx, names, func(e *envelope.HookEventEnvelope) error {
		if name := refOf(e); s.Selection.pick(c, e) {
			sent[name] = true
		}
		return nil
	})
	if err != nil || len(sent) == 0 {
		return h, err
	}
	refused, err := readSetAside(sinkPath(f.Home, s.Label, setAsideFile))
	if err != nil {
		return h, err
	}
	for _, name := range refused {
		delete(sent, name)
	}
	o := outbox{Forwarder: f, config: c, sink: &config.Sink{URL: config.NewURL(s.Label)}, log: origins.OpenReceived(f.Home.Dir), state: s}
	o.inherited = origins.ReceivedAt(o.path(inheritedFile))
	defer o.close()
	err = o.pending(ctx, func(e *sinks.Encoded) error {
		// Of a later revision, an earlier one may have left.
		if name := refOf(&e.Head); sent[name] && (s.InFlight || e.Head.Revision > 0) {
			h.Unsure = true
		} else {
			delete(sent, name)
		}
		return nil
	})
	h.Events = len(sent)
	return h, err
}
