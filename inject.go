package hookledger

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/taxonomy"
)

// inject answers a recorded event with recalled notes and any notice for the user, and records which notes.
func (o *Options) inject(
	ctx context.Context, reply io.Writer, a *adapters.Adapter, c *adapters.Occurrence, e *envelope.HookEventEnvelope,
) error {
	prompt := c.Data.Prompt
	if o.Memory.Embedder != nil { // which may send it anywhere
		prompt = o.Redactor.Text(prompt)
	}
	var notice string
	var noticeErr error
	if slices.Contains(a.Intake.NoticeAt, c.Native) {
		notice, noticeErr = o.Memory.TakeNotice(ctx, e)
	}
	send := func(text adapters.Injection) error {
		text.Notice, notice = notice, ""
		_, err := reply.Write(a.Inject(c, text))
		return err
	}
	tool := c.Data.Tool
	o.traits(e.Agent).CorrectOutcome(&tool)
	ids, injectErr := o.Memory.Inject(ctx, recall.Request{Event: e, Prompt: prompt, Tool: &tool, Intake: a.Intake}, send)
	injectErr = errors.Join(injectErr, noticeErr)
	if notice != "" { // there were no notes for it to go with
		injectErr = errors.Join(injectErr, send(adapters.Injection{}))
	}
	if len(ids) == 0 {
		return injectErr
	}
	// The record names the host's session and turn. Its agent is hookledger, so it stays out of that session's counts.
	own := Options{Adapters: o.Adapters, Now: o.Now, User: o.User, Machine: o.Machine}
	record := own.Wrap(&adapters.Occurrence{
		Agent: taxonomy.Product, Kind: taxonomy.MemoryInject, SessionID: e.SessionID, TurnID: e.TurnID, Project: e.Project,
		EventID: e.IdempotencyKey + strings.Join(ids, ""),
		Data:    envelope.Data{Memory: envelope.Memory{IDs: ids}, Targets: []string{e.IdempotencyKey}},
	}, normalize.Place{})
	if _, err := o.Ledger.Record(ctx, record, false); err != nil {
		return errors.Join(injectErr, fmt.Errorf("record what was recalled: %w", err))
	}
	return injectErr
}

// stripRecalled removes the notes that a host echoes in a prompt or a result. They are not
// the user's words, and a copy here would outlive a purge of their source.
func stripRecalled(e *envelope.HookEventEnvelope) {
	switch d := &e.Data; {
	case e.Kind == taxonomy.PromptSubmit, e.Kind == taxonomy.TurnEnd, e.Kind == taxonomy.SessionStart:
		d.Prompt, d.Typed = recall.StripNotes(d.Prompt), recall.StripNotes(d.Typed)
	case recall.HasLessons(d.Tool.Output), recall.HasLessons(d.Tool.Error):
		d.Tool.Output, d.Tool.Error = recall.StripNotes(d.Tool.Output), recall.StripNotes(d.Tool.Error)
	default:
		return
	}
	if len(e.Raw) > 0 {
		strip := func(s rawjson.Scalar) string { return recall.StripNotes(s.Text) }
		e.Raw = rawjson.Bytes(rawjson.Rewrite(rawjson.View(e.Raw), strip))
	}
}
