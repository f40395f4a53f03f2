package recall

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/taxonomy"
)

const (
	// heldLockTimeout is for a hook that fires twice. The other process needs a millisecond.
	heldLockTimeout = 100 * time.Millisecond
	// heldEvents is how many of a session's events a note is assumed to last, on a
	// host that compacts without saying so.
	heldEvents = 200
	maxHeld    = 256 << 10
	// afterCompaction marks the notes that were sent when a compaction restarted the session.
	afterCompaction = "compact"
)

// held tracks the notes that a host still has in its context: a file with a line for each
// note, "name seq [reason]", below a line for its edition. Whatever goes wrong with it, a
// note is sent once more.
type held struct {
	path   string // empty for a host that keeps nothing
	intake adapters.Intake
	lines  string
}

func (s *Store) heldBy(e *envelope.HookEventEnvelope, intake adapters.Intake) *held {
	h := &held{intake: intake}
	if s.HeldDir != "" && intake.Keeps != adapters.KeepsNothing && e.SessionID != envelope.UnknownSession {
		name := xxhash.Sum64String(e.Agent + "\x00" + e.SessionID + "\x00" + e.SubagentID)
		h.path = filepath.Join(s.HeldDir, strconv.FormatUint(name, 16))
	}
	return h
}

func (h *held) exists() bool {
	_, err := os.Stat(h.path)
	return err == nil
}

func (h *held) read() {
	if b, err := fsx.ReadSmall(h.path, maxHeld); err == nil {
		h.lines = "\n" + string(b)
	}
}

// open reads the file, and keeps another hook waiting until done is called.
// Sessions share a few locks, as a lock's file is never removed.
func (h *held) open(ctx context.Context) (done func()) {
	if h.path == "" {
		return func() {}
	}
	done, err := fsx.Lock(ctx, filepath.Join(filepath.Dir(h.path), h.path[len(h.path)-1:]+".lock"), heldLockTimeout)
	h.read()
	if err != nil {
		return func() {}
	}
	return done
}

func (h *held) has(n Note, e *envelope.HookEventEnvelope) bool {
	name := heldName(n.ID, n.Type, n.Text)
	at := strings.LastIndex(h.lines, "\n"+name+" ")
	if at < 0 || h.intake.Keeps == adapters.KeepsUntilCompaction {
		return at >= 0
	}
	digits, _, _ := strings.Cut(h.lines[at+len(name)+2:], " ")
	seq, _ := strconv.ParseInt(digits, 10, 64)
	return e.Seq-seq < heldEvents
}

// lacking returns the notes to send: those for the system prompt, and the others that are not held.
func (h *held) lacking(notes []Note, e *envelope.HookEventEnvelope) (system, fresh []Note) {
	for _, n := range notes {
		if n.Standing && h.intake.System {
			system = append(system, n)
		} else if !h.has(n, e) {
			fresh = append(fresh, n)
		}
	}
	return system, fresh
}

func (h *held) add(notes []Note, e *envelope.HookEventEnvelope, from edition) error {
	if h.path == "" {
		return nil
	}
	lines := []byte(from.line())
	for _, n := range notes {
		lines = fmt.Appendf(lines, "%s %d %.20s\n", heldName(n.ID, n.Type, n.Text), e.Seq, e.Data.Reason)
	}
	flag := os.O_APPEND
	if h.lines == "" { // its notes were withdrawn, or it is too long to read
		flag = os.O_TRUNC
	}
	f, err := fsx.Open(h.path, os.O_WRONLY|os.O_CREATE|flag)
	if err != nil {
		return err
	}
	_, err = f.Write(lines)
	return errors.Join(err, f.Close())
}

// update starts afresh if an event says that the host has lost its context.
func (h *held) update(e *envelope.HookEventEnvelope) error {
	if h.path == "" || !losesContext(e) {
		return nil
	}
	// A host may restart the session before it says that the compaction is over,
	// and a restart may fire twice. What was sent then is still there.
	h.read()
	sentSinceCompaction := strings.HasSuffix(h.lines, " "+afterCompaction+"\n")
	if sentSinceCompaction && e.Kind != taxonomy.CompactBefore && !wasReset(e) {
		return nil
	}
	return fsx.Remove(h.path)
}

// losesContext tells a compaction or a restart that empties the conversation from a start or a resumption.
func losesContext(e *envelope.HookEventEnvelope) bool {
	return e.Kind != taxonomy.SessionStart || wasReset(e) || e.Data.Reason == afterCompaction
}

func wasReset(e *envelope.HookEventEnvelope) bool {
	return e.Data.Reason == "clear" || e.Data.Reason == "reset"
}
