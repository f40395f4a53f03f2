package hookledger

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/taxonomy"
	"github.com/hookledger/hookledger/veto"
)

// ErrUnknownAgent says that a firing named an agent with no adapter. The firing
// is still handled, by the adapter that its payload suggests.
var ErrUnknownAgent = errors.New("unknown agent")

// Process handles one firing: it translates the payload, answers the host, and
// records the event. A payload that cannot be read is recorded as an error event,
// and as much of a command as it shows is still judged. A shell call whose
// payload is too large, or did not arrive in time, is denied.
//
// The Result holds even with an error, which lists whatever went wrong on the
// way and never quotes the payload.
func Process(ctx context.Context, f Firing, o Options) (Result, error) {
	if o.Adapters == nil {
		o.Adapters = builtin.Adapters()
	}
	result := Result{Status: Skipped}
	payload, decodeErr := normalize.Decode(f.Payload)
	if decodeErr != nil && f.Reply != nil {
		payload = normalize.Outline(f.Payload) // the host may run a command in it all the same
	}
	adapter, err := o.adapter(f, payload)
	if adapter == nil {
		return result, err
	}
	occurrence := adapter.Translate(f.Event, payload, o.Getenv)
	call := &occurrence
	if decodeErr != nil {
		call = new(occurrence)
		occurrence = badInput(adapter, f, decodeErr, o.Getenv)
		err = errors.Join(err, decodeErr)
	}
	missing := missingPart(f, decodeErr)
	f.Payload = nil // so that a large one can be collected
	canDeny := f.Reply != nil && adapter.Deny != nil && call.Kind == taxonomy.ToolBefore
	var files []veto.Use
	if canDeny {
		files = adapter.FileUses(&call.Data.Tool)
	}
	judged := canDeny && (len(files) > 0 || o.mayRunCommand(call, missing))
	recorded := !occurrence.Skip && o.Ledger != nil
	if !judged && !recorded {
		return result, err
	}
	if occurrence.Cwd == "" && o.Dir != nil && !adapter.RunsElsewhere {
		occurrence.Cwd, _ = o.Dir() // the folder may be gone, and then there is no project
	}
	place := normalize.Locate(o.Files, occurrence.Cwd)

	if judged {
		call.Cwd = cmp.Or(call.Cwd, occurrence.Cwd)
		occurrence.Data.Veto = o.judge(adapter, call, files, place, missing)
		if occurrence.Data.Veto.Decision == envelope.Deny {
			result.Status = Vetoed
			if _, writeErr := f.Reply.Write(adapter.Deny(call, occurrence.Data.Veto.Reason)); writeErr != nil {
				err = errors.Join(err, fmt.Errorf("answer the host: %w", writeErr))
			}
		}
	}
	if recorded {
		result.Envelope = o.Wrap(&occurrence, place)
	}
	if result.Envelope == nil {
		return result, err
	}
	status, recordErr := o.record(ctx, f.Reply, adapter, &occurrence, result.Envelope)
	if result.Status != Vetoed {
		result.Status = status
	}
	return result, errors.Join(err, recordErr)
}

// record stores an event, and then answers the host with any notes that it recalls.
func (o *Options) record(
	ctx context.Context, reply io.Writer, a *adapters.Adapter, c *adapters.Occurrence, e *envelope.HookEventEnvelope,
) (Status, error) {
	repeatable := !c.Unique && c.Time.IsZero()
	outcome, err := o.Ledger.Record(ctx, e, repeatable)
	if err != nil {
		err = fmt.Errorf("record: %w", err)
	}
	canInject := o.Memory != nil && reply != nil && a.Inject != nil
	if canInject && outcome != "" && e.Kind != taxonomy.ToolBefore {
		err = errors.Join(err, o.inject(ctx, reply, a, c, e))
	}
	switch outcome {
	case sinks.Stored:
		return Recorded, err
	case sinks.Duplicate:
		return Duplicate, err
	default:
		return Skipped, err
	}
}

func (o *Options) adapter(f Firing, payload normalize.Value) (*adapters.Adapter, error) {
	if a := o.Adapters.Resolve(f.Agent, f.Event, payload, o.Getenv); a != nil {
		return a, nil
	}
	err := fmt.Errorf("%w %q; use one of %s", ErrUnknownAgent, textx.Head(f.Agent, 40), strings.Join(o.Adapters.Names(), ", "))
	return o.Adapters.Resolve(adapters.Auto, f.Event, payload, o.Getenv), err
}

// badInput is the occurrence for a payload that cannot be read.
func badInput(a *adapters.Adapter, f Firing, decodeErr error, getenv func(string) string) adapters.Occurrence {
	// The environment may still name the session.
	o := a.Translate("", normalize.Value{}, getenv)
	o.Native, o.Kind, o.Skip, o.Raw = f.Event, taxonomy.Error, false, normalize.Value{}
	o.Cwd = cmp.Or(namedCwd(f.Payload), o.Cwd)
	o.Data = envelope.Data{Error: envelope.Error{Type: "invalid_input", Message: decodeErr.Error()}}
	if !errors.Is(decodeErr, normalize.ErrTooLarge) && !errors.Is(decodeErr, normalize.ErrTooDeep) {
		o.Data.Error.Input = readable(f.Payload)
		return o
	}
	// Keep the start. Redact more than is kept, so that no secret is cut in two.
	const kept = 2 << 10
	start := readable(f.Payload[:min(len(f.Payload), 32*kept)])
	o.Data.Error.Input = textx.Head(normalize.Redactor{}.Text(start), kept)
	return o
}

// namedCwd finds the folder near the start of an unreadable payload, so that the
// config's exclusions still apply to it.
func namedCwd(payload []byte) string {
	start := normalize.UTF8(payload[:min(len(payload), 64<<10)])
	_, rest, _ := bytes.Cut(start, []byte(`"cwd"`))
	var cwd string
	value := bytes.NewReader(bytes.TrimLeft(rest, ": \t\r\n"))
	_ = json.NewDecoder(value).Decode(&cwd) // it stays empty unless a string follows
	return cwd
}

// readable returns a payload as text in which redaction can see the secrets.
func readable(payload []byte) string {
	return rawjson.Respell(strings.ToValidUTF8(rawjson.View(normalize.UTF8(payload)), "\ufffd"))
}

func (o *Options) now() time.Time {
	if o.Now == nil {
		return time.Now()
	}
	return o.Now()
}
