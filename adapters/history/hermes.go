package history

import (
	"cmp"
	"context"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/internal/common"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

func isHermesExport(v normalize.Value) bool {
	return v.Has("id") && v.Get("messages").IsArray() && (v.Has("started_at") || v.Has("source"))
}

// hermesExport reads what `hermes sessions export` writes: to each line a
// session's row, with the rows of its messages.
type hermesExport struct{ *reading }

func newHermesExport(r *reading) parser { return hermesExport{r} }

func (x hermesExport) record(v normalize.Value) {
	x.rest()
	h := startHermes(x.reading, v)
	for m := range v.Get("messages").Elements() {
		h.message(m)
	}
	h.close(v)
}

var hermesDatabase = schema{
	agent:  "hermes",
	tables: []string{"sessions", "messages"},
	// Which columns a session has depends on the version, so its whole row is compared too.
	list:     `SELECT id, (SELECT count(*) || '/' || total(rowid) FROM messages WHERE session_id = s.id), * FROM sessions s`,
	idColumn: "id",
	read:     readHermes,
}

// readHermes reads a session from its start, which it needs to know the copies
// that compaction makes.
func readHermes(ctx context.Context, db *connection, id string, _ Position, r *reading) error {
	session, err := db.one(`SELECT * FROM sessions WHERE id = ?`, id)
	if err != nil {
		return err
	}
	h := startHermes(r, session)
	for row, err := range db.rows(`SELECT * FROM messages WHERE session_id = ? ORDER BY rowid`, id) {
		if err != nil || r.stopped || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
		h.message(row)
	}
	h.close(session)
	return nil
}

type hermes struct {
	*thread
	seen   map[uint64]bool
	latest time.Time
}

func startHermes(r *reading, session normalize.Value) *hermes {
	h := &hermes{thread: r.newThread(session.Get("id").String()), seen: map[uint64]bool{}, latest: session.Get("started_at").Time()}
	h.ParentSessionID, h.Cwd, h.Branch = session.Get("parent_session_id").String(), session.Get("cwd").String(), session.Get("git_branch").String()
	h.Routing = envelope.Routing{
		Platform: session.Get("source").String(), Model: session.Get("model").String(),
		Profile: session.Get("profile_name").String(), Sender: session.Get("user_id").String(),
	}
	h.start(h.latest, session.Get("title").String())
	return h
}

func (h *hermes) message(m normalize.Value) {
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
	switch id := madeUpID(at, name); {
	case startsWithAny(text, "[CONTEXT COMPACTION", "[CONTEXT SUMMARY") && role != "tool":
		h.pause()
		h.compacted(id, at, "", text)
	case role == "user" && !startsWithAny(text, "[System:", "[SYSTEM:"):
		h.prompt(id, at, text)
	case role == "assistant":
		h.say(id, at, text, !calls.Has("0"))
		for c := range calls.Elements() {
			h.call(id, at, adapters.Tool(c.Get("function.name", "name").String(), c.Get("id", "call_id").String(), c.Get("function.arguments", "arguments")))
		}
	case role == "tool":
		h.result(callID, m.Get("tool_name").String(), at, func(t *envelope.Tool) {
			result := content.Unwrap()
			t.Output = common.Output(result)
			adapters.FinishTool(t, result.Get("exit_code"), result.Get("error").String())
		})
	}
}

// close gives the token counts, which Hermes keeps only for the whole session.
func (h *hermes) close(session normalize.Value) {
	h.settle()
	h.TurnID = ""
	h.spend("session", h.latest, common.Usage(session))
	h.giveUsage()
	if at := session.Get("ended_at").Time(); !at.IsZero() {
		h.emit(taxonomy.SessionEnd, "end", at, envelope.Data{Reason: session.Get("end_reason").String()})
	}
	h.r.forget(h.thread)
}
