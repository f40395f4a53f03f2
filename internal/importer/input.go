package importer

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/purge"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/internal/records"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
	"github.com/hookledger/hookledger/taxonomy"
)

// An input is one file or stream being imported. Repeats count from nothing in
// each, so it gives the same keys every time, and the keys that live hooks gave.
type input struct {
	*Importer
	name    string
	line    int64
	repeats map[sessionName]*envelope.Repeats
	host    *adapters.Adapter // of the last payload that left no doubt

	passage *purge.Passage
	pipe    *purge.Pipe // nil for an input that can be read twice
}

func (in *input) place() jsonl.Problem { return jsonl.Problem{Path: in.name, Line: in.line} }

// maxLeadingErrors is how many lines are reported from the start of an input in which
// nothing is good. More would only say again that it is of the wrong sort.
const maxLeadingErrors = 20

// events imports envelopes and firings.
func (im *Importer) events(ctx context.Context, name string, r io.Reader) error {
	in := input{Importer: im, name: name, repeats: map[sessionName]*envelope.Repeats{}}
	if err := in.begin(ctx); err != nil {
		return err
	}
	defer im.askForCompression()
	badLines, anyGood := 0, false
	for record, err := range records.All(r) {
		in.line = record.Line
		if err == nil {
			err = in.add(ctx, record.Text)
		}
		if err == nil {
			anyGood = true
		} else {
			badLines++
			in.rejectLine(err, badLines, anyGood)
		}
		if err := cmp.Or(ctx.Err(), im.flushIfFull(ctx)); err != nil {
			return err
		}
	}
	return in.end(ctx)
}

// rejectLine counts the input's nth bad line, and reports it unless all so far were bad too.
func (in *input) rejectLine(err error, nth int, anyGood bool) {
	if anyGood || nth <= maxLeadingErrors {
		in.reject(in.place(), err)
		return
	}
	in.Counts.Rejected++
	if nth == maxLeadingErrors+1 && in.Report != nil {
		in.Report(jsonl.Problem{Path: in.name, Line: in.line, Message: "also unreadable, as is every line up to the next good one"})
	}
}

// add takes one JSON value. An error is that value's fault.
func (in *input) add(ctx context.Context, record []byte) error {
	compact, err := rawjson.Repair(nil, rawjson.View(record), records.MaxDepth)
	if err != nil {
		return err
	}
	var agent, event, payload string
	for name, value := range rawjson.Members(rawjson.View(compact)) {
		switch {
		case name == "schema_version" || name == "idempotency_key":
			return in.addEnvelope(compact)
		case name == "payload":
			payload = value
		case name == "event" && value[0] == '"':
			event = rawjson.Unquote(value)
		case name == "agent" && value[0] == '"':
			agent = rawjson.Unquote(value)
		}
	}
	if payload == "" {
		return errors.New(`neither an envelope nor an {"event", "payload"} line, and not from a known agent's history`)
	}
	return in.addFiring(ctx, hookledger.Firing{Agent: cmp.Or(in.Agent, agent), Event: event, Payload: []byte(payload)})
}

func (in *input) addEnvelope(line []byte) error {
	e, err := envelope.Decode(line)
	if err != nil {
		return err
	}
	if in.pipe != nil {
		in.pipe.See(&e)
	}
	if e.Purged {
		return nil // tombstones are carried with their purges
	}
	if in.passage.KeepsOut(&e) {
		in.queue(&e, provenance{purpose: placeholding})
		in.Counts.Skipped++
		return nil
	}
	if e.Blob.SHA256 != "" {
		// With its raw back in it, the event gets a blob of its own here.
		if raw, err := store.ReadBlob(filepath.Dir(in.name), e.Blob.SHA256, e.Blob.Bytes); err == nil {
			e.Raw, e.Blob = raw, envelope.Blob{}
		}
	}
	admitted, err := in.admission().Admit(&e)
	if err != nil {
		return err
	}
	if !admitted {
		in.Counts.Skipped++
		return nil
	}
	if in.Admitted != nil {
		in.Admitted(&e)
	}
	in.queue(&e, provenance{place: in.place()})
	return nil
}

func (in *input) addFiring(ctx context.Context, f hookledger.Firing) error {
	payload, err := normalize.Decode(f.Payload)
	if err != nil {
		return err
	}
	if f.Agent == "" {
		f.Agent = in.detect(f.Event, payload)
	}
	options := in.Options
	options.Ledger, options.Review = in, in.reviewFiring
	if options.Adapters.Resolve(f.Agent, f.Event, payload, nil) == nil {
		options.Ledger = nil // Process says which agents there are
	}
	result, err := hookledger.Process(ctx, f, options)
	if err == nil && result.Status == hookledger.Skipped {
		in.Counts.Skipped++
	}
	return cmp.Or(err, in.admission().Gate().Err())
}

// detect takes a payload that no host recognizes to come from the host before
// it, unless only another one knows the event.
func (in *input) detect(event string, payload normalize.Value) string {
	found := in.Options.Adapters.Resolve(adapters.Auto, event, payload, nil)
	knows := func(a *adapters.Adapter) bool { return a.Translate(event, payload, nil).Kind != taxonomy.Unknown }
	if found.Recognize != nil && found.Recognize(payload) {
		in.host = found
	} else if in.host != nil && (knows(in.host) || !knows(found)) {
		found = in.host
	}
	return found.Name
}

// Record implements hookledger.Ledger.
func (in *input) Record(_ context.Context, e *envelope.HookEventEnvelope, repeatable bool) (sinks.Outcome, error) {
	session := sessionName{e.Agent, e.SessionID}
	if in.repeats[session] == nil {
		in.repeats[session] = new(envelope.Repeats)
	}
	var isNew bool
	e.IdempotencyKey, isNew = in.repeats[session].Next(e.Kind, e.IdempotencyKey, repeatable)
	if !isNew {
		in.Counts.Duplicates++
		return sinks.Duplicate, nil
	}
	if in.passage.KeepsOut(e) {
		in.queue(e, provenance{purpose: placeholding})
		in.Counts.Duplicates++
		return sinks.Duplicate, nil
	}
	in.queue(e, provenance{in.place(), firing})
	return sinks.Stored, nil
}
