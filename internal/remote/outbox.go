package remote

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/origins"
	"github.com/hookledger/hookledger/sinks"
)

// An outbox is the ledger as one sink sees it.
type outbox struct {
	*Forwarder
	config *home.Settings
	sink   *config.Sink
	origin string
	log    *origins.ReceivedLog
	// inherited holds what the sink got from a home that this one has taken over.
	inherited *origins.ReceivedLog

	state
	unsaved bool
}

// openOutbox reads a sink's state, and writes nothing. Close it after use.
func (f *Forwarder) openOutbox(ctx context.Context, c *home.Settings, sink *config.Sink) (o *outbox, err error) {
	o = &outbox{Forwarder: f, config: c, sink: sink, log: origins.OpenReceived(f.Home.Dir)}
	o.inherited = origins.ReceivedAt(o.path(inheritedFile))
	err = o.loadState()
	if err != nil {
		return nil, err
	}
	o.origin, err = f.Ledger.Origin(ctx)
	return o, err
}

func (o *outbox) close() {
	o.log.Close()
	o.inherited.Close()
}

// loadState reads the sink's state, and brings it in line with the config.
func (o *outbox) loadState() (err error) {
	o.state, err = readState(o.path(stateFile))
	if err != nil {
		return err
	}
	// "now" is when the user wrote it, however long the first sync takes to come.
	written := time.Now()
	if info, err := os.Stat(o.Home.ConfigPath()); err == nil && info.ModTime().Before(written) {
		written = info.ModTime()
	}
	o.unsaved, err = o.follow(o.config, o.sink, written)
	return err
}

func (o *outbox) path(file string) string { return sinkPath(o.Home, o.sink.Label(), file) }

func (o *outbox) save() error {
	if _, err := os.Stat(o.Home.Dir); err != nil || !o.unsaved {
		return err // a home that was deleted must stay so
	}
	content, err := json.Marshal(&o.state)
	if err == nil {
		err = fsx.WriteFile(o.path(stateFile), append(content, '\n'))
	}
	o.unsaved = err != nil
	return err
}

// read delivers what the selection picks from a state's place on, as it is to be sent.
func (o *outbox) read(ctx context.Context, from state, deliver func([]sinks.Encoded, sinks.Cursor) error) error {
	predatesRedaction := o.Ledger.PredatesRedaction()
	return o.Ledger.ReadEncoded(ctx, from.Cursor, func(batch []sinks.Encoded, next sinks.Cursor) error {
		n := 0
		for i := range batch {
			ok, err := from.Selection.pickEncoded(o.config, &batch[i], predatesRedaction)
			if err != nil {
				return err
			}
			if !ok {
				continue
			}
			if n < i {
				batch[n] = batch[i]
			}
			n++
		}
		picked := batch[:n]
		if from.After != "" {
			sent := slices.IndexFunc(picked, func(e sinks.Encoded) bool { return recordName(&e.Head) == from.After })
			picked, from.After = picked[sent+1:], ""
		}
		return deliver(picked, next)
	})
}

// hasForeign reports whether any of a batch can have come from a stream: none
// that does keeps this home's origin.
func (o *outbox) hasForeign(batch []sinks.Encoded) bool {
	for i := range batch {
		if batch[i].Head.Origin != o.origin {
			return true
		}
	}
	return false
}

// withoutEchoes leaves out what came from the sink's own stream, as far as that is
// known, and what a home that this one has taken over sent it.
func (o *outbox) withoutEchoes(batch []sinks.Encoded) ([]sinks.Encoded, error) {
	stream := &origins.ReceivedFrom{ID: o.StreamID, Address: o.sink.URL.String()}
	batch, err := o.inherited.Without(stream, batch)
	switch {
	case err != nil:
		return nil, err
	case !o.hasForeign(batch):
		return batch, nil
	case o.Selection.Filter.NoRelay:
		return o.log.Without(nil, batch)
	}
	return o.log.Without(stream, batch)
}

// pending visits what has yet to be sent. It opens no connection.
func (o *outbox) pending(ctx context.Context, visit func(*sinks.Encoded) error) error {
	return o.read(ctx, o.state, func(batch []sinks.Encoded, _ sinks.Cursor) error {
		batch, err := o.withoutEchoes(batch)
		for i := 0; i < len(batch) && err == nil; i++ {
			err = visit(&batch[i])
		}
		return err
	})
}
