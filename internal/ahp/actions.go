package ahp

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/internal/export"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/taxonomy"
)

// This file words a recorded turn as actions, for the export and the host alike.
// The caller gives them their TurnID.

// An entry is a step. Tool is set for a call: its arguments and its result in one.
type entry struct {
	*sessions.Step
	Tool *envelope.Tool
}

// usedIDs are the hashes of ids that have been given out.
type usedIDs map[uint64]bool

// unique returns the agent's id if it will do. Some agents give none, or one twice.
func (used usedIDs) unique(kind, id string, number int) string {
	if id == "" {
		id = kind + "-" + strconv.Itoa(number)
	}
	for used[xxhash.Sum64String(kind+id)] {
		id += "-" + strconv.Itoa(number)
	}
	used[xxhash.Sum64String(kind+id)] = true
	return id
}

// startAction starts a turn. Its first step, if it has any, shows whether the
// agent was found at work, with no prompt.
func startAction(t *sessions.Turn, first *sessions.Step) protocol.Action {
	message := protocol.Message{Text: t.Prompt}
	message.Origin.Kind, message.Model.ID = protocol.FromUser, t.Model
	foundAtWork := first != nil && first.Subagent == "" && first.Call != nil
	if foundAtWork && t.Prompt == "" {
		message.Origin.Kind = protocol.FromSystem
	}
	return protocol.Action{Type: protocol.ChatTurnStarted, StartedAt: protocol.Stamp(t.StartedAt), Message: &message}
}

// stepActions returns those of a step. callID is for a call.
func stepActions(e entry, callID string) []protocol.Action {
	switch e.Kind {
	case sessions.ToolCall:
		actions := []protocol.Action{callStartAction(e, callID), readyAction(e, callID)}
		if e.Answered() {
			actions = append(actions, resultAction(e, callID))
		}
		return actions
	case taxonomy.MessageAssistant, taxonomy.TurnEnd:
		return replyActions(e)
	case taxonomy.SubagentStart:
		return noticeActions(e, "Subagent started", e.Text)
	case taxonomy.SubagentEnd:
		return noticeActions(e, "Subagent ended", e.Text)
	case taxonomy.CompactAfter:
		return noticeActions(e, "The conversation was compacted", e.Text)
	case taxonomy.Error:
		return noticeActions(e, "Error", e.Error)
	default:
		return nil
	}
}

// isShown reports whether a step has any action.
func isShown(step *sessions.Step) bool {
	return step.Call != nil || len(stepActions(entry{Step: step}, "")) > 0
}

// answerActions returns those of a call that was last shown running.
func answerActions(e entry, callID string) []protocol.Action {
	if e.Tool.Outcome == envelope.Denied { // only a call that waits for permission can be denied
		return []protocol.Action{readyAction(e, callID), resultAction(e, callID)}
	}
	return []protocol.Action{resultAction(e, callID)}
}

func replyActions(e entry) []protocol.Action {
	if e.Text == "" {
		return nil
	}
	if e.Subagent != "" {
		return noticeActions(e, "Subagent", e.Text)
	}
	id := "part-" + strconv.Itoa(e.Number)
	return []protocol.Action{
		{Type: protocol.ChatResponsePart, Part: &protocol.Part{Kind: protocol.PartMarkdown, ID: id, Content: protocol.Plain("")}},
		{Type: protocol.ChatDelta, PartID: id, Content: &protocol.Content{Text: e.Text}, Meta: extraOf(e).Meta()},
	}
}

func noticeActions(e entry, what, text string) []protocol.Action {
	part := &protocol.Part{Kind: protocol.PartNotification, Content: protocol.Plain(textx.Join(": ", what, text))}
	return []protocol.Action{{Type: protocol.ChatResponsePart, Part: part, Meta: extraOf(e).Meta()}}
}

func displayName(t *envelope.Tool) string { return cmp.Or(t.Name, "tool") }

// headline is all that a client shows of a call until that is unfolded.
func headline(verb string, t *envelope.Tool) *protocol.Text {
	return protocol.Plain(verb + " " + callSubject(displayName(t), t))
}

// callSubject names a call with its command or its files, as in "bash: ls".
func callSubject(name string, t *envelope.Tool) string {
	const width = 100
	target := cmp.Or(t.Command, strings.Join(t.Paths, " "))
	return textx.Join(": ", name, textx.OneLine(target, width))
}

func callStartAction(e entry, callID string) protocol.Action {
	return protocol.Action{
		Type: protocol.ChatToolCallStart, ToolCallID: callID,
		ToolName: &e.Tool.Name, DisplayName: displayName(e.Tool), Meta: extraOf(e).Meta(),
	}
}

