package hookledger

import (
	"cmp"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
	"github.com/hookledger/hookledger/veto"
)

// Wrap returns the envelope for an occurrence in a place: redacted, and with
// the key of a first occurrence, but with no origin or seq. It returns nil for
// one that o.Review excludes. It is the step of Process that other ways into
// the ledger share.
func (o *Options) Wrap(c *adapters.Occurrence, place normalize.Place) *envelope.HookEventEnvelope {
	return o.WrapWithKey(c, place, nil)
}

// WrapWithKey is Wrap for an occurrence that its content does not identify. The function
// key, unless it is nil, is given the redacted envelope and returns its key.
func (o *Options) WrapWithKey(
	c *adapters.Occurrence, place normalize.Place, key func(*envelope.HookEventEnvelope) string,
) *envelope.HookEventEnvelope {
	now := o.now().UTC().Truncate(time.Millisecond)
	e := &envelope.HookEventEnvelope{
		SchemaVersion: envelope.SchemaVersion, ID: envelope.NewID(now),
		Kind: c.Kind, Agent: c.Agent, NativeEvent: c.Native,
		SessionID: cmp.Or(c.SessionID, envelope.UnknownSession), TurnID: c.TurnID,
		SubagentID: c.SubagentID, ParentSessionID: c.ParentSessionID,
		OccurredAt: now, CapturedAt: now,
		User: o.User, Machine: o.Machine,
		Project: cmp.Or(c.Project, place.Project), Cwd: c.Cwd,
		Git:     envelope.Git{Branch: place.Branch, Worktree: place.Worktree},
		Routing: c.Routing, Data: c.Data, Raw: rawjson.Bytes(c.Raw.JSON()),
	}
	if !c.Time.IsZero() {
		e.OccurredAt = c.Time.UTC().Truncate(time.Millisecond)
	}
	if c.SenderIsLogin && e.Routing.Sender != "" && e.Routing.Sender == o.User {
		e.Routing.Owner = true
	}
	stripRecalled(e)
	capture := CaptureFull
	if o.Review != nil {
		capture = o.Review(e, place)
		if capture == CaptureOff {
			return nil
		}
	}

	if key != nil {
		dropRepeatedInput(&e.Data.Tool) // which spares its redaction
	}
	o.Redactor.BuiltIn().Envelope(e)
	// A key of content comes between the two redactions, so that it is made of no known
	// secret, and yet does not depend on anyone's config.
	if key == nil {
		e.IdempotencyKey = contentKey(c, e)
		dropRepeatedInput(&e.Data.Tool)
	}
	o.traits(e.Agent).CorrectOutcome(&e.Data.Tool)
	if o.Redactor.HasPatterns() {
		o.Redactor.Envelope(e)
	}
	if key != nil {
		e.IdempotencyKey = key(e)
	}

	// Text typed into a terminal may continue a line that marked it as secret.
	quotesTypedText := e.Data.Veto.Reason != "" && c.Data.Tool.Command != o.traits(e.Agent).ShellText(&c.Data.Tool)
	if e.Data.Tool.Command != c.Data.Tool.Command || quotesTypedText {
		e.Data.Veto.Reason = o.Redactor.Text(withoutQuote(c.Data.Veto))
	}

	var traceparent string
	if o.Getenv != nil {
		traceparent = o.Getenv("TRACEPARENT")
	}
	e.Trace = envelope.NewTrace(e, traceparent)
	if capture == CaptureMetadata {
		*e = e.MetadataOnly()
	}
	return e
}

func contentKey(c *adapters.Occurrence, e *envelope.HookEventEnvelope) string {
	identity := envelope.Identity{EventID: c.EventID, HostTime: c.Time}
	if c.Kind == taxonomy.Unknown {
		identity.Payload = normalize.Redactor{}.JSON(c.Content)
	}
	return identity.Key(e)
}

// dropRepeatedInput removes a call's arguments where its other fields give them.
func dropRepeatedInput(t *envelope.Tool) {
	if t.Command != "" || t.Patch != "" || len(t.Edits) > 0 {
		t.Input = nil
	}
}

// withoutQuote returns a veto's reason without the piece of the command that it
// quotes, which may lack what marked a part of it as secret.
func withoutQuote(v envelope.Veto) string {
	if v.Rule == veto.Unreadable || v.Rule == veto.NotKept {
		return v.Reason // it quotes nothing
	}
	start, end := strings.IndexByte(v.Reason, '`'), strings.LastIndex(v.Reason, "` (hookledger rule "+v.Rule+")")
	if end < 0 {
		return ""
	}
	return v.Reason[:start] + "the command" + v.Reason[end+1:]
}

// traits prefers o.Adapters, so that the hook builds no second registry.
func (o *Options) traits(agent string) *adapters.Traits {
	if o.Adapters == nil {
		return builtin.TraitsOf(agent)
	}
	return o.Adapters.Traits(agent)
}
