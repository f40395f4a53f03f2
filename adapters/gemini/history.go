package gemini

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// history is an adapters.HistorySource.
type history struct{}

func (history) Format() *adapters.History { return &historyFormat }

var historyFormat = adapters.History{
	Files:         historyFiles,
	SubagentFiles: subagentFiles,
	Recognize:     isRecord,
	NewParser:     newParser,
}

func historyFiles(site adapters.Site) (paths []string) {
	// In the macOS sandbox, Gemini CLI cannot write to its own folder.
	sandboxed := transcript.Join(site.Dir, "..", ".cache", ".gemini")
	for _, dir := range [...]string{site.Dir, sandboxed} {
		paths = append(paths, transcript.EachFolder(transcript.Join(dir, "tmp"), func(project string) []string {
			return transcript.FilesBelow(filepath.Join(project, "chats"), ".jsonl", ".json")
		})...)
	}
	return paths
}

func subagentFiles(path, id string) []string {
	return transcript.FilesBelow(filepath.Join(filepath.Dir(path), id), ".jsonl", ".json")
}

func isRecord(v normalize.Value) bool {
	hasStart := v.Has("startTime") && !v.Has("type") && !v.Has("chatMessages")
	isHeader := v.Has("sessionId") && (v.Has("projectHash") || hasStart)
	isAnswer := v.Get("type").String() == "gemini" && v.Has("id")
	isChange := v.Has("$set.lastUpdated") || v.Has("$rewindTo")
	return isHeader || isAnswer || isChange
}

// copyTime is how long Gemini may take to write its history again.
const copyTime = 100 * time.Millisecond

// parser reads Gemini CLI's chats. One is a log of changes: a message is written
// again as its calls go on, and after a compression the messages that were kept
// are written again under new ids. Older versions wrote one JSON document.
type parser struct {
	*transcript.Thread
	began time.Time // this turn

	opening opening

	asked   transcript.Message // a prompt, held until the next message shows that it is not a summary
	typed   bool               // the host gave it apart from what the model got
	copying time.Time          // when the copy that is being skipped began

	said     []transcript.Message // this turn's messages, all of which make its reply
	answered bool                 // the latest has text and no calls
	done     map[string]bool      // the calls of this turn that have their result
	latest   time.Time
}

func newParser(r *adapters.Reading) adapters.Parser {
	// Only the header has the session's id. Without it, the file's name stands in.
	return &parser{Thread: transcript.NewThread(r, transcript.Stem(r.Path)), done: map[string]bool{}}
}

func (g *parser) Finish() {
	g.start()
	g.endIfAnswered()
	g.Reading.Finish()
}

func (g *parser) endIfAnswered() {
	g.release()
	if g.answered {
		g.close(envelope.OK, "")
	}
}

func (g *parser) Record(v normalize.Value) {
	switch {
	case v.Has("type"):
		g.message(v)
	case v.Has("$set"):
		if summary := v.Get("$set.summary"); g.Nested && summary.Exists() && g.Open {
			g.said = []transcript.Message{{Text: cmp.Or(summary.Unwrap().Get("response").String(), summary.String()), At: g.latest}}
			g.close(envelope.OK, "")
		}
	case v.Has("$patch"):
		g.copying = time.Time{}
	case v.Has("sessionId"):
		g.header(v)
	case v.Has("$rewindTo"): // what was undone has happened all the same
	default:
		g.Reading.Unknown("record")
	}
	for message := range v.Get("messages", "$set.messages").Elements() {
		g.message(message)
	}
}

func (g *parser) message(v normalize.Value) {
	id, at, content := v.Get("id").String(), v.Get("timestamp").Time(), v.Get("content")
	kind, fromModel := v.Get("type").String(), v.Has("model") || v.Has("tokens")
	if !g.followImport(v, at) {
		return
	}
	looksCopied := content.IsArray() && !fromModel
	noPromptWaits := g.asked.Text == "" || at.Sub(g.asked.At) < copyTime // a summary comes just before the copy
	switch {
	case !at.IsZero() && at.Before(g.began), id != "" && id == g.TurnID: // an earlier message, written again
	case !g.copying.IsZero() && at.Sub(g.copying) < copyTime && !fromModel:
	case kind == "user":
		g.user(v, id, at)
	case kind == "gemini" && looksCopied && noPromptWaits:
		g.copying = at
		if g.asked.Text != "" {
			g.Compacted(g.asked.ID, g.asked.At, "", g.asked.Text)
		}
		g.asked = transcript.Message{}
	case kind == "gemini":
		g.release()
		g.answer(v, id, at)
	case kind == "error", kind == "info" && transcript.StartsWithAny(content.Text(), "Request cancelled"):
		g.release()
		if g.Open && !g.answered {
			g.latest = at
			if kind == "error" {
				g.close(envelope.Failed, content.Text())
			} else {
				g.close(envelope.Cancelled, "")
			}
		}
	case kind != "info" && kind != "warning":
		g.Reading.Unknown(kind)
	}
}

