package home

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"sync/atomic"
)

const (
	// listAfter is how many words are looked up one by one before their folder is listed.
	listAfter = 32
	// maxListed is the size of a folder that takes longer to list than to ask.
	maxListed = 4096
)

// A listing tells which words are no path below a folder. A script in a command
// has thousands of words, and asking the file system for each is slow.
type listing struct {
	dirs  [2]string // the folder, and its twin in the main checkout or ""
	asked atomic.Int32

	once  sync.Once
	names map[string]bool // in lower case; nil if the folders cannot be listed
}

// lacks reports whether a relative path is known to lead to nothing.
func (l *listing) lacks(path string) bool {
	if l.dirs[0] == "" {
		return true // the folder is not on this machine
	}
	if l.asked.Load() < listAfter {
		l.asked.Add(1)
		return false
	}
	l.once.Do(l.read)
	if l.names == nil || strings.Contains(path, "..") {
		return false
	}
	if len(l.names) == 0 {
		return true
	}
	first, _, _ := strings.Cut(path, "/")
	return hasOneSpelling(first) && !l.names[strings.ToLower(first)]
}

// hasOneSpelling reports whether a name can differ from a file's own only in letter
// case. File systems also match short names, other forms of accents, and trailing dots.
func hasOneSpelling(name string) bool {
	isAmbiguous := func(r rune) bool { return r >= '~' || r == '\\' }
	return name != "" && !strings.HasSuffix(name, ".") && !strings.ContainsFunc(name, isAmbiguous)
}

func (l *listing) read() {
	names := map[string]bool{}
	for _, dir := range l.dirs {
		if dir == "" {
			continue
		}
		found, isComplete := firstNames(dir)
		if !isComplete {
			return
		}
		for _, name := range found {
			names[strings.ToLower(name)] = true
		}
	}
	l.names = names
}

func firstNames(dir string) (names []string, isComplete bool) {
	// The dot makes sure that a named pipe in the folder's place is not opened.
	f, err := os.Open(dir + string(os.PathSeparator) + ".")
	if err != nil {
		return nil, errors.Is(err, fs.ErrNotExist)
	}
	defer f.Close()
	names, err = f.Readdirnames(maxListed)
	return names, len(names) < maxListed && (err == nil || errors.Is(err, io.EOF))
}
