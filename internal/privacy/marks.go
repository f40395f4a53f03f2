package privacy

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/fsx"
)

const maxMarksFile = 64 << 20

// marksDir has a file of marks for each session of which something was withheld,
// and an empty file for each turn that a fork could copy. Their names are hashes.
func marksDir(home string) string { return filepath.Join(home, "data", "withheld") }

// A markType says what a mark remembers.
type markType string

const (
	// markActive says that a turn was under way during the pause that is its subject.
	markActive markType = "active"
	// markOver says that this turn had ended, or that another had begun.
	markOver markType = "over"
	// markWithin names a turn or a subagent that has seen withheld content.
	markWithin markType = "within"
	// markDropped names a call or a folder of which nothing is kept.
	markDropped markType = "dropped"
	// markOff says that a hook fired where capture was off.
	markOff markType = "off"
	// markForked says that the session may continue one that has marks.
	markForked markType = "forked"
	// markElsewhere says that the session ran on another machine than the one whose
	// pause is its subject.
	markElsewhere markType = "elsewhere"
)

// A mark is one line of a session's file: "TYPE SUBJECT TIME". It holds no content.
type mark struct {
	Type    markType
	Subject string // a hash, or "-"
	At      int64  // in epoch milliseconds
}

// noSubject is the subject of a mark that is about its whole session.
const noSubject = "-"

// marks are what is remembered of one session. Their order does not matter, so
// hooks append them without a lock, and two homes' files can be joined.
type marks struct {
	path string
	all  []mark
}

func hash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}

// readMarks passes over a line that a crash has torn.
func readMarks(path string) (*marks, error) {
	m := &marks{path: path}
	content, err := fsx.ReadSmall(path, maxMarksFile)
	if os.IsNotExist(err) {
		return m, nil
	}
	for line := range strings.Lines(string(content)) {
		var read mark
		if _, err := fmt.Sscanln(line, &read.Type, &read.Subject, &read.At); err == nil {
			m.all = append(m.all, read)
		}
	}
	return m, err
}

// store appends marks to the session's file, durably.
func (m *marks) store(added ...mark) error {
	text := []byte("\n") // which ends any torn line
	for _, one := range added {
		text = fmt.Appendln(text, one.Type, one.Subject, one.At)
	}
	f, err := fsx.Open(m.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND)
	if err != nil {
		return err
	}
	_, err = f.Write(text)
	return errors.Join(err, f.Sync(), f.Close(), fsx.SyncDir(filepath.Dir(m.path)))
}

// has reports whether there is such a mark from no later than at.
func (m *marks) has(typ markType, subject string, at int64) bool {
	return slices.ContainsFunc(m.all, func(one mark) bool {
		return one.Type == typ && one.Subject == subject && one.At <= at
	})
}

// knowsWithheld reports whether the agent had withheld content in its context by then.
func (m *marks) knowsWithheld(at int64) bool {
	return slices.ContainsFunc(m.all, func(one mark) bool {
		entersContext := one.Type != markDropped && one.Type != markPurged && one.Type != markElsewhere
		return entersContext && one.At <= at
	})
}

// A span runs from a session's first event in a pause to the end of the last
// turn that the pause fell in.
type span struct {
	pause        string
	from, latest int64 // the first and the last markActive
	until        int64 // or endless
}

// endless is the end of a span whose turn is still going on.
const endless = int64(1<<63 - 1)

// spans returns a span for each pause that the session was active in.
func (m *marks) spans() []span {
	var spans []span
	find := func(pause string) int {
		return slices.IndexFunc(spans, func(s span) bool { return s.pause == pause })
	}
	for _, one := range m.all {
		if one.Type != markActive {
			continue
		}
		if i := find(one.Subject); i >= 0 {
			spans[i].from = min(spans[i].from, one.At)
			spans[i].latest = max(spans[i].latest, one.At)
		} else {
			spans = append(spans, span{pause: one.Subject, from: one.At, latest: one.At, until: endless})
		}
	}
	for _, one := range m.all {
		if one.Type != markOver {
			continue
		}
		if i := find(one.Subject); i >= 0 && one.At > spans[i].latest {
			spans[i].until = min(spans[i].until, one.At)
		}
	}
	return spans
}

// inSpan reports whether a time is in a turn that a pause fell in.
func (m *marks) inSpan(at int64) bool {
	return slices.ContainsFunc(m.spans(), func(s span) bool { return s.from <= at && at < s.until })
}
