//go:build slow

package soak

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/hookledger/hookledger/internal/fsx"
)

// cutPower zeroes the end of a session that is in use, as a power cut does, and
// fires its next event. Then it restores the lost lines from a backup. Both must
// be in the ledger in the end, like any acknowledged event.
func (s *soak) cutPower(ctx context.Context, r *rand.Rand) {
	pause(ctx, r, 3*time.Second)
	if ctx.Err() != nil || !s.wants("event restored") {
		return
	}
	// A purge cannot see the lost lines, and so keeps a backup from restoring any.
	s.purging.Lock()
	defer s.purging.Unlock()
	h := &s.hosts
	h.Lock()
	defer h.Unlock()
	session := h.open[r.IntN(len(h.open))]
	backup := s.zeroTail(ctx, r, session)
	if backup == "" {
		return
	}
	s.count("tail zeroed")
	next := h.prompt(session)
	next.acknowledged = s.fire(next, fate{})
	for range 20 {
		if s.try(fate{}, "replay", "--from", "file://"+backup) {
			s.count("event restored")
			return
		}
		time.Sleep(500 * time.Millisecond) // the disk was full
	}
}

// zeroTail returns the file of the lines that it has damaged, or "" if it has not.
func (s *soak) zeroTail(ctx context.Context, r *rand.Rand, session string) (backup string) {
	dir := filepath.Join(s.home, "sessions", "claude", session)
	live := filepath.Join(dir, "events.jsonl")
	if _, err := os.Stat(live); err != nil || session == "" {
		return ""
	}
	backup = filepath.Join(s.outside, session+".jsonl")
	if _, err := os.Stat(backup); err == nil {
		return "" // once is enough for a session
	}
	unlock, err := fsx.Lock(ctx, filepath.Join(dir, "events.lock"), time.Second)
	if err != nil {
		return ""
	}
	defer unlock()
	content, err := os.ReadFile(live)
	if err != nil || !bytes.HasSuffix(content, []byte("\n")) {
		return "" // it has just been compressed, or a hook was killed
	}
	from := len(content) - 1 - r.IntN(min(len(content), 1<<(8+r.IntN(7))))
	lines := content[bytes.LastIndexByte(content[:from], '\n')+1:]
	if bytes.Contains(lines, []byte(`"purged":true`)) || bytes.Contains(lines, []byte(`"blob":`)) {
		return "" // a purge syncs what it writes, and a file of lines has no blobs
	}
	if err := errors.Join(os.WriteFile(backup, lines, 0o600), zeroFrom(live, from, r.IntN(2) == 0)); err != nil {
		s.fault("the tail cannot be zeroed: %v", err)
	}
	return backup
}

func zeroFrom(path string, from int, keepTime bool) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = f.WriteAt(make([]byte, int(info.Size())-from), int64(from))
	err = errors.Join(err, f.Close())
	if keepTime {
		err = errors.Join(err, os.Chtimes(path, time.Time{}, info.ModTime()))
	}
	return err
}

// prompt makes up an event in a given session.
func (h *hosts) prompt(session string) *firing {
	f := &firing{mark: fmt.Sprintf("mark%dx", len(h.firings)), session: session, unique: true}
	f.payload = fmt.Appendf(nil, `{"hook_event_name":"UserPromptSubmit","session_id":%q,"cwd":"/projects/parser","prompt_id":%q,"prompt":"go on with %[2]s"}`, session, f.mark)
	h.firings = append(h.firings, f)
	return f
}
