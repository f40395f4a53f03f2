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

// A Mirror keeps copies of approved skills in the hosts' skill folders.
//
// A list in the home names each copy with the hash of what was written. Only a
// file that is on the list and still has that hash is ever removed, and nothing
// is ever overwritten. A copy is listed before it is made, so a kill leaves none
// that is not known.

const (
	skillFile = "SKILL.md"
	maxFile   = 16 << 20
)

// A Mirror is one home's copies, open and locked.
type Mirror struct {
	// Left are the paths that were left alone, as they are the user's.
	Left []string

	list   string
	hashes map[string]string // by path
	unlock func()
}

func listIn(homeDir string) string { return filepath.Join(homeDir, "data", "skill-mirrors.json") }

// HasMirror reports whether a home has made any copies.
func HasMirror(homeDir string) bool {
	_, err := os.Stat(listIn(homeDir))
	return err == nil
}

// OpenMirror waits for any other user of a home's copies.
func OpenMirror(ctx context.Context, homeDir string) (s *Mirror, err error) {
	s = &Mirror{list: listIn(homeDir)}
	if s.unlock, err = fsx.Lock(ctx, filepath.Join(homeDir, "data", "skill-mirrors.lock"), time.Minute); err != nil {
		return nil, err
	}
	b, err := fsx.ReadSmall(s.list, maxFile)
	if err == nil {
		err = json.Unmarshal(b, &s.hashes)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.unlock()
		return nil, fmt.Errorf("%s: %w; delete it, and the copies of skills become yours to remove", s.list, err)
	}
	if s.hashes == nil {
		s.hashes = map[string]string{}
	}
	return s, nil
}

// Close lets the next user in.
func (s *Mirror) Close() { s.unlock() }

func (s *Mirror) save() error {
	if len(s.hashes) == 0 {
		return fsx.Remove(s.list)
	}
	b, _ := json.Marshal(s.hashes) // only strings
	return fsx.Update(s.list, b)
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// intact reports whether a path holds a copy as it was written. A link is the user's.
func (s *Mirror) intact(path string) bool {
	file, errFile := os.Lstat(path)
	dir, errDir := os.Lstat(filepath.Dir(path))
	if errFile != nil || errDir != nil || !file.Mode().IsRegular() || !dir.IsDir() {
		return false
	}
	b, err := fsx.ReadSmall(path, maxFile)
	return err == nil && digest(string(b)) == s.hashes[path]
}

func isMissing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// Publish copies a skill into all of the folders that lack it, or into none. It
// returns the paths that hold it.
func (s *Mirror) Publish(name, text string, folders []string) (paths []string, err error) {
	var made []string
	for _, folder := range folders {
		path := filepath.Join(folder, name, skillFile)
		_, listed := s.hashes[path]
		switch {
		case s.intact(path):
		case isMissing(filepath.Dir(path)), listed && isMissing(path):
			made, s.hashes[path] = append(made, path), digest(text)
			if err = s.save(); err == nil {
				err = create(path, text)
			}
			if err != nil {
				return nil, errors.Join(fmt.Errorf("copy the skill %s: %w", name, err), s.remove(made))
			}
		case !exists(folder):
			return nil, errors.Join(fmt.Errorf("copy the skill %s: %s is not a folder that can be read", name, folder), s.remove(made))
		default:
			s.Left = append(s.Left, path)
			continue
		}
		paths = append(paths, path)
	}
	return paths, nil
}

func exists(folder string) bool {
	info, err := os.Stat(folder)
	return err == nil && info.IsDir()
}

// create stages the text beside its place, so that no host reads half a file, and
// links it there, which fails if a file has come in the meantime.
func create(path, text string) error {
	staged := stagedFor(path)
	if err := fsx.WriteFile(staged, []byte(text)); err != nil {
		return err
	}
	defer os.Remove(staged)
	err := os.Link(staged, path)
	if err != nil && isMissing(path) { // a file system with no links
		return fsx.Rename(staged, path)
	}
	return err
}

func stagedFor(path string) string { return filepath.Join(filepath.Dir(path), ".hookledger-staged") }

// Withdraw removes every copy but those of the given texts. One that was edited
// stays, and is the user's from then on.
func (s *Mirror) Withdraw(keep ...string) error {
	kept := map[string]bool{}
	for _, text := range keep {
		kept[digest(text)] = true
	}
	return s.remove(slices.DeleteFunc(slices.Sorted(maps.Keys(s.hashes)), func(path string) bool { return kept[s.hashes[path]] }))
}

func (s *Mirror) remove(paths []string) (problems error) {
	for _, path := range paths {
		if s.intact(path) {
			if err := os.Remove(path); err != nil {
				problems = errors.Join(problems, err)
				continue
			}
		} else if _, err := os.Lstat(path); err == nil {
			s.Left = append(s.Left, path)
		}
		_ = os.Remove(stagedFor(path))        // there is one only after a kill
		_ = syscall.Rmdir(filepath.Dir(path)) // refused unless it is an empty folder
		delete(s.hashes, path)
	}
	return errors.Join(problems, s.save())
}
