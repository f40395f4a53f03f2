package opencode

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
)

// history is an adapters.HistorySource.
type history struct{}

func (history) Format() *adapters.History { return &historyFormat }

var historyFormat = adapters.History{
	Recognize: isRecord,
	NewParser: newParser,
	Databases: databases,
	Database:  &database,
}

// databases looks in OpenCode's folder of data, which is apart from its settings.
func databases(site adapters.Site) []string {
	dir := filepath.Join(site.Path("XDG_DATA_HOME", ".local/share"), "opencode")
	if !filepath.IsAbs(dir) { // there is no home folder
		dir = ""
	}
	name := site.Getenv("OPENCODE_DB")
	switch {
	case filepath.IsAbs(name), strings.HasPrefix(name, "~"):
		return transcript.Existing(site.Path("OPENCODE_DB", ""))
	case name != "":
		return transcript.Existing(transcript.Join(dir, name))
	}
	// Each release channel has a database of its own.
	return slices.DeleteFunc(transcript.FilesIn(dir, ".db"), func(path string) bool {
		return !strings.HasPrefix(filepath.Base(path), "opencode")
	})
}

func isRecord(v normalize.Value) bool { return v.Has("info.id") && v.Get("messages").IsArray() }

// exportParser reads what `opencode export` prints: one session to a record.
type exportParser struct{ *adapters.Reading }

func newParser(r *adapters.Reading) adapters.Parser { return exportParser{r} }

func (x exportParser) Record(v normalize.Value) {
	x.Checkpoint()
	o := startSession(x.Reading, v.Get("info"))
	for m := range v.Get("messages").Elements() {
		o.message(m.Get("info.id").String(), m.Get("info"), m.Get("parts").Elements())
	}
	o.Settle()
	x.Untrack(o.Thread)
}

var database = adapters.Database{
	Tables: []string{"session", "message", "part"},
	List: `SELECT id, (SELECT count(*) || '/' || total(time_updated) FROM message WHERE session_id = s.id) || '/' || time_updated
		|| (SELECT '/' || count(*) FROM part WHERE session_id = s.id) FROM session s`,
	IDColumn: "id",
	Read:     readSession,
}

func readSession(ctx context.Context, db adapters.DB, id string, from adapters.Position, r *adapters.Reading) error {
	session, err := db.One(`SELECT * FROM session WHERE id = ?`, id)
	if err != nil {
		return err
	}
	o := startSession(r, session)
	const messages = `SELECT id, time_created, data FROM message WHERE session_id = ? AND time_created >= ? ORDER BY time_created, id`
	// The id is the anchor, because a message is written again as its turn goes on.
	if first, err := db.One(messages, id, from.Offset); err == nil && xxhash.Sum64String(first.Get("id").String()) == from.Anchor {
		r.Resume = from
	}
	for row, err := range db.Rows(messages, id, r.Resume.Offset) {
		if err != nil || r.Stopped || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
		messageID := row.Get("id").String()
		r.Offset, r.Text = row.Get("time_created").Count(), []byte(messageID)
		var parts []normalize.Value
		for part, err := range db.Rows(`SELECT data FROM part WHERE message_id = ? ORDER BY id`, messageID) {
			if err != nil {
				return err
			}
			parts = append(parts, column(r, part, "data", messageID))
		}
		o.message(messageID, column(r, row, "data", messageID), slices.Values(parts))
	}
	r.Finish()
	return nil
}

type parser struct{ *transcript.Thread }

// startSession takes a session as it is exported, or as its row.
func startSession(r *adapters.Reading, session normalize.Value) parser {
	o := parser{transcript.NewThread(r, session.Get("id").String())}
	o.ParentSessionID, o.Cwd = session.Get("parentID", "parent_id").String(), session.Get("directory").String()
	title := session.Get("title").String()
	if strings.HasPrefix(title, "New session - ") { // the model has not named it yet
		title = ""
	}
	o.Start(session.Get("time.created", "time_created").Time(), title)
	return o
}

func (o parser) message(id string, info normalize.Value, parts iter.Seq[normalize.Value]) {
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
			o.Prompt(id, at, unquotePrompt(text))
		}
		return
	}
	if info.Get("summary").Bool() {
		if !completed.IsZero() {
			o.tokens(id, info)
			o.Compacted(id, completed, "", text)
		}
		return
	}
	called := false
	for part := range parts {
		if part.Get("type").String() == "tool" {
			called = true
			o.tool(id, part, info)
		} else if !completed.IsZero() || part.Has("time.end") { // else it is still streaming
			o.Say(id, cmp.Or(part.Get("time.end").Time(), at), part.Text(), false)
		}
	}
	o.tokens(id, info)
	switch failure, finish := info.Get("error"), info.Get("finish").String(); {
	case failure.Get("name").String() == "MessageAbortedError":
		o.End(cmp.Or(completed, at), envelope.Cancelled, envelope.Error{})
	case failure.Exists():
		o.End(cmp.Or(completed, at), envelope.Failed, envelope.Error{Type: failure.Get("name").String(), Message: common.Message(failure)})
	case !completed.IsZero() && !called && finish != "tool-calls":
		o.End(completed, envelope.OK, envelope.Error{})
	}
}

func (o parser) tokens(id string, info normalize.Value) {
	tokens := info.Get("tokens")
	usage := envelope.Usage{
		InputTokens: tokens.Get("input").Count(), OutputTokens: tokens.Get("output").Count(),
		CacheReadTokens: tokens.Get("cache.read").Count(), CacheWriteTokens: tokens.Get("cache.write").Count(),
	}
	// Only the total shows whether this version counts reasoning as output.
	if usage.InputTokens+usage.OutputTokens+usage.CacheReadTokens+usage.CacheWriteTokens != tokens.Get("total").Count() {
		usage.OutputTokens += tokens.Get("reasoning").Count()
	}
	o.CountUsage(id, info.Get("time.completed", "time.created").Time(), usage)
	o.FlushUsage()
}

func (o parser) tool(id string, part, info normalize.Value) {
	state, callID := part.Get("state"), part.Get("callID").String()
	status := state.Get("status").String()
	if status == "pending" { // its input is not whole yet
		return
	}
	start := cmp.Or(state.Get("time.start").Time(), info.Get("time.created").Time())
	o.Call(id, start, adapters.Tool(part.Get("tool").String(), callID, state.Get("input")))
	if status == "running" {
		return
	}
	end := cmp.Or(state.Get("time.end").Time(), start)
	o.Result(callID, "", end, func(t *envelope.Tool) {
		message := common.Message(state.Get("error"))
		t.Output, t.DurationMS = state.Get("output").Text(), max(end.Sub(start).Milliseconds(), 0)
		if status == "error" {
			message = cmp.Or(message, "failed")
		}
		adapters.FinishTool(t, state.Get("metadata.exit"), message)
		adapters.NoteOverwrite(t, state.Get("metadata"))
	})
}

// column returns the object that a column holds as JSON, and reports one that is damaged.
func column(r *adapters.Reading, row normalize.Value, name, rowID string) normalize.Value {
	v, err := normalize.Decode([]byte(row.Get(name).String()))
	if err != nil {
		r.Fail(fmt.Errorf("message %s: %w", rowID, transcript.RecordError(err)))
	}
	return v
}
