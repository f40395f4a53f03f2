package rescue

import (
	"bytes"
	"context"
	"crypto/sha1" //nolint:gosec // git names blobs by it
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/hookledger/hookledger/internal/fsx"
)

// Git's modes, besides that of a plain file.
const (
	modeExecutable = 0o100755
	modeLink       = 0o120000
	modeSubmodule  = 0o160000
)

// An indexEntry is what git's index says of a file.
type indexEntry struct {
	name       string
	blob       string
	mode       uint32
	conflicted bool
	// These are the file's when git last saw that it was the blob.
	size              uint32
	modified, changed time.Time
}

func (e *indexEntry) fileMode() fs.FileMode {
	if e.mode == modeLink {
		return fs.ModeSymlink | fs.ModePerm
	}
	return fs.FileMode(e.mode) & fs.ModePerm
}

// matches reports whether a file is as the index has it. Git is not asked, since it would run the
// repository's filters on the file, and would take the word of assume-unchanged and skip-worktree.
func (e *indexEntry) matches(ctx context.Context, path string, info fs.FileInfo, indexWrittenAt time.Time) bool {
	sameSize := uint32(info.Size()) == e.size
	if e.conflicted || !sameSize && e.size != 0 { // git writes 0 for a size that it does not vouch for
		return false
	}
	changed, hasChangeTime := changeTime(info)
	sameTimes := info.ModTime().Equal(e.modified) && (!hasChangeTime || changed.Equal(e.changed))
	// A file may have been written again within the tick in which the index was.
	if sameSize && sameTimes && e.modified.Before(indexWrittenAt) {
		return true
	}
	sameType := info.Mode().Type() == e.fileMode().Type()
	sameRights := runtime.GOOS == "windows" || e.mode == modeLink || (info.Mode()&0o100 != 0) == (e.mode == modeExecutable)
	return sameType && sameRights && e.isBlobOf(ctx, path, info)
}

func (e *indexEntry) isBlobOf(ctx context.Context, path string, info fs.FileInfo) bool {
	content, err := openContent(path, info.Mode())
	if err != nil {
		return false
	}
	defer content.Close()
	sum := sha1.New() //nolint:gosec // see the import
	if len(e.blob) == 2*sha256.Size {
		sum = sha256.New()
	}
	_, _ = fmt.Fprintf(sum, "blob %d\x00", info.Size()) // a hash does not fail
	_, err = copyUntil(ctx, sum, content)
	return err == nil && hex.EncodeToString(sum.Sum(nil)) == e.blob
}

// An index is a few entries of git's index.
type index struct {
	entries   map[string]indexEntry
	writtenAt time.Time
	// tree is the id that git has written the index under, as a commit or a checkout does. It is empty once an entry has changed.
	tree string
}

// readIndex looks some names up in an index of the usual form, as gitformat-index(5) gives it. It reports false for
// any other, such as a split or sparse one. It builds only those entries, where go-git's decoder builds them all.
func readIndex(repo *checkout, names []string) (found index, ok bool) {
	const maxIndex = 16 << 20 // beside which git starts quickly enough
	config, _ := fsx.ReadSmall(filepath.Join(repo.gitDir, "config"), 1<<20)
	if bytes.Contains(bytes.ToLower(config), []byte("objectformat")) {
		return found, false
	}
	path := filepath.Join(repo.ownDir, "index")
	info, err := os.Stat(path)
	if err != nil {
		return found, errors.Is(err, fs.ErrNotExist) // nothing has been added yet
	}
	data, err := fsx.ReadSmall(path, maxIndex)
	if err != nil {
		return found, false
	}
	found = index{entries: map[string]indexEntry{}, writtenAt: info.ModTime()}
	extensions, ok := found.readEntries(data, names)
	return found, ok && found.readExtensions(extensions)
}

// The layout of the index.
const (
	headerSize   = 12
	blobOffset   = 40
	flagsOffset  = blobOffset + sha1.Size
	nameOffset   = flagsOffset + 2
	flagExtended = 0x4000
	flagsOfStage = 0x3000
)

// readEntries returns what follows the entries.
func (x *index) readEntries(data []byte, names []string) (rest []byte, ok bool) {
	if len(data) < headerSize || string(data[:4]) != "DIRC" {
		return nil, false
	}
	version, count := binary.BigEndian.Uint32(data[4:]), binary.BigEndian.Uint32(data[8:])
	if version != 2 && version != 3 { // 4 compresses the names
		return nil, false
	}
	wanted := map[string]bool{}
	for _, name := range names {
		wanted[name] = true
	}
	rest = data[headerSize:]
	for range count {
		if len(rest) < nameOffset+2 {
			return nil, false
		}
		start := nameOffset
		if binary.BigEndian.Uint16(rest[flagsOffset:])&flagExtended != 0 {
			start += 2
		}
		name, _, _ := bytes.Cut(rest[start:], []byte{0})
		padded := (start + len(name) + 8) &^ 7
		if padded > len(rest) {
			return nil, false
		}
		if wanted[string(name)] {
			x.entries[string(name)] = decodeEntry(string(name), rest)
		}
		rest = rest[padded:]
	}
	return rest, true
}

func decodeEntry(name string, data []byte) indexEntry {
	field := func(n int) uint32 { return binary.BigEndian.Uint32(data[4*n:]) }
	return indexEntry{
		name:       name,
		changed:    time.Unix(int64(field(0)), int64(field(1))),
		modified:   time.Unix(int64(field(2)), int64(field(3))),
		mode:       field(6),
		size:       field(9),
		blob:       hex.EncodeToString(data[blobOffset:flagsOffset]),
		conflicted: binary.BigEndian.Uint16(data[flagsOffset:])&flagsOfStage != 0,
	}
}

func (x *index) readExtensions(data []byte) (ok bool) {
	const head = 8
	for len(data) >= head+sha1.Size {
		name, size := data[:4], int64(binary.BigEndian.Uint32(data[4:]))
		isOptional := name[0] >= 'A' && name[0] <= 'Z'
		if !isOptional || head+size > int64(len(data)) {
			return false
		}
		if string(name) == "TREE" {
			x.tree = rootTree(data[head : head+size])
		}
		data = data[head+size:]
	}
	return len(data) == sha1.Size
}

// rootTree returns the id in the first record of the TREE extension. That has none if its count of entries is -1.
func rootTree(extension []byte) string {
	counts, id, _ := bytes.Cut(extension, []byte("\n"))
	if bytes.HasPrefix(counts, []byte("\x00-")) || len(id) < sha1.Size {
		return ""
	}
	return hex.EncodeToString(id[:sha1.Size])
}
