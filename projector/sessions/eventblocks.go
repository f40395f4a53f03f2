package sessions

import (
	"bytes"
	"database/sql"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/hookledger/hookledger/projector"
)

// A block has a session's events from one checkpoint to the next. Most sessions fit in one,
// so only the events of later blocks are indexed by key.
const eventsTable = `
CREATE TABLE event_blocks (
	session INTEGER, position INTEGER, -- of its first event in the session's order, from 0
	events BLOB,                       -- as a gob, compressed with S2
	PRIMARY KEY (session, position)
);
CREATE TABLE event_keys (
	session INTEGER, key TEXT, rank INTEGER, position INTEGER,
	PRIMARY KEY (session, key)
) WITHOUT ROWID;`

// readEvents returns the events of the session's blocks that start in a range of positions.
func (u *update) readEvents(from, to int) (events []*event) {
	for position := from; position < to; position += checkpointEvery {
		events = append(events, u.readBlock(position)...)
	}
	return events
}

func (u *update) readBlock(position int) []*event {
	if u.blocks == nil {
		u.blocks = map[int][]*event{}
	}
	if events, isRead := u.blocks[position]; isRead {
		return events
	}
	u.Read(func(rows *sql.Rows) error {
		var block []byte
		err := rows.Scan(&block)
		if err != nil {
			return err
		}
		u.blocks[position], err = decodeBlock(block)
		if err != nil {
			return fmt.Errorf("%w: block of events: %w", projector.ErrCorrupt, err)
		}
		return nil
	}, `SELECT events FROM event_blocks WHERE session = ? AND position = ?`, u.session, position)
	return u.blocks[position]
}

// writeEvents stores what has changed in a tail. A session never loses an event, so no row is left over.
func (u *update) writeEvents(t *tail) {
	unchanged := t.unchanged()
	firstChangedBlock := unchanged - unchanged%checkpointEvery
	position := t.start.position + firstChangedBlock
	for events := range slices.Chunk(t.after[firstChangedBlock:], checkpointEvery) {
		block, err := encodeBlock(events)
		if err != nil {
			u.Err = err
			return
		}
		u.Exec(`REPLACE INTO event_blocks VALUES (?, ?, ?)`, u.session, position, block)
		position += len(events)
	}

	for i := unchanged; i < len(t.after); i++ {
		e, position := t.after[i], t.start.position+i
		switch {
		case position >= checkpointEvery:
			u.Insert(`REPLACE INTO event_keys VALUES (?, ?, ?, ?)`, u.session, e.Key, e.Rank, position)
		case u.stored.Events > checkpointEvery: // it may have moved into the first block
			u.Exec(`DELETE FROM event_keys WHERE session = ? AND key = ?`, u.session, e.Key)
		}
	}
}

func encodeBlock(events []*event) ([]byte, error) {
	var encoded bytes.Buffer
	err := gob.NewEncoder(&encoded).Encode(events)
	return s2.Encode(nil, encoded.Bytes()), err
}

func decodeBlock(block []byte) (events []*event, err error) {
	encoded, err := s2.Decode(nil, block)
	if err != nil {
		return nil, err
	}
	err = gob.NewDecoder(bytes.NewReader(encoded)).Decode(&events)
	return events, err
}

// A storedEvent is what tells whether a new event with the same key replaces it.
type storedEvent struct {
	key      string
	rank     int64
	position int
}

// findStored returns the session's events that have the key of a new one.
func (u *update) findStored(byKey map[string]*event) (found []storedEvent) {
	for position, e := range u.readEvents(0, min(u.stored.Events, checkpointEvery)) {
		if byKey[e.Key] != nil {
			found = append(found, storedEvent{e.Key, e.Rank, position})
		}
	}
	if u.stored.Events <= checkpointEvery {
		return found
	}
	keys, _ := json.Marshal(slices.Collect(maps.Keys(byKey))) // strings always can be
	u.Read(func(rows *sql.Rows) error {
		var e storedEvent
		err := rows.Scan(&e.key, &e.rank, &e.position)
		found = append(found, e)
		return err
	}, `SELECT key, rank, position FROM event_keys WHERE session = ? AND key IN (SELECT value FROM json_each(?))`, u.session, string(keys))
	return found
}
