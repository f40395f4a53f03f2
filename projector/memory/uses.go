package memory

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"strings"
	"time"

	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/taxonomy"
)

// A Use says how often a memory was injected, and when last.
type Use struct {
	Count int
	Last  time.Time
}

// Uses returns the use of each memory that was ever injected, by id.
func Uses(ctx context.Context, tx *sql.Tx) (map[string]Use, error) {
	uses := map[string]Use{}
	current := map[string]string{} // by an id from before a project was renamed
	err := projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var oldID, id string
		err := rows.Scan(&oldID, &id)
		current[oldID] = id
		return err
	}, `SELECT old_id, id FROM former WHERE old_id NOT IN (SELECT id FROM notes WHERE text != '') ORDER BY id`)
	if err != nil {
		return nil, err
	}
	return uses, projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var (
			ids string
			at  time.Time
		)
		err := rows.Scan(&ids, Millis{&at})
		for id := range strings.FieldsSeq(ids) {
			id = cmp.Or(current[id], id)
			uses[id] = Use{uses[id].Count + 1, at}
		}
		return err
	}, `SELECT detail, at FROM events WHERE kind = ? ORDER BY at`, string(taxonomy.MemoryInject))
}

// Injections counts the times that a memory was injected. It reads one row for each id that it has had.
func Injections(ctx context.Context, tx *sql.Tx, id string) (n int, err error) {
	err = tx.QueryRowContext(ctx, `SELECT coalesce(sum(n), 0) FROM uses
		WHERE id IN (SELECT ?1 UNION SELECT old_id FROM former WHERE id = ?1)`, id).Scan(&n)
	return n, err
}

// Injected returns the ids of the memories and skills that were injected in
// answer to each of some events, such as prompts, by the event's key.
func Injected(ctx context.Context, tx *sql.Tx, keys ...string) (map[string][]string, error) {
	injected := map[string][]string{}
	list, err := json.Marshal(keys)
	if err != nil {
		return nil, err
	}
	return injected, projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var target, ids string
		err := rows.Scan(&target, &ids)
		injected[target] = append(injected[target], strings.Fields(ids)...)
		return err
	}, `SELECT target, ids FROM injections WHERE target IN (SELECT value FROM json_each(?)) ORDER BY target, key`, string(list))
}
