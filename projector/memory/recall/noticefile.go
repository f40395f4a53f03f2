package recall

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
)

// Notices wait beside the index, in a file for each scope that has any. So a hook
// with nothing to show only fails to open two files. The keys of those that have been shown
// are kept apart from the projection, so that a rebuild shows nothing again.

const (
	noticesPrefix = "notices-"
	maxNoticeFile = 256 << 20
)

func noticesName(scope string) string {
	return noticesPrefix + strings.TrimSuffix(strings.TrimPrefix(FileName(scope), "recall-"), ".idx") + ".json"
}

// PublishNotices makes a folder hold exactly those of the notices, by scope, that
// are not in shownFile.
func PublishNotices(dir, shownFile string, byScope map[string][]Notice) error {
	shown, err := readShown(shownFile)
	if err != nil {
		return err
	}
	written := map[string]bool{}
	for scope, notices := range byScope {
		notices = shown.without(notices)
		if len(notices) == 0 {
			continue
		}
		content, err := json.Marshal(notices)
		if err != nil {
			return err
		}
		path := filepath.Join(dir, noticesName(scope))
		if err := fsx.Update(path, content); err != nil {
			return err
		}
		written[path] = true
	}
	for _, path := range noticeFiles(dir) {
		if !written[path] {
			err = errors.Join(err, fsx.Remove(path))
		}
	}
	return err
}

func noticeFiles(dir string) (paths []string) {
	entries, _ := fsx.ReadDir(dir) // a folder that cannot be read has no index either, which is reported
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), noticesPrefix) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// TakeNotice returns the line to show the user at an event, or "". The same change is
// never returned again, so it is kept for an event that the owner is there to see.
func (s *Store) TakeNotice(ctx context.Context, e *envelope.HookEventEnvelope) (string, error) {
	if s.ShownFile == "" || !ownerIsPresent(e, s.Headless) {
		return "", nil
	}
	var paths []string
	for _, scope := range [...]string{Scope(e.Project), GlobalScope} {
		path := filepath.Join(s.Dir, noticesName(scope))
		if _, err := os.Stat(path); err == nil {
			paths = append(paths, path)
		}
	}
	notices, err := s.takeNotices(ctx, paths)
	for i := range notices {
		notices[i].dropOldWords(e)
	}
	return noticeLine(notices), err
}

// TakeEveryNotice is TakeNotice for all projects, where no host is involved.
func (s *Store) TakeEveryNotice(ctx context.Context) (string, error) {
	notices, err := s.takeNotices(ctx, noticeFiles(s.Dir))
	return noticeLine(notices), err
}

// PeekEveryNotice returns the line that TakeEveryNotice would, and leaves it to be shown again.
func (s *Store) PeekEveryNotice() (string, error) {
	notices, err := s.readNotices(noticeFiles(s.Dir))
	return noticeLine(notices), err
}

func (s *Store) takeNotices(ctx context.Context, paths []string) ([]Notice, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	unlock, err := fsx.Lock(ctx, s.ShownFile+".lock", heldLockTimeout)
	if errors.Is(err, fsx.ErrLocked) {
		return nil, nil // a later hook shows what is left
	}
	if err != nil {
		return nil, err
	}
	defer unlock()
	notices, err := s.readNotices(paths)
	if err != nil {
		return nil, err
	}
	if err := markShown(s.ShownFile, notices); err != nil {
		return nil, err
	}
	for _, path := range paths {
		err = errors.Join(err, fsx.Remove(path))
	}
	return notices, err
}

// readNotices returns the files' notices that have not been shown. A sync may have published one while a hook took it.
func (s *Store) readNotices(paths []string) (all []Notice, err error) {
	for _, path := range paths {
		content, err := fsx.ReadSmall(path, maxNoticeFile)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var notices []Notice
		if err == nil {
			err = json.Unmarshal(content, &notices)
		}
		if err != nil {
			return nil, fmt.Errorf("read %s: %w; run hookledger memory rebuild", path, err)
		}
		all = append(all, notices...)
	}
	shown, err := readShown(s.ShownFile)
	return shown.without(all), err
}

// shownKeys are the keys of the notices that have been shown.
type shownKeys map[string]bool

func readShown(path string) (shownKeys, error) {
	content, err := fsx.ReadSmall(path, maxNoticeFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	shown := shownKeys{}
	for key := range strings.FieldsSeq(string(content)) {
		shown[key] = true
	}
	return shown, nil
}

func (shown shownKeys) without(notices []Notice) []Notice {
	return slices.DeleteFunc(notices, func(n Notice) bool {
		return slices.ContainsFunc(n.Keys, func(key string) bool { return shown[key] })
	})
}

func markShown(path string, notices []Notice) error {
	var lines []byte
	for _, n := range notices {
		lines = fmt.Appendln(lines, strings.Join(n.Keys, " "))
	}
	if len(lines) == 0 {
		return nil
	}
	return fsx.AppendLines(path, lines)
}
