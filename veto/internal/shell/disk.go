package shell

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A Disk looks at the files that a script names. It never changes one.
type Disk struct {
	// Local says that they are this machine's. Otherwise none is found.
	Local bool
}

// Lstat describes a file without following a final link. It returns nil if there is none.
func (d Disk) Lstat(path string) fs.FileInfo {
	if !d.Local {
		return nil
	}
	info, _ := os.Lstat(path) // what cannot be seen cannot be destroyed
	return info
}

// IsDir reports whether path is a folder, or a link to one.
func (d Disk) IsDir(path string) bool {
	if !d.Local {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Entries lists a folder, or nothing if it cannot be read.
func (d Disk) Entries(dir string) []fs.DirEntry {
	if !d.Local {
		return nil
	}
	entries, _ := os.ReadDir(dir) // nor could the script read it
	return entries
}

// Follow returns an absolute path with every link resolved, as far as it exists.
func (d Disk) Follow(path string) string {
	if !d.Local {
		return filepath.Clean(path)
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return d.FollowParent(path)
	}
	return resolved
}

// FollowParent is Follow for a program that acts on a final link itself.
func (d Disk) FollowParent(path string) string {
	dir, name := filepath.Split(strings.TrimRight(path, separators))
	if dir == "" || name == "" {
		return filepath.Clean(path)
	}
	return filepath.Join(d.Follow(dir), name)
}

const separators = "/" + string(filepath.Separator)

// Absolute returns the path that name has in dir. It is not cleaned, because
// ".." after a link leads above the link's target.
func Absolute(dir, name string) string {
	isGitBashDrive := len(name) >= 2 && name[0] == '/' && isLetter(name[1]) && (len(name) == 2 || name[2] == '/')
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
	return strings.TrimRight(dir, separators) + string(filepath.Separator) + name
}
