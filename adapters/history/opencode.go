package history

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/internal/common"
	"github.com/hookledger/hookledger/adapters/toolresult"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
)

func isOpenCodeExport(v normalize.Value) bool { return v.Has("info.id") && v.Get("messages").IsArray() }

// openCodeExport reads what `opencode export` prints: one session to a record.
type openCodeExport struct{ *reading }

func newOpenCodeExport(r *reading) parser { return openCodeExport{r} }

func (x openCodeExport) record(v normalize.Value) {
	x.rest()
	o := startOpenCode(x.reading, v.Get("info"))
	for m := range v.Get("messages").Elements() {
		o.message(m.Get("info.id").String(), m.Get("info"), m.Get("parts").Elements())
	}
	o.settle()
	x.forget(o.thread)
}

var openCodeDatabase = schema{
	agent:  "opencode",
	tables: []string{"session", "message", "part"},
	list: `SELECT id, (SELECT count(*) || '/' || total(time_updated) FROM message WHERE session_id = s.id) || '/' || time_updated
		|| (SELECT '/' || count(*) FROM part WHERE session_id = s.id) FROM session s`,
	idColumn: "id",
	read:     readOpenCode,
}

func readOpenCode(ctx context.Context, db *connection, id string, from Position, r *reading) error {
	session, err := db.one(`SELECT * FROM session WHERE id = ?`, id)
	if err != nil {
		return err
	}
	o := startOpenCode(r, session)
	const messages = `SELECT id, time_created, data FROM message WHERE session_id = ? AND time_created >= ? ORDER BY time_created, id`
	// The id is the anchor, because a message is written again as its turn goes on.
	if first, err := db.one(messages, id, from.Offset); err == nil && xxhash.Sum64String(first.Get("id").String()) == from.Anchor {
		r.resume = from
	}
	for row, err := range db.rows(messages, id, r.resume.Offset) {
		if err != nil || r.stopped || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
		messageID := row.Get("id").String()
		r.offset, r.text = row.Get("time_created").Count(), []byte(messageID)
		var parts []normalize.Value
		for part, err := range db.rows(`SELECT data FROM part WHERE message_id = ? ORDER BY id`, messageID) {
			if err != nil {
				return err
			}
			parts = append(parts, r.column(part, "data", messageID))
		}
		o.message(messageID, r.column(row, "data", messageID), slices.Values(parts))
	}
	r.finish()
	return nil
}

type openCode struct{ *thread }

// startOpenCode takes a session as it is exported, or as its row.
func startOpenCode(r *reading, session normalize.Value) openCode {
	o := openCode{r.newThread(session.Get("id").String())}
	o.ParentSessionID, o.Cwd = session.Get("parentID", "parent_id").String(), session.Get("directory").String()
	title := session.Get("title").String()
	if strings.HasPrefix(title, "New session - ") { // the model has not named it yet
		title = ""
	}
	o.start(session.Get("time.created", "time_created").Time(), title)
	return o
}

func (o openCode) message(id string, info normalize.Value, parts iter.Seq[normalize.Value]) {
	at, completed := info.Get("time.created").Time(), info.Get("time.completed").Time()
	o.Routing.Model, o.Routing.Profile = info.Get("modelID", "model.modelID").String(), info.Get("agent").String()
	var texts []string
	if info.Get("role").String() == "user" || info.Get("summary").Bool() {
		for part := range parts {
			if text := part.Text(); text != "" {
				texts = append(texts, text)
			}
		}
	}
	text := strings.Join(texts, "\n")
	if info.Get("role").String() == "user" {
		if text != "" {
			o.prompt(id, at, common.OpenCodePrompt(text))
		}
		return
	}
	if info.Get("summary").Bool() {
		if !completed.IsZero() {
			o.tokens(id, info)
			o.compacted(id, completed, "", text)
		}
		return
	}
	called := false
	for part := range parts {
		if part.Get("type").String() == "tool" {
			called = true
			o.tool(id, part, info)
		} else if !completed.IsZero() || part.Has("time.end") { // else it is still streaming
			o.say(id, cmp.Or(part.Get("time.end").Time(), at), part.Text(), false)
		}
	}
	o.tokens(id, info)
	switch failure, finish := info.Get("error"), info.Get("finish").String(); {
	case failure.Get("name").String() == "MessageAbortedError":
		o.end(cmp.Or(completed, at), envelope.Cancelled, envelope.Error{})
	case failure.Exists():
		o.end(cmp.Or(completed, at), envelope.Failed, envelope.Error{Type: failure.Get("name").String(), Message: common.Message(failure)})
	case !completed.IsZero() && !called && finish != "tool-calls":
		o.end(completed, envelope.OK, envelope.Error{})
	}
}

func (o openCode) tokens(id string, info normalize.Value) {
	tokens := info.Get("tokens")
	usage := envelope.Usage{
		InputTokens: tokens.Get("input").Count(), OutputTokens: tokens.Get("output").Count(),
		CacheReadTokens: tokens.Get("cache.read").Count(), CacheWriteTokens: tokens.Get("cache.write").Count(),
	}
	// Only the total shows whether this version counts reasoning as output.
	if usage.InputTokens+usage.OutputTokens+usage.CacheReadTokens+usage.CacheWriteTokens != tokens.Get("total").Count() {
		usage.OutputTokens += tokens.Get("reasoning").Count()
	}
	o.spend(id, info.Get("time.completed", "time.created").Time(), usage)
	o.giveUsage()
}

func (o openCode) tool(id string, part, info normalize.Value) {
	state, callID := part.Get("state"), part.Get("callID").String()
	status := state.Get("status").String()
	if status == "pending" { // its input is not whole yet
		return
	}
	start := cmp.Or(state.Get("time.start").Time(), info.Get("time.created").Time())
	o.call(id, start, adapters.Tool(part.Get("tool").String(), callID, state.Get("input")))
	if status == "running" {
		return
	}
	end := cmp.Or(state.Get("time.end").Time(), start)
	o.result(callID, "", end, func(t *envelope.Tool) {
		message := common.Message(state.Get("error"))
		t.Output, t.DurationMS = state.Get("output").Text(), max(end.Sub(start).Milliseconds(), 0)
		if status == "error" {
			message = cmp.Or(message, "failed")
		}
		adapters.FinishTool(t, state.Get("metadata.exit"), message)
		toolresult.NoteOverwrite(t, state.Get("metadata"))
	})
}
