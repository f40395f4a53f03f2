package remote

import (
	"context"
	"math"
	"slices"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/origins"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// inheritedFile lists the records that a sink got from a home which this one has
// taken over. That home's cursor means nothing in this ledger.
const inheritedFile = ".inherited.db"

// Inherit makes this home's sinks go on where another home's stopped: they will
// not be sent what that home has sent them, and a relative since keeps its meaning.
// ours are the sinks that this home has, or is about to get. Call it before that
// home's events come in. It writes nothing there.
func (f *Forwarder) Inherit(ctx context.Context, from home.Home, theirs *home.Settings, ours []config.Sink) error {
	ledger, err := jsonl.Open(from.Dir, jsonl.Options{})
	if err != nil {
		return err
	}
	for i := range theirs.Sinks {
		sink := &theirs.Sinks[i]
		at := slices.IndexFunc(ours, func(s config.Sink) bool { return s.Label() == sink.Label() })
		if at < 0 {
			at = slices.IndexFunc(ours, func(s config.Sink) bool { return s.URL.String() == sink.URL.String() })
		}
		if at < 0 {
			continue
		}
		old := &outbox{Forwarder: &Forwarder{Home: from, Ledger: ledger}, config: theirs, sink: sink}
		err = old.loadState()
		if err != nil {
			return err
		}
		err = f.inherit(ctx, old, &ours[at])
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *Forwarder) inherit(ctx context.Context, old *outbox, sink *config.Sink) (err error) {
	o := &outbox{Forwarder: f, sink: sink}
	unlock, err := fsx.Lock(ctx, o.path(lockFile), math.MaxInt64)
	if err != nil {
		return err
	}
	defer unlock()
	o.state, err = readState(o.path(stateFile))
	if err != nil {
		return err
	}
	if o.Label == "" {
		o.Label, o.Selection, o.unsaved = sink.Label(), old.Selection, true
	}
	err = o.save()
	// The same path may be an empty folder on this machine, and a file takes no event twice.
	if err != nil || sink.URL.Scheme() == "file" {
		return err
	}
	refused, err := readSetAside(old.path(setAsideFile))
	if err != nil {
		return err
	}
	log := origins.ReceivedAt(o.path(inheritedFile))
	defer log.Close()
	stream := origins.ReceivedFrom{ID: old.StreamID, Address: old.sink.URL.String()}
	return old.Ledger.ReadBefore(ctx, old.Cursor, func(batch []envelope.HookEventEnvelope, _ sinks.Cursor) error {
		batch = slices.DeleteFunc(batch, func(e envelope.HookEventEnvelope) bool { return slices.Contains(refused, refOf(&e)) })
		local, err := f.localCopies(ctx, batch)
		if err != nil {
			return err
		}
		var sent []envelope.HookEventEnvelope
		for _, e := range append(batch, local...) {
			if old.Selection.pick(old.config, &e) {
				sent = append(sent, e)
			}
		}
		return log.Add(stream, sent)
	})
}

// localCopies returns those of another home's records that this home has read
// from the same transcripts. They have the same keys, but other capture times.
func (f *Forwarder) localCopies(ctx context.Context, batch []envelope.HookEventEnvelope) (copies []envelope.HookEventEnvelope, err error) {
	keys := map[[2]string][]string{}
	for i := range batch {
		if e := &batch[i]; e.Via == envelope.ViaHistory {
			session := [2]string{e.Agent, e.SessionID}
			keys[session] = append(keys[session], e.IdempotencyKey)
		}
	}
	for session, keys := range keys {
		found, err := f.Ledger.Lookup(ctx, session[0], session[1], keys...)
		if err != nil {
			return nil, err
		}
		for _, e := range found {
			if e.Revision == 0 {
				copies = append(copies, *e)
			}
		}
	}
	return copies, nil
}
