package project

import (
	"bufio"
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/normalize"
)

// ClockSlack is how far a file's times may lag behind the clock.
const ClockSlack = 10 * time.Millisecond

// An inode is what the file system knows of a folder, whatever its path.
type inode struct {
	number uint64
	birth  time.Time // zero where the file system keeps none
}

// id returns "" without a birth time, since a number is reused at once.
func (n inode) id() string {
	if n.birth.IsZero() {
		return ""
	}
	return strconv.FormatUint(n.number, 36) + "-" + strconv.FormatInt(n.birth.UnixNano(), 36)
}

// identify returns the id of a place's repository, or else of its folder. It
// survives a rename, and no copy or later folder has it. It may be "".
func identify(place normalize.Place) string {
	if place.GitDir == "" {
		return statInode(place.Dir).id()
	}
	n := statInode(place.GitDir)
	if n.birth.IsZero() {
		n.birth = stampOf(place)
	}
	return n.id()
}

// stampOf returns when a repository was made, as a move to another disk or a
// faithful copy preserves it: git writes this file once. It may be zero.
func stampOf(place normalize.Place) time.Time {
	if place.GitDir == "" {
		return time.Time{}
	}
	info, err := os.Stat(filepath.Join(place.GitDir, "description"))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// An Age says since when a place has held what it holds today. A time that is not known is zero.
type Age struct {
	// Folder is when the folder was made, or the original of which it is a copy.
	Folder time.Time
	// Repository is the same for its repository.
	Repository time.Time
	// Cloned says that the repository came from elsewhere, and not from the folder's own files.
	Cloned bool

	created     time.Time // of this very .git
	firstReflog time.Time
	oldestFile  time.Time
}

// AgeOf reads a place's age from its files.
func AgeOf(place normalize.Place) Age {
	a := Age{oldestFile: oldestFile(Top(place))}
	a.Folder = earliest(statInode(Top(place)).birth, a.oldestFile)
	if place.GitDir == "" {
		return a
	}
	a.firstReflog, a.Cloned = readFirstReflog(place.GitDir)
	a.created = statInode(place.GitDir).birth
	a.Repository = earliest(a.created, stampOf(place))
	return a
}

// Since returns the earliest time at which the path may have named what it holds today.
func (a *Age) Since() time.Time {
	if a.Cloned {
		return earliest(a.Repository, a.firstReflog)
	}
	return earliest(a.Folder, a.Repository, a.firstReflog)
}

func earliest(times ...time.Time) (first time.Time) {
	for _, t := range times {
		if !t.IsZero() && (first.IsZero() || t.Before(first)) {
			first = t
		}
	}
	return first
}

// oldestFile returns the earliest modification time among a sample of a folder's entries.
func oldestFile(dir string) (oldest time.Time) {
	const sample = 64
	f, err := os.Open(dir)
	if err != nil {
		return oldest
	}
	defer f.Close()
	entries, _ := f.Readdir(sample) // those that could be read will do
	for _, entry := range entries {
		if entry.Name() != ".git" {
			oldest = earliest(oldest, entry.ModTime())
		}
	}
	return oldest
}

// readFirstReflog returns the end of the second in which HEAD first moved, and
// whether a clone moved it. A line is "OLD NEW NAME <EMAIL> SECONDS ZONE\tMESSAGE".
func readFirstReflog(gitDir string) (at time.Time, cloned bool) {
	f, err := fsx.Open(filepath.Join(gitDir, "logs", "HEAD"), os.O_RDONLY)
	if err != nil {
		return at, false
	}
	defer f.Close()
	line, _ := bufio.NewReader(io.LimitReader(f, 4<<10)).ReadString('\n') // a part of it will do
	header, message, _ := strings.Cut(line, "\t")
	if fields := strings.Fields(header); len(fields) > 2 {
		if seconds, err := strconv.ParseInt(fields[len(fields)-2], 10, 64); err == nil {
			at = time.Unix(seconds+1, 0)
		}
	}
	return at, strings.HasPrefix(message, "clone:")
}

// Top returns the folder that stands for a place: its main checkout, or else itself.
func Top(place normalize.Place) string { return cmp.Or(place.Main, place.Dir) }
