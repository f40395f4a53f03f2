package store

import (
	"context"
	"io"
	"os"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/rawjson"
)

// SessionIndexPath returns the path of the list of sessions.
func (s *Store) SessionIndexPath() string { return s.Path("data", "session_index.jsonl") }

// KeepsSessionIndex reports whether sessions are added to that list.
func (s *Store) KeepsSessionIndex() bool { return !s.options.NoSessionIndex }

// LockSessionIndex takes the lock on the list of sessions.
func (s *Store) LockSessionIndex(ctx context.Context, wait time.Duration) (unlock func(), err error) {
	return fsx.Lock(ctx, s.Path("data", "session_index.lock"), wait)
}

// IndexSession adds the line for a session, given its first session.start.
func (s *Store) IndexSession(e *envelope.HookEventEnvelope) error {
	if !s.KeepsSessionIndex() || e.Purged {
		return nil
	}
	return s.addListing(RefOf(e.Agent, e.SessionID), listingOf(e))
}

func listingOf(e *envelope.HookEventEnvelope) []byte {
	line := []byte{'{'}
	for _, field := range [...][2]string{
		{"session_id", e.SessionID}, {"agent", e.Agent},
		{"platform", e.Routing.Platform}, {"source", e.Routing.Source}, {"model", e.Routing.Model},
		{"captured_at", e.CapturedAt.UTC().Format(envelope.TimeLayout)},
	} {
		line = rawjson.AppendName(line, field[0])
		if field[1] == "" {
			line = append(line, "null"...)
		} else {
			line = rawjson.AppendQuote(line, field[1])
		}
	}
	return append(line, "}\n"...)
}

func (s *Store) addListing(ref Ref, line []byte) error {
	unlock, err := s.LockSessionIndex(context.Background(), hookWait/2)
	if err != nil {
		return err
	}
	defer unlock()
	if s.SessionIndexIsZeroed() {
		_ = s.ReportLoss(ref) // else check finds the missing lines
	}
	return fsx.AppendLines(s.SessionIndexPath(), line)
}

// SessionIndexIsZeroed reports whether a power cut has taken the end of the list of sessions.
func (s *Store) SessionIndexIsZeroed() bool {
	f, err := fsx.Open(s.SessionIndexPath(), os.O_RDONLY)
	if err != nil {
		return false
	}
	defer f.Close()
	size, err := f.Seek(0, io.SeekEnd)
	return err == nil && s.KeepsSessionIndex() && fsx.EndsInZero(f, size)
}

// DropEmptySessionIndex removes a list that has no lines, as a power cut may
// leave it, and reports whether there was one.
func (s *Store) DropEmptySessionIndex(ctx context.Context) bool {
	isEmpty := func() bool {
		info, err := os.Stat(s.SessionIndexPath())
		return err == nil && info.Size() == 0
	}
	if !s.KeepsSessionIndex() || !isEmpty() {
		return false
	}
	unlock, err := s.LockSessionIndex(ctx, hookWait)
	if err != nil {
		return false
	}
	defer unlock()
	return isEmpty() && os.Remove(s.SessionIndexPath()) == nil
}

// ListedIn returns the session that a line of the list is for, if the line is whole.
func ListedIn(line []byte) (ref Ref, ok bool) {
	text := string(line)
	if !strings.HasSuffix(text, "\n") || rawjson.Valid(text, 64) != nil {
		return ref, false
	}
	var agent, session string
	for name, value := range rawjson.Members(text) {
		if value[0] != '"' {
			continue
		}
		switch name {
		case "agent":
			agent = rawjson.Unquote(value)
		case "session_id":
			session = rawjson.Unquote(value)
		}
	}
	return RefOf(agent, session), session != ""
}
