package history

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/internal/common"
	"github.com/hookledger/hookledger/adapters/toolresult"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

func isGemini(v normalize.Value) bool {
	return v.Has("sessionId") && (v.Has("projectHash") || v.Has("startTime") && !v.Has("type"))
}

// copyTime is how long Gemini may take to write its history again.
const copyTime = 100 * time.Millisecond

// gemini reads Gemini CLI's chats. One is a log of changes: a message is written
// again as its calls go on, and after a compression the messages that were kept
// are written again under new ids. Older versions wrote one JSON document.
type gemini struct {
	*thread
	began time.Time // this turn

	asked   reply     // a prompt, held until the next message shows that it is not a summary
	copying time.Time // when the copy that is being skipped began

	said     []reply         // this turn's messages, all of which make its reply
	answered bool            // the latest has text and no calls
	done     map[string]bool // the calls of this turn that have their result
	latest   time.Time
}

func newGemini(r *reading) parser { return &gemini{thread: r.newThread(""), done: map[string]bool{}} }

func (g *gemini) finish() {
	g.release()
	if g.answered {
		g.close(envelope.OK, "")
	}
	g.r.finish()
}

func (g *gemini) record(v normalize.Value) {
	switch {
	case v.Has("type"):
		g.message(v)
	case v.Has("$set"):
		if summary := v.Get("$set.summary"); g.nested && summary.Exists() && g.open {
			g.said = []reply{{text: cmp.Or(summary.Unwrap().Get("response").String(), summary.String()), at: g.latest}}
			g.close(envelope.OK, "")
		}
	case v.Has("$patch"):
		g.copying = time.Time{}
	case v.Has("sessionId"):
		g.header(v)
	}
	for message := range v.Get("messages", "$set.messages").Elements() {
		g.message(message)
	}
}

func (g *gemini) header(v normalize.Value) {
	g.r.keep("header")
	g.SessionID = v.Get("sessionId").String()
	g.Cwd = cmp.Or(geminiProject(g.r.path, v.Get("projectHash").String()), v.Get("directories.0").String())
	if v.Get("kind").String() == "subagent" {
		if parent := geminiParent(g.r.path, g.SessionID); parent != "" {
			g.SessionID, g.SubagentID, g.nested = parent, g.SessionID, true
			return
		}
	}
	g.start(v.Get("startTime").Time(), "")
}

func (g *gemini) message(v normalize.Value) {
	id, at, content := v.Get("id").String(), v.Get("timestamp").Time(), v.Get("content")
	kind, fromModel := v.Get("type").String(), v.Has("model") || v.Has("tokens")
	switch {
	case !at.IsZero() && at.Before(g.began), id != "" && id == g.TurnID: // an earlier message, written again
	case !g.copying.IsZero() && at.Sub(g.copying) < copyTime && !fromModel:
	case kind == "user":
		g.user(v, id, at)
	case kind == "gemini" && content.IsArray() && !fromModel && (g.asked.text == "" || at.Sub(g.asked.at) < copyTime):
		g.copying = at
		if g.asked.text != "" {
			g.compacted(g.asked.id, g.asked.at, "", g.asked.text)
		}
		g.asked = reply{}
	case kind == "gemini":
		g.release()
		g.answer(v, id, at)
	case kind == "error", kind == "info" && startsWithAny(content.Text(), "Request cancelled"):
		g.release()
		if g.open && !g.answered {
			g.latest = at
			if kind == "error" {
				g.close(envelope.Failed, content.Text())
			} else {
				g.close(envelope.Cancelled, "")
			}
		}
	}
}

func (g *gemini) user(v normalize.Value, id string, at time.Time) {
	content := v.Get("displayContent", "content")
	if content.Has("0.functionResponse") {
		return
	}
	text := ownText(content, "<session_context>")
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
	if id != g.asked.id || id == "" {
		g.release()
	}
	if g.answered {
		g.close(envelope.OK, "")
	}
	g.asked = (reply{id: cmp.Or(id, madeUpID(at, text)), text: text, at: at})
	if !g.open {
		g.r.rest()
	}
}

// release begins the turn of the prompt that is being held.
func (g *gemini) release() {
	asked := g.asked
	g.asked = (reply{})
	if asked.text == "" {
		return
	}
	if startsWithAny(asked.text, "<state_snapshot>") {
		g.compacted(asked.id, asked.at, "", asked.text)
		return
	}
	g.say(g.TurnID, g.latest, g.text(), false) // of a turn that never ended
	g.settle()
	g.next(asked.id)
	g.ask(asked.id, asked.at, asked.text)
	g.began, g.latest, g.said = asked.at, asked.at, nil
	clear(g.done)
	clear(g.calls)
}

func (g *gemini) answer(v normalize.Value, id string, at time.Time) {
	g.Routing.Model, g.open = cmp.Or(v.Get("model").String(), g.Routing.Model), true
	text, calls := v.Get("content").Text(), v.Get("toolCalls")
	i := slices.IndexFunc(g.said, func(r reply) bool { return r.id == id && id != "" })
	if i < 0 {
		i, g.said = len(g.said), append(g.said, reply{id: id})
	}
	g.said[i].text = text
	if i == len(g.said)-1 {
		g.answered, g.latest = text != "" && !calls.Has("0"), at
	}
	tokens := v.Get("tokens")
	g.spend(id, at, cachedInside(envelope.Usage{
		InputTokens:     tokens.Get("input").Count() + tokens.Get("tool").Count(),
		OutputTokens:    tokens.Get("output").Count() + tokens.Get("thoughts").Count(),
		CacheReadTokens: tokens.Get("cached").Count(),
	}))
	for c := range calls.Elements() {
		callID := c.Get("id").String()
		if _, running := g.calls[callID]; !running && !g.done[id+callID] {
			g.call(id, at, adapters.Tool(c.Get("name").String(), callID, c.Get("args")))
		}
	}
	for c := range calls.Elements() {
		callID, outcome := c.Get("id").String(), common.Outcome(c.Get("status").String())
		if outcome != "" && !g.done[id+callID] {
			g.done[id+callID], g.latest = true, cmp.Or(c.Get("timestamp").Time(), at)
			g.result(callID, c.Get("name").String(), g.latest, func(t *envelope.Tool) { geminiResult(t, c, outcome) })
		}
	}
}

// text joins the turn's messages, as the hooks do.
func (g *gemini) text() string {
	var texts []string
	for _, r := range g.said {
		if r.text != "" {
			texts = append(texts, r.text)
		}
	}
	return strings.Join(texts, "\n")
}

func (g *gemini) close(outcome envelope.Outcome, failure string) {
	g.say(g.TurnID, g.latest, g.text(), false)
	g.end(g.latest, outcome, envelope.Error{Message: failure})
	g.said, g.answered = nil, false
}

func geminiResult(t *envelope.Tool, c normalize.Value, outcome envelope.Outcome) {
	response := c.Get("result.0.functionResponse.response")
	t.Output = response.Get("output").Text()
	if t.Class == taxonomy.ClassShell {
		t.Output, t.ExitCode = common.GeminiShellResult(t.Output)
	}
	adapters.FinishTool(t, normalize.Value{}, common.Message(response.Get("error")))
	if outcome != envelope.OK {
		common.Stopped(t, outcome)
	}
	toolresult.Correct("gemini", t)
	toolresult.NoteOverwrite(t, c.Get("resultDisplay"))
}
