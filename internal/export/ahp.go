package export

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/taxonomy"
)

// AHP writes the session as the notifications that an Agent Host Protocol host
// would have sent, one JSON-RPC message to a line. A subagent with a session of
// its own follows as another session.
func AHP(ctx context.Context, w io.Writer, src Source) error {
	transcripts, err := src.transcripts(ctx)
	if err != nil {
		return err
	}
	h := &ahpWriter{out: bufio.NewWriterSize(w, 64<<10)}
	for _, tr := range transcripts {
		h.announce(tr.Session)
		if err := tr.walk(ctx, h, true); err != nil {
			return err
		}
	}
	return cmp.Or(h.err, h.out.Flush())
}

// An ahpWriter writes a session as a host's notifications. After a failure it writes nothing more.
type ahpWriter struct {
	out *bufio.Writer
	err error
	seq int64

	session *sessions.Session
	chat    string
	used    map[uint64]bool // the ids in the chat

	turn    *sessions.Turn
	turnID  string // empty until the turn has been started
	failure string // the turn's latest
}

func (h *ahpWriter) send(method string, p params) {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	h.err = cmp.Or(h.err, encoder.Encode(notification{"2.0", method, p}))
	if h.err == nil {
		_, h.err = h.out.WriteString(escapeControls(line.String()))
	}
}

// escapeControls escapes what JSON allows in a string, and a terminal would act on.
func escapeControls(line string) string {
	if textx.Printable(line) == line {
		return line
	}
	var b strings.Builder
	for _, r := range line {
		if s := string(r); textx.Printable(s) == s {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, `\u%04x`, r)
		}
	}
	return b.String()
}

func (h *ahpWriter) actOn(channel string, a action) {
	h.seq++
	h.send("action", params{Channel: channel, Action: &a, ServerSeq: h.seq})
}

func (h *ahpWriter) act(a action) {
	a.Type, a.TurnID = "chat/"+a.Type, h.turnID
	h.actOn(h.chat, a)
}

func (h *ahpWriter) announce(s *sessions.Session) {
	id := url.PathEscape(s.ID)
	h.session, h.turn = s, nil
	h.chat = "ahp-chat:/" + id
	h.used = map[uint64]bool{}
	chat := summary{Resource: h.chat, Title: s.Title, Status: statusIdle, ModifiedAt: stamp(s.ActiveAt)}
	own := chat
	own.Resource = "ahp-session:/" + id
	own.Provider = s.Agent
	own.CreatedAt = stamp(s.StartedAt)
	own.Meta.Extra.Parent = s.Parent
	if s.Cwd != "" {
		own.WorkingDirectories = []string{fileURI(s.Cwd)}
	}
	h.send("root/sessionAdded", params{Channel: "ahp-root://", Summary: &own})
	h.actOn(own.Resource, action{Type: "session/ready"})
	h.actOn(own.Resource, action{Type: "session/chatAdded", Summary: &chat})
}

// unique returns the host's id if it will do. Some hosts give none, or one twice.
func (h *ahpWriter) unique(kind, id string, number int) string {
	if id == "" {
		id = kind + "-" + strconv.Itoa(number)
	}
	for h.used[xxhash.Sum64String(kind+id)] {
		id += "-" + strconv.Itoa(number)
	}
	h.used[xxhash.Sum64String(kind+id)] = true
	return id
}

func (h *ahpWriter) begin(t *sessions.Turn) error {
	h.turn, h.turnID, h.failure = t, "", ""
	return h.err
}

// start starts the turn, once its first step has shown whether the agent was
// found at work, with no prompt.
func (h *ahpWriter) start(atWork bool) {
	if h.turnID != "" {
		return
	}
	t := h.turn
	m := message{Text: t.Prompt}
	m.Origin.Kind, m.Model.ID = "user", t.Model
	if atWork && t.Prompt == "" {
		m.Origin.Kind = "systemNotification"
	}
	h.turnID = h.unique("turn", t.ID, t.Number)
	h.act(action{Type: "turnStarted", StartedAt: stamp(t.StartedAt), Message: &m})
}

func (h *ahpWriter) step(e *entry) error {
	if e.Turn == 0 { // the protocol has no place for it
		return nil
	}
	own := e.Subagent == ""
	h.start(own && e.Call != nil)
	switch e.Kind {
	case sessions.ToolCall:
		h.call(e)
	case taxonomy.MessageAssistant, taxonomy.TurnEnd:
		if own {
			h.writeReply(e)
		} else if e.Text != "" {
			h.notify(e, "Subagent", e.Text)
		}
	case taxonomy.SubagentStart:
		h.notify(e, "Subagent started", e.Text)
	case taxonomy.SubagentEnd:
		h.notify(e, "Subagent ended", e.Text)
	case taxonomy.CompactAfter:
		h.notify(e, "The conversation was compacted", e.Text)
	case taxonomy.Error:
		h.notify(e, "Error", e.Error)
	default:
	}
	if own && e.Call == nil {
		h.failure = cmp.Or(e.Error, h.failure)
	}
	return h.err
}

