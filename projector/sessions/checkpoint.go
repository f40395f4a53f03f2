package sessions

import (
	"database/sql"
	"encoding/json"
	"fmt"

	"github.com/klauspost/compress/s2"

	"github.com/hookledger/hookledger/projector"
)

const checkpointsTable = `
CREATE TABLE checkpoints (
	session INTEGER, position INTEGER, -- of the first event after it
	state BLOB,                        -- as JSON, compressed with S2
	PRIMARY KEY (session, position)
);`

// checkpointEvery is how many events lie between checkpoints, and so in a block. It has no effect on any answer.
var checkpointEvery = 256

// A checkpoint is a replay's state before one of a session's events. The zero
// checkpoint is the session's start.
type checkpoint struct {
	position int
	state    []byte
}

// checkpointUpTo returns the last checkpoint at or before a position.
func (u *update) checkpointUpTo(position int) (c checkpoint) {
	if position >= checkpointEvery {
		u.Read(func(rows *sql.Rows) error { return rows.Scan(&c.position, &c.state) },
			`SELECT position, state FROM checkpoints WHERE session = ? AND position <= ? ORDER BY position DESC LIMIT 1`,
			u.session, position)
	}
	return c
}

// resume returns a new replay that goes on from a checkpoint.
func (u *update) resume(c checkpoint) *replay {
	s := state{Session: sessionRow{Session: Session{Agent: u.key.agent, ID: u.key.id}}}
	if c.position > 0 {
		text, err := s2.Decode(nil, c.state)
		if err == nil {
			err = json.Unmarshal(text, &s)
		}
		if err != nil {
			u.Err = fmt.Errorf("%w: checkpoint: %w", projector.ErrCorrupt, err)
			s = state{}
		}
	}
	return newReplay(s)
}

func (u *update) writeCheckpoint(s *state) {
	text, err := json.Marshal(s)
	if err != nil {
		return // a time past the year 9999; updates then start from an earlier checkpoint
	}
	u.Exec(`REPLACE INTO checkpoints VALUES (?, ?, ?)`, u.session, s.Session.Events, s2.Encode(nil, text))
}
