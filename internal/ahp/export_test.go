package ahp

import (
	"cmp"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/ahp/ahptest"
	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/internal/export"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/property"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

func eachSession(h *ahptest.Home, f sessions.Filter, visit func(export.Source)) {
	h.Must(h.Read(h.T.Context(), func(tx *sql.Tx) error {
		list, err := sessions.List(h.T.Context(), tx, f, sessions.Page{})
		for i := range list {
			visit(export.Source{Tx: tx, Ledger: h.Ledger, Session: &list[i]})
		}
		return err
	}))
}

// exported returns the export of the sessions whose ids start with a prefix.
func exported(h *ahptest.Home, prefix string) string {
	var out strings.Builder
	eachSession(h, sessions.Filter{ID: prefix, TopLevel: true}, func(src export.Source) { h.Must(Export(h.T.Context(), &out, src)) })
	return out.String()
}

func TestAnExportNamesItsDefaultChat(t *testing.T) {
	t.Parallel()
	h := ahptest.NewHome(t, t.TempDir())
	h.Record("claude", "s/1", prompt("hi"), reply("hello"))
	var listed string
	var session protocol.SessionState
	var turnChannels []string
	for line := range strings.Lines(exported(h, "")) {
		var n protocol.Notification[struct {
			protocol.Envelope[protocol.Action]
			Summary *protocol.SessionSummary
		}]
		h.Must(json.Unmarshal([]byte(line), &n))
		switch p := n.Params; {
		case p.Summary != nil:
			listed = p.Summary.DefaultChat
		case p.Action.Type == protocol.ChatTurnStarted:
			turnChannels = append(turnChannels, p.Channel)
		default:
			session.Apply(&p.Action)
		}
	}
	const chat = "ahp-chat:/s%2F1"
	equal(t, append(turnChannels, listed, session.DefaultChat, session.Chats[0].Resource), []string{chat, chat, chat, chat})
}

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
func reported(h *ahptest.Home, prefix string) map[string][]toldTurn {
	all := map[string][]toldTurn{}
	eachSession(h, sessions.Filter{ID: prefix}, func(src export.Source) {
		ctx, s := h.T.Context(), src.Session
		turns, err := sessions.Turns(ctx, src.Tx, s, sessions.Page{})
		h.Must(err)
		steps, err := sessions.Timeline(ctx, src.Tx, s, sessions.Page{})
		h.Must(err)
		tools := toolsOf(h, s)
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
				call.Why = textx.WithoutColours(after.Output + "|" + after.Error)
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

func toolsOf(h *ahptest.Home, s *sessions.Session) map[string]envelope.Tool {
	tools := map[string]envelope.Tool{}
	h.Must(h.Ledger.Events(h.T.Context(), jsonl.Query{Agent: s.Agent, Session: s.ID}, func(e *envelope.HookEventEnvelope) error {
		tools[e.IdempotencyKey] = e.Data.Tool
		return nil
	}))
	return tools
}

func show(values ...any) string {
	text, _ := json.Marshal(values)
	return string(text)
}

// roundTrip exports sessions, imports them into another home, and returns the number of calls.
func roundTrip(h *ahptest.Home, prefix string, again *ahptest.Home) (calls int) {
	text, path := exported(h, prefix), h.Path(rand.Text()+".jsonl")
	h.Must(os.WriteFile(path, []byte(text), 0o600))
	followsProtocol(h, text)
	again.Import("", path)
	want := reported(h, prefix)
	if diff := gocmp.Diff(want, reported(again, prefix)); diff != "" {
		h.T.Fatal("-exported +imported:\n", diff, text)
	}
	for _, turns := range want {
		for _, turn := range turns {
			calls += len(turn.Calls)
		}
	}
	return calls
}

// followsProtocol checks the order of actions as a client's reducer needs it.
func followsProtocol(h *ahptest.Home, text string) {
	if textx.Printable(text) != text {
		h.T.Fatal("a terminal would act on the export")
	}
	states := map[string]string{}
	for line := range strings.Lines(text) {
		var n protocol.Notification[protocol.Envelope[protocol.Action]]
		h.Must(json.Unmarshal([]byte(line), &n))
		if n.Params.Action.TurnID == "" {
			continue
		}
		a, chat := n.Params.Action, n.Params.Channel
		move := func(what, from, to string) {
			if states[chat+what] != from {
				h.T.Fatal("in the state ", strconv.Quote(states[chat+what]), " comes ", line)
			}
			states[chat+what] = to
		}
		if a.Type == "chat/turnStarted" {
			move("", "", a.TurnID)
			move(" turn "+a.TurnID, "", "used")
		}
		move("", a.TurnID, a.TurnID)
		switch strings.TrimPrefix(string(a.Type), "chat/") {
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
		for _, agent := range append([]string{"ahp"}, testenv.Hosts...) {
			paths, _ := filepath.Glob(testenv.CapturePath(agent, pattern))
			if len(paths) == 0 {
				continue
			}
			t.Run(agent+"/"+pattern, func(t *testing.T) {
				h := ahptest.NewHome(t, t.TempDir())
				h.Import(agent, paths...)
				if roundTrip(h, "", ahptest.NewHome(t, t.TempDir())) == 0 {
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
	h, again, n := ahptest.NewHome(t, t.TempDir()), ahptest.NewHome(t, t.TempDir()), 0
	property.Check(t, func(t *rapid.T) {
		h.T, again.T, n = t, t, n+1
		id := strconv.Itoa(n) + rapid.SampledFrom([]string{"-s", "/b c%41", ":/y"}).Draw(t, "id")
		h.Record("generic", id, rapid.SliceOfN(rapid.Custom(occurrence), 5, 60).Draw(t, "events")...)
		roundTrip(h, id, again)
	})
}
