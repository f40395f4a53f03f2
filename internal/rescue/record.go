package rescue

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/internal/fsx"
)

// A Call is the record of what was kept before one tool call, or one restore.
type Call struct {
	KeptAt time.Time `json:"-"` // the record's name has it
	// Home is the hookledger home whose hook kept it.
	Home      string `json:"home,omitempty"`
	Agent     string `json:"agent,omitempty"`
	SessionID string `json:"session_id,omitempty"`
	TurnID    string `json:"turn_id,omitempty"`
	CallID    string `json:"call_id,omitempty"`
	Project   string `json:"project,omitempty"`
	Tool      string `json:"tool,omitempty"`
	// Key and Command are as the call's event has them, and empty if none was recorded.
	Key     string `json:"key,omitempty"`
	Command string `json:"command,omitempty"`

	Copies []Copy `json:"copies,omitempty"`
	// Committed are the files that were not copied, since git has them. Their Hash names git's blob.
	// They tell what a turn began with, and that an earlier copy is out of date.
	Committed []Copy `json:"committed,omitempty"`
	// Folders have the modes of the deleted folders that held copies.
	Folders []Copy `json:"folders,omitempty"`

	dir, name string // of the store's folder, and of the record
}

// A Copy is a file, a symbolic link or an empty folder as it was.
type Copy struct {
	// Path is absolute, and led through no link.
	Path string      `json:"path"`
	Mode fs.FileMode `json:"mode"`
	Size int64       `json:"size,omitempty"`
	Hash string      `json:"hash,omitempty"`
	// Deleted says that the call would delete the file, and not overwrite it.
	Deleted bool `json:"deleted,omitempty"`
	// Precaution says that the call's targets were not known, so it may have left the file alone.
	Precaution bool `json:"precaution,omitempty"`
	// Staged says that this is the content in git's index, which differed from the file's.
	Staged bool `json:"staged,omitempty"`
}

func randomName() string { return strconv.FormatUint(rand.Uint64(), 36) }

func shortHash(text string) string { return fmt.Sprintf("%016x", xxhash.Sum64String(text)) }

func (c *Call) files() int { return len(c.Copies) + len(c.Committed) }

func (c *Call) recordPath() string { return filepath.Join(c.dir, "calls", c.name) }

// create writes a new record. Readers pass over one that is not whole.
func (c *Call) create(dir string) error {
	c.dir = dir
	c.name = strconv.FormatInt(c.KeptAt.UnixNano(), 10) + "-" + shortHash(c.SessionID) + "-" + randomName()
	return appendTo(c.recordPath(), os.O_CREATE|os.O_EXCL, c.encode())
}

func appendTo(path string, flag int, data []byte) error {
	f, err := fsx.Open(path, os.O_WRONLY|os.O_APPEND|flag)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}

func (c *Call) encode() []byte {
	data, _ := json.Marshal(c.withPaths(quoteBytes)) // it has nothing that JSON cannot hold
	return append(data, '\n')
}

// withPaths returns the call with each path rewritten.
func (c *Call) withPaths(rewrite func(string) string) *Call {
	changed := *c
	for _, list := range [...]*[]Copy{&changed.Copies, &changed.Committed, &changed.Folders} {
		*list = slices.Clone(*list)
		for i := range *list {
			(*list)[i].Path = rewrite((*list)[i].Path)
		}
	}
	return &changed
}

// quoteBytes quotes a path that JSON would change. No absolute path starts with a quote.
func quoteBytes(path string) string {
	if utf8.ValidString(path) {
		return path
	}
	return strconv.Quote(path)
}

func unquoteBytes(path string) string {
	unquoted, err := strconv.Unquote(path)
	if err != nil {
		return path
	}
	return unquoted
}

// readCalls returns the records in one of the store's folders whose names hold a text,
// oldest first. One that is damaged has no copies.
func readCalls(dir, inName string) ([]*Call, error) {
	if !wasUsed(dir) {
		return nil, nil
	}
	entries, err := fsx.ReadDir(filepath.Join(dir, "calls"))
	if err != nil {
		return nil, err
	}
	var calls []*Call
	for _, entry := range entries {
		stamp, _, _ := strings.Cut(entry.Name(), "-")
		nanoseconds, err := strconv.ParseInt(stamp, 10, 64)
		if err != nil || !strings.Contains(entry.Name(), inName) {
			continue
		}
		call := &Call{KeptAt: time.Unix(0, nanoseconds), dir: dir, name: entry.Name()}
		data, err := os.ReadFile(call.recordPath())
		if errors.Is(err, fs.ErrNotExist) {
			continue // it has just been removed
		}
		if err != nil {
			return nil, err
		}
		for line := range bytes.Lines(data) {
			_ = json.Unmarshal(line, call) // a line that was cut off adds nothing
		}
		calls = append(calls, call.withPaths(unquoteBytes))
	}
	return calls, nil
}

// Calls returns the records that have not lapsed, oldest first.
func (s Store) Calls(now time.Time) ([]*Call, error) { return s.calls("", now) }

// CallsOf is Calls for one session. It reads no other session's records.
func (s Store) CallsOf(agent, session string, now time.Time) ([]*Call, error) {
	calls, err := s.calls(shortHash(session), now)
	return slices.DeleteFunc(calls, func(c *Call) bool { return c.Agent != agent || c.SessionID != session }), err
}

func (s Store) calls(inName string, now time.Time) ([]*Call, error) {
	var all []*Call
	for _, dir := range s.dirs {
		calls, err := readCalls(dir, inName)
		if err != nil {
			return nil, err
		}
		all = append(all, calls...)
	}
	all = slices.DeleteFunc(all, func(c *Call) bool { return c.hasLapsed(now) })
	slices.SortStableFunc(all, func(a, b *Call) int { return a.KeptAt.Compare(b.KeptAt) })
	return slices.CompactFunc(all, isEcho), nil
}

// isEcho reports whether two records are of one call, for which a host fired two hooks.
func isEcho(a, b *Call) bool {
	const window = 5 * time.Second
	sameCall := a.CallID == b.CallID || a.CallID == "" || b.CallID == ""
	closeInTime := a.KeptAt.Sub(b.KeptAt).Abs() < window
	sameTurn := a.SessionID == b.SessionID && a.TurnID == b.TurnID
	bothRecorded := a.Key != "" && b.Key != "" && a.Key != b.Key
	mayBeSame := sameCall && closeInTime && sameTurn
	if !mayBeSame || bothRecorded {
		return false
	}
	return slices.Equal(a.Copies, b.Copies) && slices.Equal(a.Committed, b.Committed)
}
