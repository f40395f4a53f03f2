package export

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// A toldTurn is what must survive an export and an import.
type toldTurn struct {
	Prompt, Response, Model string
	Outcome                 envelope.Outcome
	Start, End              time.Time
	Counts                  sessions.Counts
	Messages                []string
	Calls                   []toldCall
}

type toldCall struct {
	At                 time.Time
	Subagent, Why      string
	Answered           bool
	Arguments, Outcome string
}

// reported reads the index and the ledger by itself, so that it shares no fault with the export.
func (w *world) reported(prefix string) map[string][]toldTurn {
	all := map[string][]toldTurn{}
	w.each(sessions.Filter{ID: prefix}, func(src Source) {
		ctx, s := w.t.Context(), src.Session
		turns, err := sessions.Turns(ctx, src.Tx, s, sessions.Page{})
		w.must(err)
		steps, err := sessions.Timeline(ctx, src.Tx, s, sessions.Page{})
		w.must(err)
		tools := w.tools(s)
		reported := make([]toldTurn, len(turns))
		for i, t := range turns {
			// The protocol has no word for "the host did not say", and a failure ends a turn.
			if t.EndedAt.IsZero() && t.Outcome == envelope.Failed {
				t.EndedAt = t.StartedAt
			} else if !t.EndedAt.IsZero() {
				t.Outcome = cmp.Or(t.Outcome, envelope.OK)
			}
			reported[i] = toldTurn{Prompt: t.Prompt, Response: t.Response, Outcome: t.Outcome, Start: t.StartedAt, End: t.EndedAt, Counts: t.Counts}
			if t.Tokens() > 0 {
				reported[i].Model = t.Model
			}
		}
		for _, step := range steps {
			if step.Turn == 0 {
				continue
			}
			t := &reported[step.Turn-1]
			if c := step.Call; c != nil {
				before, after := tools[step.Key], tools[c.ResultKey]
				call := toldCall{
					At: step.At, Subagent: step.Subagent, Answered: c.ResultKey != "" || step.Outcome != "",
					Arguments: show(before.Name, before.Class, before.Command, before.Dir, before.Paths, before.Edits, before.Patch, before.Input),
					Outcome:   show(step.Outcome, c.ExitCode, c.DurationMS),
				}
				call.Why = after.Output + "|" + after.Error
				if step.Outcome == envelope.Denied {
					call.Why = cmp.Or(c.Veto.Reason, after.Error, after.Output, "denied")
				}
				t.Calls = append(t.Calls, call)
			} else if step.Subagent == "" && step.Text != "" && (step.Kind == taxonomy.MessageAssistant || step.Kind == taxonomy.TurnEnd) {
				t.Messages = append(t.Messages, step.Text)
			}
		}
		all[s.ID+" of "+s.Parent] = reported
	})
	return all
}

func (w *world) tools(s *sessions.Session) map[string]envelope.Tool {
	tools := map[string]envelope.Tool{}
	w.must(w.im.Ledger.Events(w.t.Context(), jsonl.Query{Agent: s.Agent, Session: s.ID}, func(e *envelope.HookEventEnvelope) error {
		tools[e.IdempotencyKey] = e.Data.Tool
		return nil
	}))
	return tools
}

func show(values ...any) string {
	text, _ := json.Marshal(values)
	return string(text)
}

// roundTrip exports sessions, imports them into another world, and returns the number of calls.
func (w *world) roundTrip(prefix string, again *world) (calls int) {
	path, text := w.exportAHP(prefix)
	w.followsProtocol(text)
	again.load("", path)
	want := w.reported(prefix)
	if diff := gocmp.Diff(want, again.reported(prefix)); diff != "" {
		w.t.Fatal("-exported +imported:\n", diff, text)
	}
	for _, turns := range want {
		for _, turn := range turns {
			calls += len(turn.Calls)
		}
	}
	return calls
}

// followsProtocol checks the order of actions as a client's reducer needs it.
func (w *world) followsProtocol(text string) {
	if textx.Printable(text) != text {
		w.t.Fatal("a terminal would act on the export")
	}
	states := map[string]string{}
	for line := range strings.Lines(text) {
		var n notification
		w.must(json.Unmarshal([]byte(line), &n))
		if n.Params.Action == nil || n.Params.Action.TurnID == "" {
			continue
		}
		a, chat := n.Params.Action, n.Params.Channel
		move := func(what, from, to string) {
			if states[chat+what] != from {
				w.t.Fatal("in the state ", strconv.Quote(states[chat+what]), " comes ", line)
			}
			states[chat+what] = to
		}
		if a.Type == "chat/turnStarted" {
			move("", "", a.TurnID)
			move(" turn "+a.TurnID, "", "used")
		}
		move("", a.TurnID, a.TurnID)
		switch strings.TrimPrefix(a.Type, "chat/") {
		case "turnComplete", "turnCancelled", "error":
			move("", a.TurnID, "")
		case "responsePart":
			if a.Part.Kind == "markdown" {
				move(" part "+a.Part.ID, "", "open")
			}
		case "delta":
			move(" part "+a.PartID, "open", "open")
		case "toolCallStart":
			move(" call "+a.ToolCallID, "", "streaming")
		case "toolCallReady":
			move(" call "+a.ToolCallID, "streaming", cmp.Or(a.Confirmed, "pending"))
		case "toolCallConfirmed":
			move(" call "+a.ToolCallID, "pending", "cancelled")
		case "toolCallComplete":
			move(" call "+a.ToolCallID, "not-needed", "completed")
		}
	}
}

