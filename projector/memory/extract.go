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

// succeeded reports whether a tool call was carried out without an error.
func succeeded(e *envelope.HookEventEnvelope) bool {
	t := e.Data.Tool
	builtin.TraitsOf(e.Agent).CorrectOutcome(&t)
	return t.Error == "" && (t.Outcome == "" || t.Outcome == envelope.OK)
}

// changedFiles reports whether a tool's result is that of an edit that was carried out.
func changedFiles(e *envelope.HookEventEnvelope) bool {
	t := &e.Data.Tool
	writes := t.Class == taxonomy.ClassEdit || t.Class == taxonomy.ClassWrite
	return writes && len(t.Paths) > 0 && succeeded(e)
}

// ranCommand reports whether a tool's result is that of a shell command that succeeded.
func ranCommand(e *envelope.HookEventEnvelope) bool {
	t := &e.Data.Tool
	exitedWell := t.ExitCode == nil || *t.ExitCode == 0
	return t.Command != "" && exitedWell && succeeded(e)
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

// commandKind stands in the events table for the tool.after of a command that has a note. Its detail is the command.
const commandKind taxonomy.Kind = "command"

// An extraction is what is kept of an event. One that does not bear on memory has no kind.
type extraction struct {
	kind           taxonomy.Kind
	prompt, detail string
	records        []record
}

func extract(e *envelope.HookEventEnvelope, headless bool) extraction {
	if !isRelevant(e) {
		return extraction{}
	}
	x, d := extraction{kind: e.Kind}, &e.Data
	switch {
	case e.Kind == taxonomy.MemoryInject:
		x.detail = strings.Join(d.Memory.IDs, " ")
	case e.Kind == taxonomy.MemorySummary:
		x.detail = Tidy(d.Memory.Text)
	case e.Agent == taxonomy.Product:
		x.records, x.detail = productRecords(e), Tidy(d.Message)
	case childOf(e) != "":
	case e.Kind == taxonomy.ToolAfter:
		x.detail = textx.Head(strings.Join(d.Tool.Paths, "\n"), maxSourceText)
	default:
		x.prompt, x.detail = Clip(d.Prompt, maxTurnText), Clip(d.Response, maxTurnText)
		x.records = promptRecords(e, headless)
		if len(x.records) > 0 {
			x.prompt = Clip(d.Prompt, maxSourceText)
		}
	}
	return x
}

// promptRecords returns what the rules find in an owner's prompt.
func promptRecords(e *envelope.HookEventEnvelope, headless bool) (records []record) {
	if e.Data.Prompt == "" {
		return nil
	}
	prompt := statement.Parse(TypedText(e, headless))
	for _, c := range prompt.Candidates() {
		rec := record{scope: recall.ScopeOf(e.Project, c.Global), typ: Type(c.Type), text: Tidy(c.Text), by: ByRules}
		rec.id, rec.tier, rec.score = idOf(rec.scope, rec.text), c.Tier, c.Score
		records = append(records, rec)
	}
	if prompt.AsksToRemember() {
		records = append(records, record{scope: recall.Scope(e.Project), by: ByRules, tier: confirmation})
	}
	return records
}

func productRecords(e *envelope.HookEventEnvelope) []record {
	m := &e.Data.Memory
	rec := record{
		scope: recall.ScopeOf(e.Project, m.Global), id: m.ID, other: m.Other, by: cmp.Or(Author(m.By), ByAgent),
		fingerprint: m.Fingerprint, targets: e.Data.Targets, reason: e.Data.Reason,
	}
	switch {
	case e.Kind == taxonomy.MemoryAdd:
		rec.text, rec.typ = Tidy(m.Text), Type(m.Type)
		if rec.text == "" {
			return nil
		}
		rec.id = idOf(rec.scope, rec.text)
		rec.tier, rec.score = tierOfAdded(&rec)
		if !slices.Contains(Types(), rec.typ) {
			rec.typ = Type(statement.Classify(rec.text))
			rec.reason = cmp.Or(rec.reason, untypedReason)
		}
	case e.Kind == taxonomy.MemoryAccept && slices.Contains(Types(), Type(m.Type)):
		rec.typ = Type(m.Type)
	case e.Kind == taxonomy.MemoryClear && e.Data.Reason == clearAll:
		rec.scope = ""
	}
	return []record{rec}
}

// The scores of the suggestions that the rules have not scored.
const (
	agentScore  = 70
	lowestScore = 1
)

// tierOfAdded returns the tier and score of a memory.add.
func tierOfAdded(rec *record) (tier statement.Tier, score int) {
	switch {
	case rec.by == ByUser, rec.by == ByModel, rec.by == ByRules && rec.reason == keptInForce:
		return statement.InForce, 0
	case rec.by != ByRules:
		return statement.Suggested, agentScore
	}
	// Earlier rules found it in a turn that has since been erased. Today's judge what is left.
	found := statement.Read(rec.text)
	switch {
	case len(found) == 0:
		return statement.Suggested, lowestScore
	case found[0].Tier == statement.InForce:
		return statement.InForce, 0
	}
	return statement.Suggested, found[0].Score
}
