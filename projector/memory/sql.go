package memory

import (
	"database/sql"
	"time"
)

// OwnSession is an SQL condition: the events row e is not in a subagent's session.
const OwnSession = `NOT EXISTS (SELECT 1 FROM children c WHERE c.agent = e.agent AND c.session = e.session)`

// OwnPrompt is an SQL condition: the events row e has a prompt, and is not in a subagent's session.
const OwnPrompt = `prompt != '' AND ` + OwnSession

// Millis scans a time that is stored as milliseconds.
type Millis struct{ To *time.Time }

// Scan implements sql.Scanner.
func (m Millis) Scan(value any) error {
	var n sql.NullInt64
	err := n.Scan(value)
	if n.Valid {
		*m.To = time.UnixMilli(n.Int64).UTC()
	}
	return err
}
