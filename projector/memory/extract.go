package memory

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/projector/memory/statement"
	"github.com/hookledger/hookledger/taxonomy"
)

// isRelevant reports whether an event has anything to say to this projector.
func isRelevant(e *envelope.HookEventEnvelope) bool {
	if e.Agent == taxonomy.Product {
		return strings.HasPrefix(string(e.Kind), "memory.") || strings.HasPrefix(string(e.Kind), "dream.")
	}
	return childOf(e) != "" || isOwnTurn(e)
}

func isOwnTurn(e *envelope.HookEventEnvelope) bool {
	switch e.Kind {
	case taxonomy.PromptSubmit, taxonomy.MessageAssistant, taxonomy.TurnEnd:
		return recall.SpeakerOf(e) == recall.OwnerSpeaks
	case taxonomy.ToolAfter:
		return changedFiles(e)
	default:
		return false
	}
}

// changedFiles reports whether a tool's result is that of an edit that was carried out.
func changedFiles(e *envelope.HookEventEnvelope) bool {
	t := e.Data.Tool
	builtin.TraitsOf(e.Agent).CorrectOutcome(&t)
	writes := t.Class == taxonomy.ClassEdit || t.Class == taxonomy.ClassWrite
	wentWell := t.Error == "" && (t.Outcome == "" || t.Outcome == envelope.OK)
	return writes && wentWell && len(t.Paths) > 0
}

// parentOf returns the session that started the one that childOf gives.
func parentOf(e *envelope.HookEventEnvelope) string {
	if e.Kind == taxonomy.SessionStart {
		return e.ParentSessionID
	}
	return e.SessionID
}

// childOf returns the session that an event shows to be a subagent's. On some
// hosts its own prompts do not tell.
func childOf(e *envelope.HookEventEnvelope) string {
	switch {
	case e.Kind == taxonomy.SessionStart && e.ParentSessionID != "":
		return e.SessionID
	case (e.Kind == taxonomy.SubagentStart || e.Kind == taxonomy.SubagentEnd) && e.SubagentID != e.SessionID:
		return e.SubagentID
	}
	return ""
}

// extract returns what is kept of an event. One that does not bear on memory has no kind.
func extract(e *envelope.HookEventEnvelope) (kind taxonomy.Kind, prompt, detail string, records []record) {
	d := &e.Data
	switch {
	case !isRelevant(e):
		return "", "", "", nil
	case e.Kind == taxonomy.MemoryInject:
		detail = strings.Join(d.Memory.IDs, " ")
	case e.Kind == taxonomy.MemorySummary:
		detail = Tidy(d.Memory.Text)
	case e.Agent == taxonomy.Product:
		records, detail = productRecords(e), Tidy(d.Message)
	case childOf(e) != "":
	case e.Kind == taxonomy.ToolAfter:
		detail = textx.Head(strings.Join(d.Tool.Paths, "\n"), maxSourceText)
	default:
		prompt, detail = Clip(d.Prompt, maxTurnText), Clip(d.Response, maxTurnText)
		records = statementRecords(e)
		if len(records) > 0 {
			prompt = Clip(d.Prompt, maxSourceText)
		}
	}
	return e.Kind, prompt, detail, records
}

// statementRecords returns what the rules find in an owner's prompt.
func statementRecords(e *envelope.HookEventEnvelope) (records []record) {
	if e.Data.Prompt == "" || e.Data.Memory.Exempt {
		return nil
	}
	found := statement.Extract(recall.StripNotes(e.Data.Prompt))
	for _, s := range found[:min(len(found), maxStatements)] {
		rec := record{scope: recall.ScopeOf(e.Project, s.Global), typ: Type(s.Type), text: Tidy(s.Text), by: ByRules}
		rec.id = idOf(rec.scope, rec.text)
		records = append(records, rec)
	}
	return records
}

func productRecords(e *envelope.HookEventEnvelope) []record {
	m := &e.Data.Memory
	rec := record{
		scope: recall.ScopeOf(e.Project, m.Global), id: m.ID, other: m.Other, by: cmp.Or(Author(m.By), ByAgent),
		fingerprint: m.Fingerprint, targets: e.Data.Targets, kept: e.Data.Reason == keptReason,
	}
	switch {
	case e.Kind == taxonomy.MemoryAdd:
		rec.text, rec.typ = Tidy(m.Text), Type(m.Type)
		if rec.text == "" {
			return nil
		}
		rec.id = idOf(rec.scope, rec.text)
		if !slices.Contains(Types(), rec.typ) {
			rec.typ = Type(statement.Classify(rec.text))
		}
	case e.Kind == taxonomy.MemoryClear && e.Data.Reason == clearAll:
		rec.scope = ""
	}
	return []record{rec}
}
