package home

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/normalize"
)

// maxFolders bounds the memory of a long import.
const maxFolders = 50_000

// Repos reads the .hookledger.toml files of this machine, each once.
// It is safe for concurrent use.
type Repos struct {
	// Report, if set, is told of a file that is at fault.
	Report func(error)

	mu      sync.Mutex
	folders map[string]*folder
	files   []string // those that were read
}

// A folder is what is known of a path, given the folders above it.
type folder struct {
	isDir bool
	repo  config.Repo // from its own file
	// optOut is the file that switches capture off here, or "".
	optOut string
	// inMain is the same path in the main checkout, if this one is in a linked
	// worktree. A file there covers this path too, committed or not.
	inMain  string
	listing listing

	located sync.Once
	place   normalize.Place
}

// At returns the file of a place's checkout, or of its folder if it is in none.
func (r *Repos) At(place normalize.Place) config.Repo {
	return r.lookUp(cmp.Or(place.Worktree, place.Dir), isFolder).repo
}

// OptOut returns the file that switches capture off for a folder, or "".
func (r *Repos) OptOut(dir string) string { return r.lookUp(dir, isFolder).optOut }

// locate is normalize.Locate on this machine, once for each folder.
func (r *Repos) locate(dir string) normalize.Place {
	f := r.lookUp(dir, isFolder)
	f.located.Do(func() { f.place = normalize.Locate(normalize.LocalFiles{}, strings.Clone(dir)) })
	return f.place
}

// RepoFiles lists the files that have a say in a place, the outermost first.
func RepoFiles(place normalize.Place) []string {
	var repos Repos
	repos.lookUp(place.Dir, isFolder)
	return repos.files
}

// A pathKind says whether a path has to be checked first, which costs a system call.
type pathKind bool

const (
	isFolder    pathKind = false
	mayBeFolder pathKind = true // as a word of a command may
)

// A folderLookup is lookUp or lookUpNoShares.
type folderLookup func(path string, kind pathKind) *folder

// lookUpNoShares passes over network paths, so that an event from elsewhere cannot
// make this machine connect to a server.
func (r *Repos) lookUpNoShares(path string, kind pathKind) *folder {
	isShare := len(filepath.VolumeName(path)) > len("C:")
	if isShare {
		return &folder{}
	}
	return r.lookUp(path, kind)
}

func (r *Repos) lookUp(path string, kind pathKind) *folder {
	if !filepath.IsAbs(path) {
		return &folder{}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if f := r.folders[path]; f != nil {
		return f
	}
	if r.folders == nil || len(r.folders) >= maxFolders {
		r.folders, r.files = map[string]*folder{}, nil
	}
	return r.folder(strings.Clone(filepath.Clean(path)), kind)
}

// folder takes a clean path.
func (r *Repos) folder(path string, kind pathKind) *folder {
	if f := r.folders[path]; f != nil {
		return f
	}
	parent := &folder{isDir: true}
	if above := parentOf(path); above != path {
		parent = r.folder(above, kind)
	}
	f := &folder{optOut: parent.optOut}
	r.folders[path] = f // first, since a main checkout may lie below its own worktree
	if parent.inMain != "" {
		f.inMain = filepath.Join(parent.inMain, filepath.Base(path))
	}
	f.isDir = parent.isDir && (kind == isFolder || fsx.IsDir(path))
	if f.isDir {
		r.read(path, f)
	}
	f.listing.dirs = [...]string{path, f.inMain}
	if f.inMain != "" && f.optOut == "" {
		f.optOut = r.folder(f.inMain, kind).optOut
	}
	return f
}

// parentOf is filepath.Dir for a path that is clean already, which a hook notices.
func parentOf(path string) string {
	dir, _ := filepath.Split(path)
	isRoot := len(dir) <= len(filepath.VolumeName(path))+1
	if isRoot {
		return dir
	}
	return dir[:len(dir)-1]
}

// read adds what the files in a folder say.
func (r *Repos) read(dir string, f *folder) {
	prefix := strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator)
	path := prefix + config.RepoFile
	if fsx.HasEntry(path) {
		r.files = append(r.files, path)
		var err error
		f.repo, err = config.LoadRepo(path)
		if err != nil && r.Report != nil {
			r.Report(err)
		}
		if f.repo.Capture.Mode == hookledger.CaptureOff {
			f.optOut = path
		}
	}
	if info, err := os.Stat(prefix + ".git"); err == nil && !info.IsDir() {
		if place := normalize.Locate(normalize.LocalFiles{}, dir); place.Main != place.Worktree {
			f.inMain = place.Main
		}
	}
}

// optsOut reports whether an event happened below an opt-out, or names a path that is.
// dirs are other names for its folder.
func (s *Settings) optsOut(lookUp folderLookup, e *envelope.HookEventEnvelope, dirs ...string) bool {
	for _, dir := range append(dirs, e.Cwd, callDir(e)) {
		if lookUp(dir, isFolder).optOut != "" {
			return true
		}
	}
	here := lookUp(callDir(e), isFolder)
	for path := range s.namedPaths(e, here.listing.lacks) {
		if lookUp(path, mayBeFolder).optOut != "" {
			return true
		}
	}
	return false
}
