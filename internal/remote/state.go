package remote

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/sinks"
)

// The files that each sink has in data/sinks, after a hash of its label.
const (
	stateFile    = ".json"
	setAsideFile = ".aside"
	lockFile     = ".lock"
)

func sinkPath(home home.Home, label, file string) string {
	return home.Path("data", "sinks", fmt.Sprintf("%016x%s", xxhash.Sum64String(label), file))
}

// A state is how far a sink has got. It holds no secret, and nothing of an event's content.
type state struct {
	Label     string    `json:"label"`
	Selection selection `json:"selection"`
	// SinceChecked is missing from the first release's states; see config.Since.Corrected.
	SinceChecked bool `json:"since_checked,omitempty"`
	// Cursor is behind the last batch that was acknowledged whole, and After names
	// the last record that was of the next.
	Cursor sinks.Cursor `json:"cursor"`
	After  string       `json:"after,omitempty"`
	// StreamID is that of the sink's stream, when it was last asked for. The
	// cursor holds for that stream only.
	StreamID string    `json:"stream_id,omitempty"`
	LastSent time.Time `json:"last_sent,omitzero"`
	// InFlight says that the sink may have events from beyond the cursor, and
	// Reselected that it may have some that Selection leaves out.
	InFlight   bool `json:"in_flight,omitempty"`
	Reselected bool `json:"reselected,omitempty"`
}

// readState returns the zero state for a sink that has none. A damaged one is
// an error: starting over could send what an earlier "now" kept back.
func readState(path string) (s state, err error) {
	content, err := fsx.ReadSmall(path, 4<<20)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	if err == nil && json.Unmarshal(content, &s) != nil {
		err = fmt.Errorf("%s is damaged; delete it to send this sink everything again", path)
	}
	return s, err
}

// follow brings a state in line with the config, which was written at the given
// time, and reports whether that changed it. A sink that is now to get more
// starts over, since a cursor cannot say what was left out.
func (s *state) follow(c *home.Settings, sink *config.Sink, written time.Time) (changed bool, err error) {
	next := selection{Since: sink.Start().Text, From: s.Selection.From, Filter: sink.Filter, Capture: c.Capture}
	next.Renamed = c.ListedByRenaming(&sink.Filter)
	if next.Since != s.Selection.Since {
		next.From, err = sink.Start().Time(written)
		if err != nil {
			return false, err
		}
		next.From = next.From.Truncate(time.Millisecond) // as events' times are
	} else if !s.SinceChecked {
		next.From = sink.Start().Corrected(next.From, time.Now())
	}
	narrower := s.Selection.covers(&next)
	if !narrower {
		s.Cursor, s.After = "", ""
	}
	differs := !narrower || !next.covers(&s.Selection)
	changed = differs || next.Since != s.Selection.Since
	hasSent := s.InFlight || !s.LastSent.IsZero()
	s.Reselected = s.Reselected || differs && hasSent
	s.Label, s.Selection, s.SinceChecked = sink.Label(), next, true
	return changed, nil
}

// recordName tells a record from the others in its batch.
func recordName(e *envelope.HookEventEnvelope) string {
	return e.IdempotencyKey + "." + strconv.FormatInt(e.Revision, 10) + "." + strconv.FormatBool(e.Partial)
}

// An eventRef names an event, such as one that a sink refused. The event stays in the ledger
// alone, so a purge has nothing to erase here.
type eventRef struct {
	Agent   string `json:"agent"`
	Session string `json:"session_id"`
	Key     string `json:"idempotency_key"`
}

func refOf(e *envelope.HookEventEnvelope) eventRef {
	return eventRef{e.Agent, e.SessionID, e.IdempotencyKey}
}

// readSetAside returns each event that is set aside, once.
func readSetAside(path string) (all []eventRef, err error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	seen := map[eventRef]bool{}
	for line := range bytes.Lines(content) {
		if a := (eventRef{}); json.Unmarshal(line, &a) == nil && !seen[a] {
			all = append(all, a)
			seen[a] = true
		}
	}
	return all, err
}

func encodeRefs(all []eventRef) (lines []byte) {
	for _, a := range all {
		line, _ := json.Marshal(a) // strings only
		lines = append(append(lines, line...), '\n')
	}
	return lines
}
