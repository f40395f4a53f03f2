package home

import (
	"cmp"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/normalize"
)

const (
	// maxNamedPaths bounds the look-ups for one call, whose command may hold a whole file.
	maxNamedPaths = 256
	// maxFolders bounds the memory of a long import.
	maxFolders = 50_000
)

// Repos reads the .hookledger.toml files of this machine, each once.
// It is safe for concurrent use.
type Repos struct {
	// Report, if set, is told of a file that is at fault.
	Report func(error)
	// NoShares passes over network paths, so that an event from elsewhere cannot
	// make this machine connect to a server.
	NoShares bool

	mu      sync.Mutex
	folders map[string]folder
}

// A folder is what matters of one on the way up from a path.
type folder struct {
	repo config.Repo
	main string // the main checkout, if this is the top of a linked worktree
}

// At returns the file of a place's checkout, or of its folder if it is in none.
func (r *Repos) At(place normalize.Place) config.Repo {
	top := cmp.Or(place.Worktree, place.Dir)
	if !filepath.IsAbs(top) {
		return config.Repo{}
	}
	return r.folder(top).repo
}

// RepoFiles lists the files that may have a say in a place, the nearest first.
func RepoFiles(place normalize.Place) (paths []string) {
	if !filepath.IsAbs(place.Dir) {
		return nil
	}
	var repos Repos
	for dir := range repos.covering(place.Dir) {
		path := filepath.Join(dir, config.RepoFile)
		if _, err := os.Lstat(path); err == nil && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// OptOut returns the file that switches capture off for a path, or "".
func (r *Repos) OptOut(path string) string {
	isShare := len(filepath.VolumeName(path)) > len("C:")
	if !filepath.IsAbs(path) || isShare && r.NoShares {
		return ""
	}
	for dir := range r.covering(filepath.Clean(path)) {
		if r.folder(dir).repo.Capture.Mode == hookledger.CaptureOff {
			return filepath.Join(dir, config.RepoFile)
		}
	}
	return ""
}

// covering yields the folders whose files cover a path. They are those above it
// and, in a linked worktree, those above the same path in the main checkout, where
// a file need not be committed.
func (r *Repos) covering(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := range ancestors(path) {
			if !yield(dir) {
				return
			}
			main := r.folder(dir).main
			if main == "" {
				continue
			}
			for inMain := range ancestors(filepath.Join(main, path[len(dir):])) {
				if !yield(inMain) {
					return
				}
			}
		}
	}
}

// ancestors yields a clean path, and then each folder above it.
func ancestors(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(path) && filepath.Dir(path) != path {
			path = filepath.Dir(path)
		}
	}
}

func (r *Repos) folder(dir string) folder {
	r.mu.Lock()
	defer r.mu.Unlock()
	f, ok := r.folders[dir]
	if !ok {
		if r.folders == nil || len(r.folders) >= maxFolders {
			r.folders = map[string]folder{}
		}
		f = r.read(dir)
		r.folders[strings.Clone(dir)] = f
	}
	return f
}

// read takes any path, since it may be no more than a word of a command.
func (r *Repos) read(dir string) (f folder) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return f
	}
	path := filepath.Join(dir, config.RepoFile)
	if _, err := os.Lstat(path); err == nil {
		f.repo, err = config.LoadRepo(path)
		if err != nil && r.Report != nil {
			r.Report(err)
		}
	}
	if info, err := os.Stat(filepath.Join(dir, ".git")); err == nil && !info.IsDir() {
		if place := normalize.Locate(normalize.LocalFiles{}, dir); place.Main != place.Worktree {
			f.main = place.Main
		}
	}
	return f
}

// optsOut reports whether an event happened below an opt-out, or names a path that is.
// dirs are other names for its folder.
func (s *Settings) optsOut(repos *Repos, e *envelope.HookEventEnvelope, dirs ...string) bool {
	for _, dir := range append(dirs, e.Cwd, callDir(e)) {
		if repos.OptOut(dir) != "" {
			return true
		}
	}
	looked := 0
	for path := range s.namedPaths(e) {
		if repos.OptOut(path) != "" {
			return true
		}
		looked++
		if looked == maxNamedPaths {
			break
		}
	}
	return false
}
