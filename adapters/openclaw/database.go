package openclaw

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/pi"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/normalize"
)

func databases(site adapters.Site) []string {
	return transcript.EachFolder(transcript.Join(site.Dir, "agents"), func(agent string) []string {
		return transcript.Existing(filepath.Join(agent, "agent", "openclaw-agent.sqlite"))
	})
}

var database = adapters.Database{
	Tables: []string{"transcript_events", "session_windows"},
	List: `SELECT session_id, (SELECT count(*) || '/' || total(seq) FROM transcript_events WHERE session_id = w.session_id)
		FROM session_windows w`,
	IDColumn: "session_id",
	Read:     readSession,
}

func readSession(ctx context.Context, db adapters.DB, id string, from adapters.Position, r *adapters.Reading) error {
	window, err := db.One(`SELECT * FROM session_windows WHERE session_id = ?`, id)
	if err != nil {
		return err
	}
	var parentID string
	if key := window.Get("spawned_by").String(); key != "" {
		const newest = `SELECT session_id FROM session_windows WHERE session_key = ? AND created_at <= ? ORDER BY created_at DESC`
		parent, _ := db.One(newest, key, window.Get("created_at").Count()) // it may have been deleted
		parentID = parent.Get("session_id").String()
	}
	p := pi.NewParser(r, newSession(id, window.Get("session_key").String(), window.Get("channel").String(), parentID))
	const events = `SELECT * FROM transcript_events WHERE session_id = ? AND seq >= ? ORDER BY seq`
	take := func(row normalize.Value) {
		var v normalize.Value
		r.Offset = row.Get("seq").Count()
		r.Text, err = entryOf(db, row)
		if err == nil {
			v, err = normalize.Decode(r.Text)
		}
		if err != nil {
			r.Fail(fmt.Errorf("row %d: %w", r.Offset, transcript.RecordError(err)))
			return
		}
		p.Record(v)
	}
	if row, err := db.One(events, id, from.Offset); err == nil && from.Offset > 0 {
		header, err := db.One(events, id, int64(0))
		if text, _ := entryOf(db, row); err == nil && xxhash.Sum64(text) == from.Anchor {
			r.Muted = true
			take(header)
			r.Muted, r.Resume = false, from
		}
	}
	for row, err := range db.Rows(events, id, r.Resume.Offset) {
		if err != nil || r.Stopped || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
		take(row)
	}
	p.Finish()
	return nil
}

// entryOf returns a row's entry, which may be compressed.
func entryOf(db adapters.DB, row normalize.Value) ([]byte, error) {
	if plain := row.Get("event_json"); plain.Exists() {
		return []byte(plain.String()), nil
	}
	return db.Unzstd(row.Get("event_zstd"))
}
