package shell

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/fsx"
)

// maxMoves bounds the moves that a Disk follows.
const maxMoves = 200

// A Disk looks at the files that a script names, and never changes one. It
// remembers the folders and links that the script has made so far, and what it has moved.
type Disk struct {
	// Local says that the files are this machine's. Otherwise none is found.
	Local bool

	made  map[string]bool
	links map[string]string // to where each leads, resolved
	moves []move
}

type move struct{ from, to string }

// Lstat describes a file as it is now, without following a final link. It returns nil if there is none.
func (d *Disk) Lstat(path string) fs.FileInfo {
	if !d.Local {
		return nil
	}
	info, _ := os.Lstat(path) // what cannot be seen cannot be destroyed
	return info
}

// Exists reports whether there is a file at path, or the script has put one there.
func (d *Disk) Exists(path string) bool {
	if d.Lstat(path) != nil {
		return true
	}
	if !d.hasChanged() {
		return false
	}
	return d.Lstat(d.origin(path)) != nil || d.made[d.Follow(path)] || d.links[d.FollowParent(path)] != ""
}

func (d *Disk) hasChanged() bool { return len(d.made)+len(d.links)+len(d.moves) > 0 }

// IsNew is a quick look for a path with nothing at it. It reports false once the script has changed what paths mean.
func (d *Disk) IsNew(path string) bool {
	return !d.hasChanged() && d.Lstat(path) == nil
}

// IsDir is Exists for a folder, or a link to one.
func (d *Disk) IsDir(path string) bool {
	isDir := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.IsDir()
	}
	if !d.Local {
		return false
	}
	found := isDir(path)
	if found || !d.hasChanged() {
		return found
	}
	path = d.Follow(path)
	return d.made[path] || isDir(d.origin(path))
}

// Entries lists a folder as it is now.
func (d *Disk) Entries(dir string) []fs.DirEntry {
	if !d.Local {
		return nil
	}
	entries, _ := os.ReadDir(dir) // what cannot be read, the script cannot read either
	return entries
}

// Names lists a folder, with what the script has moved or linked into it.
func (d *Disk) Names(dir string) (names []string) {
	added := slices.Sorted(maps.Keys(d.links))
	for _, m := range d.moves {
		added = append(added, m.to)
	}
	if len(added) > 0 {
		dir = d.Follow(dir)
	}
	for _, entry := range d.Entries(d.origin(dir)) {
		names = append(names, entry.Name())
	}
	for _, path := range added {
		if name := filepath.Base(path); filepath.Dir(path) == dir && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// MakeDir notes that the script makes a folder, and those above it.
func (d *Disk) MakeDir(path string) {
	if d.made == nil {
		d.made = map[string]bool{}
	}
	for path = d.Follow(path); !d.made[path]; path = filepath.Dir(path) {
		d.made[path] = true
	}
}

// Link notes that the script makes path lead to target, by a symbolic link or a hard one.
func (d *Disk) Link(path, target string) {
	path, target = d.FollowParent(path), d.Follow(target)
	if d.links == nil {
		d.links = map[string]string{}
	}
	d.links[path] = target
}

// Move notes that the script moves a file. It reports false if that is one too many to follow.
func (d *Disk) Move(from, to string) bool {
	if len(d.moves) == maxMoves {
		return false
	}
	if target := d.links[from]; target != "" {
		d.Link(to, target)
	} else if target, err := os.Readlink(from); err == nil && d.Local {
		d.Link(to, Absolute(filepath.Dir(to), target))
	}
	d.moves = append(d.moves, move{from, to})
	return true
}

// origin returns where the file that the script has put at path is now.
func (d *Disk) origin(path string) string {
	if len(d.moves)+len(d.links) == 0 {
		return path
	}
	path = d.FollowParent(path)
	for _, m := range slices.Backward(d.moves) {
		if rest, ok := Below(m.to, path); ok {
			path = filepath.Join(m.from, rest)
		}
	}
	return path
}

// An Origin is where a file is now that the script will have moved to Destination.
type Origin struct{ Path, Destination string }

// Origins returns path itself, and whatever the script has moved to it or below it.
func (d *Disk) Origins(path string) []Origin {
	origins := []Origin{{path, path}}
	for _, m := range slices.Backward(d.moves) {
		for _, o := range origins[:min(len(origins), 2*maxMoves)] {
			if rest, ok := Below(m.to, o.Path); ok {
				origins = append(origins, Origin{filepath.Join(m.from, rest), o.Destination})
			} else if rest, ok := Below(o.Path, m.to); ok {
				origins = append(origins, Origin{m.from, filepath.Join(o.Destination, rest)})
			}
		}
	}
	return origins
}

// Top returns the top folder of the checkout that holds dir, or else dir.
func (d *Disk) Top(dir string) string {
	if !filepath.IsAbs(dir) {
		return dir
	}
	dir = d.Follow(dir)
	for top := dir; top != filepath.Dir(top); top = filepath.Dir(top) {
		if d.Lstat(filepath.Join(top, ".git")) != nil {
			return top
		}
	}
	return dir
}

// Worktrees lists the linked worktrees of the main checkout at top.
func (d *Disk) Worktrees(top string) (folders []string) {
	registry := filepath.Join(top, ".git", "worktrees")
	for _, name := range d.Names(registry) {
		gitFile, err := fsx.ReadSmall(filepath.Join(registry, name, "gitdir"), 4*maxPath)
		if err == nil {
			folders = append(folders, filepath.Dir(Absolute(filepath.Join(registry, name), strings.TrimSpace(string(gitFile)))))
		}
	}
	return folders
}

// Follow returns an absolute path with every link resolved, as far as it exists.
func (d *Disk) Follow(path string) string {
	if !d.Local || len(path) > 4*maxPath {
		return filepath.Clean(path)
	}
	if len(d.links) > 0 {
		path = d.FollowParent(path)
		resolved, _ := filepath.EvalSymlinks(path) // empty if there is no such file
		return cmp.Or(d.links[path], resolved, path)
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return d.FollowParent(path)
	}
	return resolved
}

// FollowParent is Follow for a program that acts on a final link itself.
func (d *Disk) FollowParent(path string) string {
	dir, name := filepath.Split(trimSeparators(path))
	if dir == "" || name == "" {
		return filepath.Clean(path)
	}
	return filepath.Join(d.Follow(dir), name)
}

func trimSeparators(path string) string {
	for path != "" && os.IsPathSeparator(path[len(path)-1]) {
		path = path[:len(path)-1]
	}
	return path
}

// Absolute returns the path that name has in dir. It is not cleaned, because
// ".." after a link leads above the link's target.
func Absolute(dir, name string) string {
	startsWithLetter := len(name) >= 2 && name[0] == '/' && isLetter(name[1])
	isGitBashDrive := startsWithLetter && (len(name) == 2 || name[2] == '/')
	if filepath.Separator == '\\' && isGitBashDrive {
		name = name[1:2] + ":/" + name[min(3, len(name)):]
	}
	name = filepath.FromSlash(name)
	switch {
	case filepath.IsAbs(name):
		return name
	case name != "" && os.IsPathSeparator(name[0]):
		return filepath.VolumeName(dir) + name
	}
	return trimSeparators(dir) + string(filepath.Separator) + name
}
