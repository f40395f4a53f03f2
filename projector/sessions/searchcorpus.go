package sessions

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/hookledger/hookledger/projector"
)

// Every search needs the place, time and length of every turn. Reading those from
// the turns table would take most of the time that a search may, so search_outlines
// repeats them as one blob of varints for each session and project.
const outlinesTable = `
CREATE TABLE search_outlines (session INTEGER, project TEXT, turns BLOB, PRIMARY KEY (session, project)) WITHOUT ROWID;
CREATE INDEX turns_for_outlines ON turns (session, project, number, started_at, text_length);`

// writeOutlines writes the outlines of the sessions in a JSON array.
func (w *writer) writeOutlines(sessions string) {
	w.Exec(`DELETE FROM search_outlines WHERE session IN (SELECT value FROM json_each(?))`, sessions)
	w.Exec(`INSERT INTO search_outlines
		SELECT session, ifnull(project, ''), varints(id, session, number, started_at, text_length)
		FROM turns INDEXED BY turns_for_outlines
		WHERE session IN (SELECT value FROM json_each(?)) GROUP BY session, project`, sessions)
}

// varints is the SQL aggregate that joins all its arguments into a blob.
type varints struct{ blob []byte }

func (v *varints) Step(_ sqlite3.Context, args ...sqlite3.Value) {
	for _, arg := range args {
		v.blob = binary.AppendVarint(v.blob, arg.Int64())
	}
}

func (v *varints) Value(result sqlite3.Context) { result.ResultBlob(v.blob) }

// A corpus is the turns that pass a query's filters. They are ranked as if there were no others.
type corpus struct {
	turns          []corpusTurn // each session's together, in order
	indexByID      []int32      // one more than the index into turns, or 0
	sessionLengths []int
	length         int   // of all turns
	oldest, newest int64 // of the turns' starts
}

type corpusTurn struct {
	startedAt      int64
	id             uint32
	number, length int32
	session        int32 // an index into sessionLengths; until the corpus is complete, the session's row
}

func loadCorpus(ctx context.Context, tx *sql.Tx, q Query) (*corpus, error) {
	var outlines []byte
	var lastID int
	err := tx.QueryRowContext(ctx, `
		SELECT CAST(group_concat(turns, '') AS BLOB), (SELECT ifnull(max(id), 0) FROM turns) FROM search_outlines
		WHERE ?1 IN ('', project) AND (?2 = '' OR session IN (SELECT id FROM sessions WHERE agent = ?2))
		AND (?3 = '' OR session IN (SELECT id FROM sessions WHERE user = ?3))
		AND (?4 = '' OR session IN (SELECT id FROM sessions WHERE platform = ?4 COLLATE nocase))`,
		q.Project, q.Agent, q.User, q.Platform).Scan(&outlines, &lastID)
	if err != nil {
		return nil, err
	}
	turns, err := appendOutlined(make([]corpusTurn, 0, lastID), outlines, &q)
	if err != nil {
		return nil, err
	}
	return newCorpus(turns, lastID), nil
}

// appendOutlined appends the turns of some outlines that lie between a query's times.
func appendOutlined(turns []corpusTurn, outlines []byte, q *Query) ([]corpusTurn, error) {
	within := (&Filter{Since: q.Since.Truncate(time.Second), Until: q.Until.Truncate(time.Second)}).period()
	for len(outlines) > 0 {
		var fields [5]int64
		for i := range fields {
			value, size := binary.Varint(outlines)
			if size <= 0 {
				return nil, projector.ErrCorrupt
			}
			fields[i], outlines = value, outlines[size:]
		}
		t := corpusTurn{
			id: uint32(fields[0]), session: int32(fields[1]), number: int32(fields[2]), startedAt: fields[3], length: int32(fields[4]),
		}
		if within.from <= t.startedAt && t.startedAt < within.to {
			turns = append(turns, t)
		}
	}
	return turns, nil
}

func newCorpus(turns []corpusTurn, lastID int) *corpus {
	slices.SortFunc(turns, func(a, b corpusTurn) int {
		return cmp.Or(cmp.Compare(a.session, b.session), cmp.Compare(a.number, b.number))
	})
	c := &corpus{turns: turns, indexByID: make([]int32, lastID+1), oldest: math.MaxInt64, newest: math.MinInt64}
	var sessionRow int32
	for i := range turns {
		t := &turns[i]
		if i == 0 || t.session != sessionRow {
			sessionRow = t.session
			c.sessionLengths = append(c.sessionLengths, 0)
		}
		t.session = int32(len(c.sessionLengths) - 1)
		c.indexByID[t.id] = int32(i + 1)
		c.sessionLengths[t.session] += int(t.length)
		c.length += int(t.length)
		c.oldest = min(c.oldest, t.startedAt)
		c.newest = max(c.newest, t.startedAt)
	}
	return c
}

// find returns a turn's index, unless the filters leave it out.
func (c *corpus) find(id int64) (turn int, found bool) {
	return int(c.indexByID[id]) - 1, c.indexByID[id] != 0
}

// hasPrevious reports whether the turn before one is of the same session.
func (c *corpus) hasPrevious(turn int) bool {
	return turn > 0 && c.turns[turn-1].session == c.turns[turn].session
}

func (c *corpus) hasNext(turn int) bool { return turn+1 < len(c.turns) && c.hasPrevious(turn+1) }

// shareBefore returns the share of the turns whose keys come before one.
func (c *corpus) shareBefore(key searchKey) float64 {
	before := 0
	for _, t := range c.turns {
		if newSearchKey(t.startedAt, int64(t.id)) < key {
			before++
		}
	}
	return float64(before) / float64(len(c.turns))
}
