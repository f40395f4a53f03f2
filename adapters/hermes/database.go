package hermes

import (
	"cmp"
	"context"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
)

var database = adapters.Database{
	Tables:         []string{"sessions", "messages"},
	OptionalTables: []string{"session_model_usage"},
	// Which columns a session has depends on the version, so its whole row is compared too.
	List:     `SELECT id, (SELECT count(*) || '/' || total(rowid) FROM messages WHERE session_id = s.id), * FROM sessions s`,
	IDColumn: "id",
	Read:     readSession,
}

// readSession reads a session from its start, which it needs to know the copies
// that compaction makes.
func readSession(_ context.Context, db adapters.DB, id string, _ adapters.Position, r *adapters.Reading) error {
	s, err := loadSession(db, id)
	if err != nil {
		return err
	}
	if s.parentID != "" {
		parent, _ := loadSession(db, s.parentID) // it may have been pruned
		s.relateTo(parent)
	}
	s.splitUsage(db)
	s.emit(r)
	return nil
}

func loadSession(db adapters.DB, id string) (*session, error) {
	row, err := db.One(`SELECT * FROM sessions WHERE id = ?`, id)
	if err != nil {
		return nil, err
	}
	var messages []normalize.Value
	for message, err := range db.Rows(`SELECT * FROM messages WHERE session_id = ? ORDER BY rowid`, id) {
		if err != nil {
			return nil, err
		}
		messages = append(messages, message)
	}
	return sessionOfRow(row, messages), nil
}

// A total is what one model used in a session, which is as fine as Hermes counts.
type total struct {
	id, model string
	usage     envelope.Usage
}

func totalOf(id string, row normalize.Value) total {
	usage := common.Usage(row)
	usage.Summed = true
	usage.CostUSD = cmp.Or(common.Dollars(row.Get("actual_cost_usd")), common.Dollars(row.Get("estimated_cost_usd")))
	return total{id: id, model: row.Get("model").String(), usage: usage}
}

// splitUsage applies the table in which newer versions count by model and task. The
// session's own total stays with its first model, less what the others used. It
// never includes a side task, such as naming the session.
func (s *session) splitUsage(db adapters.DB) {
	whole := s.totals[0]
	var others []total
	first := true
	for row, err := range db.Rows(`SELECT * FROM session_model_usage WHERE session_id = ? ORDER BY first_seen, model`, s.id) {
		if err != nil { // older versions lack the table
			return
		}
		id := whole.id
		for _, column := range [...]string{"model", "task", "billing_provider", "billing_base_url", "billing_mode"} {
			id += "/" + row.Get(column).String()
		}
		part := totalOf(id, row)
		switch {
		case row.Get("task").Exists():
			others = append(others, part)
		case first:
			whole.model, first = part.model, false
		default:
			others = append(others, part)
			subtract(&whole.usage, &part.usage)
		}
	}
	s.totals = append([]total{whole}, others...)
}

func subtract(from, part *envelope.Usage) {
	from.InputTokens = max(from.InputTokens-part.InputTokens, 0)
	from.OutputTokens = max(from.OutputTokens-part.OutputTokens, 0)
	from.CacheReadTokens = max(from.CacheReadTokens-part.CacheReadTokens, 0)
	from.CacheWriteTokens = max(from.CacheWriteTokens-part.CacheWriteTokens, 0)
	from.CostUSD = max(from.CostUSD-part.CostUSD, 0)
}
