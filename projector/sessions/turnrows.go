package sessions

import (
	"database/sql"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/projector/sessions/internal/search"
)

// turnRows writes one session's turns, to the table and the search index, where
// they differ from what is there.
type turnRows struct {
	*update
	stored map[int]turnRow // by number, and not yet put
}

type turnRow struct{ id, digest, searchDigest int64 }

// openTurns prepares to write the turns from a number on.
func (u *update) openTurns(from int) (*turnRows, error) {
	r := &turnRows{u, map[int]turnRow{}}
	if u.isNew {
		return r, nil
	}
	return r, u.each(func(rows *sql.Rows) error {
		var number int
		var row turnRow
		err := rows.Scan(&number, &row.id, &row.digest, &row.searchDigest)
		r.stored[number] = row
		return err
	}, `SELECT number, id, digest, search_digest FROM turns WHERE session = ? AND number >= ?`, u.session, from)
}

func (r *turnRows) put(t *turn) {
	old, exists := r.stored[t.Number]
	delete(r.stored, t.Number)
	found := search.Turn{
		ID: old.id, Session: r.session, Position: t.Number, Agent: r.agent, Project: t.Project, Time: t.StartedAt,
		Prompt: t.Prompt, Response: t.searchableResponse(), Commands: t.Commands.Texts, Errors: t.Errors.Texts, Files: t.Files.Texts,
	}
	row := turnRow{id: old.id, searchDigest: r.digest(&found)}
	r.buffer = encode(r.buffer[:0], &t.Turn)
	row.digest = int64(xxhash.Sum64(r.buffer))
	if exists && row == old {
		return
	}
	if exists {
		r.exec(`UPDATE turns SET digest = ?, search_digest = ?, turn_id = ?, summary = ? WHERE id = ?`,
			row.digest, row.searchDigest, t.ID, r.buffer, row.id)
	} else {
		found.ID = r.exec(`INSERT INTO turns VALUES (NULL, ?, ?, ?, ?, ?, ?)`,
			r.session, t.Number, row.digest, row.searchDigest, t.ID, r.buffer)
	}
	switch {
	case r.err != nil:
	case !exists:
		r.err = r.search.Add(r.ctx, found)
	case row.searchDigest != old.searchDigest:
		r.err = r.search.Put(r.ctx, found)
	}
}

func (r *turnRows) digest(t *search.Turn) int64 {
	b := binary.AppendVarint(r.buffer[:0], t.Time.UnixMilli())
	for _, texts := range [...][]string{{t.Project, t.Prompt, t.Response}, t.Commands, t.Errors, t.Files} {
		b = binary.AppendVarint(b, int64(len(texts)))
		for _, text := range texts {
			b = appendText(b, text)
		}
	}
	r.buffer = b
	return int64(xxhash.Sum64(b))
}

// dropRest removes the turns that the session no longer has.
func (r *turnRows) dropRest() {
	for _, row := range r.stored {
		r.exec(`DELETE FROM turns WHERE id = ?`, row.id)
		if r.err == nil {
			r.err = r.search.Delete(r.ctx, row.id)
		}
	}
}

// searchableResponse returns the response, after whatever the agent and its subagents said on the way.
func (t *turn) searchableResponse() string {
	said := slices.DeleteFunc(slices.Clone(t.Messages.Texts), func(text string) bool { return strings.Contains(t.Response, text) })
	if t.Response != "" {
		said = append(said, t.Response)
	}
	return strings.Join(said, "\n\n")
}
