package hermes

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
)

// Until mid-2026 Hermes also wrote each session to sessions/session_ID.json, a snapshot,
// and a chat's to sessions/ID.jsonl, a log. Neither has token counts. Either may have
// messages that the other lacks, so both give a message the same id.

func isSnapshot(v normalize.Value) bool {
	return v.Has("session_id") && v.Has("session_start") && v.Get("messages").IsArray()
}

func isLogLine(v normalize.Value) bool {
	isMessage := v.Has("role") && v.Has("content") && v.Get("timestamp").IsString()
	isAnotherHosts := v.Has("type") || v.Has("message")
	return v.Get("role").String() == "session_meta" || isMessage && !isAnotherHosts
}

func readLog(r *adapters.Reading, lines []normalize.Value) {
	if r.Path == "" {
		readSessionFile(r, transcript.MadeUpID(time.Time{}, lines[0].JSON()), lines[0], lines)
		return
	}
	id := transcript.Stem(r.Path)
	info := lines[0]
	if !info.Has("platform") {
		info, _ = transcript.ReadJSON(filepath.Join(filepath.Dir(r.Path), "session_"+id+".json")) // it may have none
	}
	readSessionFile(r, id, info, lines)
}

// readSessionFile reads a snapshot or a log, unless the database has that session too.
func readSessionFile(r *adapters.Reading, id string, info normalize.Value, rows []normalize.Value) {
	if r.Path != "" && isInDatabase(r, id) {
		return
	}
	s := sessionOfFile(id, info, rows)
	var earlier []string
	if r.Path != "" {
		dir := filepath.Dir(r.Path)
		s.routing.Sender = senderIndex.Load(filepath.Join(dir, "sessions.json"), indexSenders)[id]
		earlier = snapshotsBefore(dir, id)
	}
	switch review := reviewIndex(s.messages); {
	case review >= 0:
		markCopied(s.messages[:review])
		s.routing.Headless = true
		s.parentID = findOriginal(s, earlier).id
	case headLength(s.messages) >= 0:
		parent := findOriginal(s, earlier)
		markInherited(parent.messages, s.messages)
		s.forkedFrom = parent.id
	}
	s.emit(r)
}

func isInDatabase(r *adapters.Reading, id string) bool {
	path := filepath.Join(filepath.Dir(filepath.Dir(r.Path)), "state.db")
	err := r.WithDatabase(path, func(db adapters.DB) error {
		_, err := db.One(`SELECT role FROM messages WHERE session_id = ?`, id)
		return err
	})
	return err == nil
}

func sessionOfFile(id string, info normalize.Value, rows []normalize.Value) *session {
	s := &session{id: id, routing: envelope.Routing{Platform: info.Get("platform").String(), Model: info.Get("model").String()}}
	s.hasGaps = true
	// The id says best when a session began: session_start is when its process did.
	named, err := time.ParseInLocation(idTime, id[:min(len(id), len(idTime))], time.Local)
	s.started = named.UTC()
	if err != nil {
		s.started = localTime(info.Get("session_start", "timestamp").String())
	}
	times := map[uint64]int{}
	at := s.started
	for _, row := range rows {
		m := newMessage(row)
		times[m.fingerprint]++
		m.id = transcript.MadeUpID(time.Time{}, strconv.Itoa(times[m.fingerprint])+" "+m.name)
		if !at.IsZero() { // a snapshot's messages have no times, only an order
			at = at.Add(time.Millisecond)
		}
		at = cmp.Or(localTime(row.Get("timestamp").String()), at)
		m.at = at
		s.messages = append(s.messages, m)
	}
	return s
}

const idTime = "20060102_150405"

// localTime parses a time that Hermes wrote, mostly with no zone. It gives zero for anything else.
func localTime(text string) time.Time {
	for _, layout := range [...]string{"2006-01-02T15:04:05", time.RFC3339} {
		at, err := time.ParseInLocation(layout, text, time.Local)
		if err == nil {
			return at.UTC().Truncate(time.Millisecond)
		}
	}
	return time.Time{}
}

// reviewIndex returns where a background review begins, or -1. That is a session of
// its own, in which Hermes reads a copy of a conversation for things to remember.
func reviewIndex(messages []message) int {
	return slices.IndexFunc(messages, func(m message) bool { return m.role == "user" && isReview(m.text) })
}

// snapshotsBefore lists the snapshots of the sessions that began before one, latest first.
func snapshotsBefore(dir, id string) []string {
	const searched = 50
	paths := slices.DeleteFunc(snapshotsIn(dir), func(path string) bool {
		return strings.TrimPrefix(transcript.Stem(path), "session_") >= id
	})
	slices.Reverse(paths)
	return paths[:min(len(paths), searched)]
}

// findOriginal returns the session that another was copied from, which no file records:
// of the latest that begin alike, the one that it repeats most of. It may be empty.
func findOriginal(copied *session, snapshots []string) *session {
	const compared = 3
	original, longest, alike := new(session), -1, 0
	start, _ := conversation(copied.messages)
	tail := copied.messages[max(headLength(copied.messages), 0):]
	for _, path := range snapshots {
		if len(start) == 0 || alike == compared {
			break
		}
		info, _ := transcript.ReadJSON(path) // a damaged one is reported when it is read itself
		other := sessionOfFile(info.Get("session_id").String(), info, slices.Collect(info.Get("messages").Elements()))
		otherStart, _ := conversation(other.messages)
		if len(otherStart) == 0 || otherStart[0] != start[0] || reviewIndex(other.messages) >= 0 {
			continue
		}
		alike++
		if n := repeatedLength(other.messages, tail); n > longest {
			original, longest = other, n
		}
	}
	return original
}

var senderIndex transcript.Index[map[string]string]

// indexSenders returns who each chat's latest session is with, by its id, from sessions.json.
func indexSenders(list normalize.Value) map[string]string {
	senders := map[string]string{}
	for _, entry := range list.Members() {
		senders[entry.Get("session_id").String()] = entry.Get("origin.user_id").String()
	}
	return senders
}
