package sessions

import (
	"encoding/hex"
	"encoding/json"
	"iter"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"

	"github.com/hookledger/hookledger/internal/terms"
)

// The full-text index holds no text of its own: that is in steps, calls and turns. Its settings
// put off merging, which costs a rebuild much and saves a query little.
const searchTable = `
CREATE VIRTUAL TABLE search USING fts5(prompt, rest, project, content = '', contentless_delete = 1, tokenize = terms);
INSERT INTO search (search, rank) VALUES ('hashsize', 16777216);
INSERT INTO search (search, rank) VALUES ('automerge', 16);
INSERT INTO search (search, rank) VALUES ('crisismerge', 64);`

// The columns of the search table that hold a turn's words.
const (
	promptColumn = iota
	restColumn
)

// A searchKey is a turn's rowid in the search table: its day, counted backwards,
// above its id. So matches come newest day first, in whatever order they were recorded.
type searchKey int64

const (
	turnIDBits = 32
	turnIDMask = 1<<turnIDBits - 1
	lastDay    = 1<<16 - 1 // in the year 2149
)

func newSearchKey(startedAt, turnID int64) searchKey {
	const millisPerDay = 24 * 60 * 60 * 1000
	day := min(max(startedAt/millisPerDay, 0), lastDay)
	return searchKey((lastDay-day)<<turnIDBits | turnID)
}

func (k searchKey) turnID() int64 { return int64(k & turnIDMask) }

func (k searchKey) sameDay(other searchKey) bool { return k>>turnIDBits == other>>turnIDBits }

// searchChanges is what a transaction has yet to tell the search tables.
type searchChanges struct {
	keys     map[int64]searchKey // of the turns to index, by id
	sessions map[int64]bool      // whose outlines are out of date
}

func newSearchChanges() searchChanges {
	return searchChanges{keys: map[int64]searchKey{}, sessions: map[int64]bool{}}
}

// searchDiffers reports whether two versions of a turn are different to a search.
func searchDiffers(a, b *turn) bool {
	searched := func(t *turn) []any {
		return []any{t.StartedAt, t.Project, t.Prompt, t.Response, t.Messages.Texts, t.Commands.Texts, t.Errors, t.Files}
	}
	return !reflect.DeepEqual(searched(a), searched(b))
}

// indexTurn has a turn indexed, from its row, at the end of the transaction.
func (u *update) indexTurn(id int64, t *turn) {
	u.search.sessions[u.session] = true
	u.search.keys[id] = newSearchKey(t.StartedAt.UnixMilli(), id)
}

// unindexTurn takes a turn out of the index. Its terms stay in the file until FTS5
// merges them away. A purge does not wait for that: it removes the whole database.
func (u *update) unindexTurn(id int64, startedAt time.Time) {
	u.search.sessions[u.session] = true
	if _, waiting := u.search.keys[id]; waiting {
		delete(u.search.keys, id)
		return
	}
	u.Exec(`DELETE FROM search WHERE rowid = ?`, newSearchKey(startedAt.UnixMilli(), id))
}

// flushSearch indexes the waiting turns. It uses one statement, in order of
// key, because FTS5 would otherwise start a new segment for many of them.
func (w *writer) flushSearch() {
	if len(w.search.sessions) == 0 {
		return
	}
	w.writeOutlines(sortedJSON(maps.Keys(w.search.sessions)))
	w.Exec(`INSERT INTO search (rowid, prompt, rest, project)
		SELECT k.value, `+turnPrompt+`, concat_ws(' ', `+turnMessages+`, `+turnResponse+`, `+turnCommands+`, errors, files),
			'0x' || lower(hex(project))
		FROM json_each(?) k CROSS JOIN turns t ON t.id = k.value & ?`, sortedJSON(maps.Values(w.search.keys)), turnIDMask)
}

func sortedJSON[T ~int64](numbers iter.Seq[T]) string {
	array, _ := json.Marshal(slices.Sorted(numbers)) // numbers always encode
	return string(array)
}

// projectTerm is the term that flushSearch gives all of a project's turns, so
// that a search in one project skips the others. Long names may share a term.
func projectTerm(project string) string {
	return terms.Term("0x" + hex.EncodeToString([]byte(project)))
}

// registerSearch gives a connection FTS5, and what the search table and its queries call.
func registerSearch(conn *sqlite3.Conn) error {
	newVarints := func() sqlite3.AggregateFunction { return &varints{} }
	if err := conn.CreateWindowFunction("varints", -1, sqlite3.DIRECTONLY, newVarints); err != nil {
		return err
	}
	return fts5.RegisterCustom(conn, func(api *fts5.API) error {
		if err := api.CreateFunction("visit_match", visitMatch); err != nil {
			return err
		}
		return api.CreateTokenizer("terms", func(args []string) (fts5.Tokenizer, error) {
			if slices.Contains(args, "ready") {
				return readyTerms{}, nil
			}
			return &tokenizer{termOf: map[string]string{}}, nil
		})
	})
}
