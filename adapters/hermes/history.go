package hermes

import (
	"cmp"
	"context"
	"time"

	"github.com/cespare/xxhash/v2"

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
	Recognize: isRecord,
	NewParser: newParser,
	Databases: databases,
	Database:  &database,
}

func databases(site adapters.Site) []string {
	state := func(dir string) []string { return transcript.Existing(transcript.Join(dir, "state.db")) }
	return append(state(site.Dir), transcript.EachFolder(transcript.Join(site.Dir, "profiles"), state)...)
}

func isRecord(v normalize.Value) bool {
	isSession := v.Has("started_at") || v.Has("source")
	return isSession && v.Has("id") && v.Get("messages").IsArray()
}

// exportParser reads what `hermes sessions export` writes: to each line a
// session's row, with the rows of its messages.
type exportParser struct{ *adapters.Reading }

func newParser(r *adapters.Reading) adapters.Parser { return exportParser{r} }

func (x exportParser) Record(v normalize.Value) {
	x.Checkpoint()
	h := startSession(x.Reading, v)
	for m := range v.Get("messages").Elements() {
		h.message(m)
	}
	h.close(v)
}

var database = adapters.Database{
	Tables: []string{"sessions", "messages"},
	// Which columns a session has depends on the version, so its whole row is compared too.
	List:     `SELECT id, (SELECT count(*) || '/' || total(rowid) FROM messages WHERE session_id = s.id), * FROM sessions s`,
	IDColumn: "id",
	Read:     readSession,
}

// readSession reads a session from its start, which it needs to know the copies
// that compaction makes.
func readSession(ctx context.Context, db adapters.DB, id string, _ adapters.Position, r *adapters.Reading) error {
	session, err := db.One(`SELECT * FROM sessions WHERE id = ?`, id)
	if err != nil {
		return err
	}
	h := startSession(r, session)
	for row, err := range db.Rows(`SELECT * FROM messages WHERE session_id = ? ORDER BY rowid`, id) {
		if err != nil || r.Stopped || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
		h.message(row)
	}
	h.close(session)
	return nil
}

type parser struct {
	*transcript.Thread
	seen   map[uint64]bool
	latest time.Time
}

func startSession(r *adapters.Reading, session normalize.Value) *parser {
	h := &parser{
		Thread: transcript.NewThread(r, session.Get("id").String()), seen: map[uint64]bool{}, latest: session.Get("started_at").Time(),
	}
	h.ParentSessionID = session.Get("parent_session_id").String()
	h.Cwd, h.Branch = session.Get("cwd").String(), session.Get("git_branch").String()
	h.Routing = envelope.Routing{
		Platform: session.Get("source").String(), Model: session.Get("model").String(),
		Profile: session.Get("profile_name").String(), Sender: session.Get("user_id").String(),
	}
	h.Start(h.latest, session.Get("title").String())
	return h
}

func (h *parser) message(m normalize.Value) {
	at, role, content, calls := m.Get("timestamp").Time(), m.Get("role").String(), m.Get("content"), m.Get("tool_calls").Unwrap()
	text := content.Text()
	if parts := content.Unwrap(); role != "tool" && parts.Has("0.type") {
		text = parts.Text()
	}
	// Compaction copies the messages that it keeps, with their times. A row's own
	// id is therefore no name for it, and nor is a result's text, which gets pruned.
	callID := m.Get("tool_call_id").String()
	name := role + at.String() + cmp.Or(callID, calls.Get("0.id").String(), text)
	if hash := xxhash.Sum64String(name); h.seen[hash] {
		return
	} else if !at.IsZero() {
		h.seen[hash], h.latest = true, at
	}
	switch id := transcript.MadeUpID(at, name); {
	case transcript.StartsWithAny(text, "[CONTEXT COMPACTION", "[CONTEXT SUMMARY") && role != "tool":
		h.Flush()
		h.Compacted(id, at, "", text)
	case role == "user" && !transcript.StartsWithAny(text, "[System:", "[SYSTEM:"):
		h.Prompt(id, at, text)
	case role == "assistant":
		h.Say(id, at, text, !calls.Has("0"))
		for c := range calls.Elements() {
			name, input := c.Get("function.name", "name").String(), c.Get("function.arguments", "arguments")
			h.Call(id, at, adapters.Tool(name, c.Get("id", "call_id").String(), input))
		}
	case role == "tool":
		h.Result(callID, m.Get("tool_name").String(), at, func(t *envelope.Tool) {
			result := content.Unwrap()
			t.Output = common.Output(result)
			adapters.FinishTool(t, result.Get("exit_code"), result.Get("error").String())
		})
	}
}

// close gives the token counts, which Hermes keeps only for the whole session.
func (h *parser) close(session normalize.Value) {
	h.Settle()
	h.TurnID = ""
	h.CountUsage("session", h.latest, common.Usage(session))
	h.FlushUsage()
	if at := session.Get("ended_at").Time(); !at.IsZero() {
		h.Emit(taxonomy.SessionEnd, "end", at, envelope.Data{Reason: session.Get("end_reason").String()})
	}
	h.Reading.Untrack(h.Thread)
}
