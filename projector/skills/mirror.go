package skills

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/hookledger/hookledger/internal/fsx"
)

const (
	skillFile     = "SKILL.md"
	maxMirrorFile = 16 << 20
)

// A Mirror keeps one home's copies of approved skills in the hosts' skill folders.
// It is locked while it is open.
//
// A list in the home names each copy with the hash of what was written. Only a
// file that is on the list and still has that hash is ever removed, and nothing
// is ever overwritten. A copy is listed before it is made, so a kill leaves none
// that is not known.
type Mirror struct {
	// Left are the paths that were left alone, as they are the user's.
	Left []string

	list   string
	hashes map[string]string // by path
	unlock func()
}

func mirrorListPath(homeDir string) string {
	return filepath.Join(homeDir, "data", "skill-mirrors.json")
}

// HasMirror reports whether a home has made any copies.
func HasMirror(homeDir string) bool {
	_, err := os.Stat(mirrorListPath(homeDir))
	return err == nil
}

// OpenMirror waits for any other user of a home's copies.
func OpenMirror(ctx context.Context, homeDir string) (m *Mirror, err error) {
	m = &Mirror{list: mirrorListPath(homeDir)}
	m.unlock, err = fsx.Lock(ctx, filepath.Join(homeDir, "data", "skill-mirrors.lock"), time.Minute)
	if err != nil {
		return nil, err
	}
	b, err := fsx.ReadSmall(m.list, maxMirrorFile)
	if err == nil {
		err = json.Unmarshal(b, &m.hashes)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		m.unlock()
		return nil, fmt.Errorf("%s: %w; delete it, and the copies of skills become yours to remove", m.list, err)
	}
	if m.hashes == nil {
		m.hashes = map[string]string{}
	}
	return m, nil
}

// Close releases the lock.
func (m *Mirror) Close() { m.unlock() }

func (m *Mirror) save() error {
	if len(m.hashes) == 0 {
		return fsx.Remove(m.list)
	}
	b, _ := json.Marshal(m.hashes) // only strings
	return fsx.Update(m.list, b)
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// intact reports whether a path holds a copy as it was written. A link is the user's.
func (m *Mirror) intact(path string) bool {
	file, err := os.Lstat(path)
	if err != nil || !file.Mode().IsRegular() {
		return false
	}
	dir, err := os.Lstat(filepath.Dir(path))
	if err != nil || !dir.IsDir() {
		return false
	}
	b, err := fsx.ReadSmall(path, maxMirrorFile)
	return err == nil && digest(string(b)) == m.hashes[path]
}

// Publish copies a skill into all of the folders that lack it, or into none. It
// returns the paths that hold it.
func (m *Mirror) Publish(name, text string, folders []string) (paths []string, err error) {
	var made []string
	for _, folder := range folders {
		path := filepath.Join(folder, name, skillFile)
		_, listed := m.hashes[path]
		switch {
		case m.intact(path):
		case fsx.IsMissing(filepath.Dir(path)), listed && fsx.IsMissing(path):
			made = append(made, path)
			m.hashes[path] = digest(text)
			err = m.save()
			if err == nil {
				err = createCopy(path, text)
			}
			if err != nil {
				return nil, errors.Join(fmt.Errorf("copy the skill %s: %w", name, err), m.remove(made))
			}
		case !fsx.IsDir(folder):
			return nil, errors.Join(fmt.Errorf("copy the skill %s: %s is not a folder that can be read", name, folder), m.remove(made))
		default:
			m.Left = append(m.Left, path)
			continue
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// createCopy stages the text beside its place, so that no host reads half a file, and
// links it there, which fails if a file has come in the meantime.
func createCopy(path, text string) error {
	staged := stagedFor(path)
	if err := fsx.WriteFile(staged, []byte(text)); err != nil {
		return err
	}
	defer os.Remove(staged)
	err := os.Link(staged, path)
	if err != nil && fsx.IsMissing(path) { // a file system with no links
		return fsx.Rename(staged, path)
	}
	return err
}

func stagedFor(path string) string { return filepath.Join(filepath.Dir(path), ".hookledger-staged") }

// Withdraw removes every copy but those of the given texts. One that was edited
// stays, and is the user's from then on.
func (m *Mirror) Withdraw(keep ...string) error {
	kept := map[string]bool{}
	for _, text := range keep {
		kept[digest(text)] = true
	}
	return m.remove(slices.DeleteFunc(slices.Sorted(maps.Keys(m.hashes)), func(path string) bool { return kept[m.hashes[path]] }))
}

func (m *Mirror) remove(paths []string) (errs error) {
	for _, path := range paths {
		if m.intact(path) {
			if err := os.Remove(path); err != nil {
				errs = errors.Join(errs, err)
				continue
			}
		} else if fsx.HasEntry(path) {
			m.Left = append(m.Left, path)
		}
		_ = os.Remove(stagedFor(path))        // there is one only after a kill
		_ = syscall.Rmdir(filepath.Dir(path)) // refused unless it is an empty folder
		delete(m.hashes, path)
	}
	return errors.Join(errs, m.save())
}