func (h *ahpWriter) writeReply(e *entry) {
	if e.Text != "" {
		id := "part-" + strconv.Itoa(e.Number)
		h.act(action{Type: "responsePart", Part: &part{Kind: "markdown", ID: id, Content: new("")}})
		h.act(action{Type: "delta", PartID: id, Content: e.Text, Meta: metaOf(e)})
	}
}

func (h *ahpWriter) notify(e *entry, what, text string) {
	if text != "" {
		what += ": " + text
	}
	h.act(action{Type: "responsePart", Part: &part{Kind: "systemNotification", Content: &what}, Meta: metaOf(e)})
}

func (h *ahpWriter) call(e *entry) {
	t := e.Tool
	id := h.unique("call", e.Call.ID, e.Number)
	name := cmp.Or(t.Name, "tool")
	h.act(action{Type: "toolCallStart", ToolCallID: id, ToolName: &t.Name, DisplayName: name, Meta: metaOf(e)})
	ready := action{Type: "toolCallReady", ToolCallID: id, InvocationMessage: "Running " + name, ToolInput: toolInput(t), Meta: metaOf(e)}
	ready.Meta.Extra.Class = t.Class
	if t.Outcome != envelope.Denied {
		ready.Confirmed = "not-needed"
	}
	h.act(ready)
	if !e.answered() {
		return
	}
	end := action{Type: "toolCallComplete", ToolCallID: id, Meta: meta{extra{
		At: stamp(e.At.Add(time.Duration(t.DurationMS) * time.Millisecond)), Subagent: e.Subagent,
		Outcome: t.Outcome, ExitCode: t.ExitCode, DurationMS: t.DurationMS, Rule: e.Call.Veto.Rule,
	}}}
	if t.Outcome == envelope.Denied {
		end.Type, end.Approved = "toolCallConfirmed", new(false)
		end.Reason, end.ReasonMessage = "denied", e.refusal()
		h.act(end)
		return
	}
	end.Result = &result{Success: t.Outcome == envelope.OK || t.Outcome == "", PastTenseMessage: "Ran " + name}
	if t.Output != "" {
		end.Result.Content = []content{{"text", t.Output}}
	}
	if !end.Result.Success {
		end.Result.Error = &failure{Message: cmp.Or(t.Error, string(t.Outcome))}
	}
	h.act(end)
}

func (h *ahpWriter) end(t *sessions.Turn) error {
	h.start(false)
	if t.Tokens() > 0 {
		h.act(action{
			Type: "usage", Usage: &usage{t.InputTokens, t.OutputTokens, t.CacheReadTokens, t.Model},
			Meta: meta{extra{CacheWriteTokens: t.CacheWriteTokens, CostUSD: &t.CostUSD, UnpricedTokens: &t.UnpricedTokens}},
		})
	}
	end := action{Type: "turnComplete", Duration: new(int64(0))}
	if !t.EndedAt.IsZero() {
		*end.Duration = t.EndedAt.Sub(t.StartedAt).Milliseconds()
	}
	unfinished := t.EndedAt.IsZero()
	switch {
	case t.Outcome == envelope.Failed:
		end.Type, end.Part = "error", &part{Kind: "error", Error: &failure{"error", h.failure}}
	case unfinished && t.Number == h.session.Turns && h.session.EndedAt.IsZero():
		return h.err // it may still be running
	case unfinished || t.Outcome == envelope.Cancelled || t.Outcome == envelope.Denied:
		end.Type, end.Meta.Extra.Unfinished = "turnCancelled", unfinished
	}
	h.act(end)
	return h.err
}

func metaOf(e *entry) meta { return meta{extra{At: stamp(e.At), Subagent: e.Subagent}} }

func stamp(t time.Time) string { return t.UTC().Format(envelope.TimeLayout) }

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
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(input); err != nil || text.String() == "{}\n" {
		return ""
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// fileURI goes by the look of the path, which may be another system's.
func fileURI(path string) string {
	if len(path) > 1 && path[1] == ':' {
		path = "/" + strings.ReplaceAll(path, `\`, "/")
	}
	return (&url.URL{Scheme: "file", Path: path}).String()
}