func TestEveryHostsCapturesComeBack(t *testing.T) {
	testenv.Slow(t)
	for _, pattern := range []string{"events.jsonl", "transcript*"} {
		for _, ahpWriter := range []string{"ahp", "claude", "codex", "copilot", "cursor", "gemini", "hermes", "openclaw", "opencode", "pi"} {
			paths, _ := filepath.Glob(testenv.CapturePath(ahpWriter, pattern))
			if len(paths) == 0 {
				continue
			}
			t.Run(ahpWriter+"/"+pattern, func(t *testing.T) {
				w := newWorld(t, t.TempDir())
				w.load(ahpWriter, paths...)
				if w.roundTrip("", newWorld(t, t.TempDir())) == 0 {
					t.Error("no call was compared")
				}
			})
		}
	}
}

func occurrence(t *rapid.T) (o adapters.Occurrence) {
	text := rapid.OneOf(rapid.SampledFrom([]string{"yes", "a\n\nb", `{"a":1}`, "\x1b[2J\u009b\u202e"}), rapid.StringMatching(`\S.{0,8}`)).
		Filter(func(s string) bool { return strings.TrimSpace(s) != "" })
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	o.TurnID, o.SubagentID = pick("", "", "t1", "t2", "turn-2"), pick("", "", "", "helper")
	o.Kind = taxonomy.Kind(pick("prompt.submit", "message.assistant", "turn.end", "turn.usage", "tool.before", "tool.before",
		"tool.after", "tool.after", "error", "session.end", "subagent.start", "subagent.end", "compact.after"))
	switch d := &o.Data; o.Kind {
	case taxonomy.PromptSubmit, taxonomy.SubagentStart:
		d.Prompt = text.Draw(t, "prompt")
	case taxonomy.MessageAssistant, taxonomy.SubagentEnd:
		d.Response = text.Draw(t, "message")
	case taxonomy.TurnEnd:
		d.Response, d.Outcome = pick("", text.Draw(t, "response")), envelope.Outcome(pick("", "ok", "failed", "cancelled"))
	case taxonomy.TurnUsage:
		d.Usage, o.Routing.Model = envelope.Usage{InputTokens: 1, OutputTokens: 2, CacheReadTokens: 3, CacheWriteTokens: 4}, pick("m1", "m2")
	case taxonomy.Error:
		d.Error.Message = text.Draw(t, "error")
	case taxonomy.ToolBefore, taxonomy.ToolAfter:
		argument := text.Draw(t, "argument")
		input, _ := json.Marshal(map[string]string{
			pick("command", "content", "new_string", "patch", "query"): argument, pick("file_path", "cwd", "old_string"): "a",
		})
		v, _ := normalize.Decode(input)
		d.Tool = adapters.Tool(pick("Bash", "Write", "Edit", "apply_patch", "Read", "mcp__x"), pick("", "call_0", "call-3", "c1"), v)
		if o.Kind == taxonomy.ToolBefore && pick("", "", "veto") != "" {
			d.Veto = envelope.Veto{Rule: "r", Decision: envelope.Deny, Reason: "no"}
		} else if o.Kind == taxonomy.ToolAfter {
			d.Tool.Output, d.Tool.Outcome = pick("", argument), envelope.Outcome(pick("", "ok", "failed", "denied", "cancelled"))
			if d.Tool.Outcome != "" && d.Tool.Outcome != envelope.OK {
				d.Tool.Error = text.Draw(t, "error")
			}
			if d.Tool.Outcome == envelope.Failed {
				d.Tool.ExitCode, d.Tool.DurationMS = new(int64(2)), 7
			}
		}
	default:
	}
	return o
}

func TestAnySessionComesBack(t *testing.T) {
	testenv.Slow(t)
	w, again, n := newWorld(t, t.TempDir()), newWorld(t, t.TempDir()), 0
	rapid.Check(t, func(t *rapid.T) {
		w.t, again.t, n = t, t, n+1
		id := strconv.Itoa(n) + rapid.SampledFrom([]string{"-s", "/b c%41", ":/y"}).Draw(t, "id")
		w.record(id, rapid.SliceOfN(rapid.Custom(occurrence), 5, 60).Draw(t, "events")...)
		w.roundTrip(id, again)
	})
}