func (g *parser) user(v normalize.Value, id string, at time.Time) {
	content := v.Get("displayContent", "content")
	if content.Has("0.functionResponse") {
		g.hints(content, id, at)
		return
	}
	text := transcript.OwnText(content, "<session_context>")
	for { // injected text may stand before the prompt or after it
		before, rest, _ := strings.Cut(text, "<hook_context>")
		_, after, found := strings.Cut(rest, "</hook_context>")
		if !found {
			break
		}
		text = strings.TrimRight(before, "\r\n") + strings.TrimLeft(after, "\r\n")
	}
	if text == "" {
		return
	}
	if id != g.asked.ID || id == "" {
		g.release()
	}
	if g.answered {
		g.close(envelope.OK, "")
	}
	g.asked = transcript.Message{ID: cmp.Or(id, transcript.MadeUpID(at, text)), Text: text, At: at}
	g.typed = v.Get("displayContent").Exists()
	if !g.Open {
		g.Reading.Checkpoint()
	}
}

// hints gives what was typed during a turn and sent after the results of its calls.
func (g *parser) hints(content normalize.Value, id string, at time.Time) {
	for part := range content.Elements() {
		if transcript.StartsWithAny(part.Text(), hintPrompts...) {
			g.Ask(id, at, part.Text())
		}
	}
}

// release begins the turn of the prompt that is being held.
func (g *parser) release() {
	asked := g.asked
	g.asked = transcript.Message{}
	if asked.Text == "" {
		return
	}
	if transcript.StartsWithAny(asked.Text, "<state_snapshot>") {
		g.Compacted(asked.ID, asked.At, "", asked.Text)
		return
	}
	g.endUnfinished()
	g.Next(asked.ID)
	g.ask(asked)
	g.began, g.latest, g.said = asked.At, asked.At, nil
	clear(g.done)
	clear(g.Calls)
}

// endUnfinished ends a turn that was cut short in its calls. A message is written before
// its calls are, so an earlier reading may have taken it for the end, which this replaces.
func (g *parser) endUnfinished() {
	g.Say(g.TurnID, g.latest, g.text(), false)
	g.FlushReply()
	if g.Open && len(g.said) > 0 {
		g.End(g.latest, envelope.Cancelled, envelope.Error{})
	}
	g.Settle()
}

func (g *parser) ask(asked transcript.Message) {
	typed := unwrap(asked.Text)
	switch {
	case g.Nested:
		g.Ask(asked.ID, asked.At, asked.Text)
	case g.typed && typed != "": // for the hook's event, which has what it was expanded into
		g.Emit(taxonomy.PromptSubmit, asked.ID, asked.At, envelope.Data{Prompt: asked.Text, Typed: typed})
	default:
		g.AskAs(asked.ID, asked.At, envelope.Data{Prompt: asked.Text, Generated: typed == ""})
	}
}

func (g *parser) answer(v normalize.Value, id string, at time.Time) {
	g.Routing.Model, g.Open = cmp.Or(v.Get("model").String(), g.Routing.Model), true
	text, calls := v.Get("content").Text(), v.Get("toolCalls")
	i := slices.IndexFunc(g.said, func(r transcript.Message) bool { return r.ID == id && id != "" })
	if i < 0 {
		i, g.said = len(g.said), append(g.said, transcript.Message{ID: id})
	}
	g.said[i].Text = text
	if i == len(g.said)-1 {
		g.answered, g.latest = text != "" && !calls.Has("0"), at
	}
	tokens := v.Get("tokens")
	g.CountUsage(id, at, transcript.WithoutCached(envelope.Usage{
		InputTokens:     tokens.Get("input").Count() + tokens.Get("tool").Count(),
		OutputTokens:    tokens.Get("output").Count() + tokens.Get("thoughts").Count(),
		CacheReadTokens: tokens.Get("cached").Count(),
	}))
	for c := range calls.Elements() {
		callID := c.Get("id").String()
		if _, running := g.Calls[callID]; !running && !g.done[id+callID] {
			g.Call(id, at, adapters.Tool(c.Get("name").String(), callID, c.Get("args")))
		}
	}
	for c := range calls.Elements() {
		callID, outcome := c.Get("id").String(), common.Outcome(c.Get("status").String())
		if outcome != "" && !g.done[id+callID] {
			g.done[id+callID], g.latest = true, cmp.Or(c.Get("timestamp").Time(), at)
			g.Result(callID, c.Get("name").String(), g.latest, func(t *envelope.Tool) { readResult(t, c, outcome) })
		}
	}
}

// text joins the turn's messages, as the hooks do.
func (g *parser) text() string {
	var texts []string
	for _, r := range g.said {
		if r.Text != "" {
			texts = append(texts, r.Text)
		}
	}
	return strings.Join(texts, "\n")
}

func (g *parser) close(outcome envelope.Outcome, failure string) {
	g.Say(g.TurnID, g.latest, g.text(), false)
	g.End(g.latest, outcome, envelope.Error{Message: failure})
	g.said, g.answered = nil, false
}

func readResult(t *envelope.Tool, c normalize.Value, outcome envelope.Outcome) {
	response := c.Get("result.0.functionResponse.response")
	t.Output = response.Get("output").Text()
	if t.Class == taxonomy.ClassShell {
		t.Output, t.ExitCode = shellResult(t.Output)
	}
	adapters.FinishTool(t, normalize.Value{}, common.Message(response.Get("error")))
	if outcome != envelope.OK {
		common.Stopped(t, outcome)
	}
	traits.CorrectOutcome(t)
	traits.NoteOverwrite(t, c.Get("resultDisplay"))
}