func readyAction(e entry, callID string) protocol.Action {
	extra := extraOf(e)
	extra.Class = e.Tool.Class
	ready := protocol.Action{
		Type: protocol.ChatToolCallReady, ToolCallID: callID,
		InvocationMessage: headline("Running", e.Tool), ToolInput: toolInput(e.Tool), Meta: extra.Meta(),
	}
	if e.Tool.Outcome != envelope.Denied {
		ready.Confirmed = protocol.NotNeeded
	}
	return ready
}

func resultAction(e entry, callID string) protocol.Action {
	t := e.Tool
	meta := protocol.Extra{
		At: protocol.Stamp(e.At.Add(time.Duration(t.DurationMS) * time.Millisecond)), Subagent: e.Subagent,
		Outcome: t.Outcome, ExitCode: t.ExitCode, DurationMS: t.DurationMS, Rule: e.Call.Veto.Rule,
	}.Meta()
	if t.Outcome == envelope.Denied {
		denial := protocol.Action{Type: protocol.ChatToolCallConfirmed, ToolCallID: callID, Meta: meta}
		denial.Approved, denial.Reason = new(false), protocol.Denied
		if reason := export.Refusal(e.Call, e.Tool); reason != "" {
			denial.ReasonMessage = protocol.Plain(reason)
		}
		return denial
	}
	succeeded := t.Outcome == envelope.OK || t.Outcome == ""
	result := &protocol.ToolResult{
		Success: &succeeded, PastTenseMessage: headline("Ran", t), Content: protocol.TextBlocks(t.Output),
	}
	if !succeeded {
		result.Error = &protocol.ErrorInfo{Message: cmp.Or(t.Error, string(t.Outcome))}
	}
	return protocol.Action{Type: protocol.ChatToolCallComplete, ToolCallID: callID, Result: result, Meta: meta}
}

// failureIn returns what a step says of why its turn may have failed.
func failureIn(step *sessions.Step) string {
	if step.Subagent == "" && step.Call == nil {
		return step.Error
	}
	return ""
}

// usageActions returns the report of a turn's tokens, if it has any.
func usageActions(t *sessions.Turn) []protocol.Action {
	if t.Tokens() == 0 {
		return nil
	}
	return []protocol.Action{{
		Type:  protocol.ChatUsage,
		Usage: &protocol.Usage{InputTokens: t.InputTokens, OutputTokens: t.OutputTokens, CacheReadTokens: t.CacheReadTokens, Model: t.Model},
		Meta:  protocol.Extra{CacheWriteTokens: t.CacheWriteTokens, CostUSD: &t.CostUSD, UnpricedTokens: &t.UnpricedTokens}.Meta(),
	}}
}

// endAction ends a turn. One that has no end of its own is cancelled.
func endAction(t *sessions.Turn, failure string) protocol.Action {
	end := protocol.Action{Type: protocol.ChatTurnComplete, Duration: new(int64(0))}
	unfinished := t.EndedAt.IsZero()
	if !unfinished {
		*end.Duration = t.EndedAt.Sub(t.StartedAt).Milliseconds()
	}
	switch {
	case t.Outcome == envelope.Failed:
		end.Type, end.Part = protocol.ChatError, protocol.ErrorPart("error", failure)
	case unfinished || t.Outcome == envelope.Cancelled || t.Outcome == envelope.Denied:
		end.Type, end.Meta = protocol.ChatTurnCancelled, protocol.Extra{Unfinished: unfinished}.Meta()
	}
	return end
}

func extraOf(e entry) protocol.Extra {
	return protocol.Extra{At: protocol.Stamp(e.At), Subagent: e.Subagent}
}

// toolInput returns a call's arguments. Where the ledger has them in its own
// form, they get the names that most hosts use.
func toolInput(t *envelope.Tool) string {
	if len(t.Input) > 0 {
		var text string
		if json.Unmarshal(t.Input, &text) == nil {
			return text
		}
		return string(t.Input)
	}
	type replacement struct {
		Old string `json:"old_string"`
		New string `json:"new_string"`
	}
	input := struct {
		Command string        `json:"command,omitempty"`
		Dir     string        `json:"cwd,omitempty"`
		Path    string        `json:"path,omitempty"`
		Content string        `json:"content,omitempty"`
		Edits   []replacement `json:"edits,omitempty"`
		Patch   string        `json:"patch,omitempty"`
	}{Command: t.Command, Dir: t.Dir, Patch: t.Patch}
	if n := len(t.Paths); n > 0 { // those that a patch names come first
		input.Path = t.Paths[n-1]
	}
	for _, edit := range t.Edits {
		if t.Class == taxonomy.ClassWrite {
			input.Content = edit.New
		} else {
			input.Edits = append(input.Edits, replacement{edit.Old, edit.New})
		}
	}
	text, err := protocol.Encode(input)
	if err != nil || string(text) == "{}" {
		return ""
	}
	return string(text)
}
