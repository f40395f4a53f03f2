package rescue

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/gitx"
)

var errGitListing = errors.New("git ls-files printed something unexpected")

// git asks about one checkout. It uses only plumbing that reads no file of the
// working tree, so that no filter, textconv, hook or submodule is run.
type git struct {
	*gitx.Git
	repo *checkout
}

// newGit takes git from no folder in the checkout, nor in the one where the call runs.
func newGit(repo *checkout, getenv func(string) string, callsCheckout string) *git {
	return &git{gitx.New(getenv, repo.top, callsCheckout), repo}
}

// A status is what git knows of some paths. It leaves out the files that git ignores.
type status struct {
	tracked   []indexEntry
	untracked []string
	writtenAt time.Time // of the index
	// staged has the names whose entries differ from the last commit's, unless nothingCommitted.
	staged           map[string]bool
	nothingCommitted bool
}

func (g *git) status(ctx context.Context, names []string) (*status, error) {
	magic := ":(literal)"
	if ignoresCase {
		magic = ":(literal,icase)"
	}
	paths := []string{"--"}
	for _, name := range names {
		if name == "." {
			paths = paths[:1]
			break
		}
		paths = append(paths, magic+name)
	}
	s := &status{staged: map[string]bool{}}
	if info, err := os.Stat(filepath.Join(g.repo.ownDir, "index")); err == nil {
		s.writtenAt = info.ModTime()
	}
	list := []string{"ls-files", "-z", "-t", "--stage", "--debug", "--others", "--exclude-standard"}
	for _, name := range cacheNames { // which spares git listing them
		list = append(list, "--exclude="+name+"/")
	}
	listing, err := g.Run(ctx, append(list, paths...)...)
	if err != nil {
		return nil, err
	}
	if err := s.parse(listing); err != nil || listing == "" {
		return s, err
	}
	diff := []string{"diff-index", "-z", "--cached", "--name-only", "--no-renames", "--ignore-submodules=all", "HEAD"}
	staged, err := g.Run(ctx, append(diff, paths...)...)
	s.nothingCommitted = err != nil
	for name := range strings.SplitSeq(staged, "\x00") {
		s.staged[name] = true
	}
	return s, nil
}

// parse reads the output of ls-files: "? NAME\0" for an untracked file, and for a tracked one
// "TAG MODE BLOB STAGE\tNAME\0" followed by lines of its times and size, each of which is indented.
func (s *status) parse(listing string) error {
	for listing != "" {
		var line string
		line, listing, _ = strings.Cut(listing, "\x00")
		if name, isUntracked := strings.CutPrefix(line, "? "); isUntracked {
			s.untracked = append(s.untracked, name)
			continue
		}
		head, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(head)
		if len(fields) != 4 {
			return errGitListing
		}
		mode, _ := strconv.ParseUint(fields[1], 8, 32) // an entry with a wrong field matches no file
		entry := indexEntry{name: name, mode: uint32(mode), blob: fields[2], conflicted: fields[3] != "0"}
		for strings.HasPrefix(listing, "  ") {
			line, listing, _ = strings.Cut(listing, "\n")
			entry.parseDetail(line)
		}
		s.tracked = append(s.tracked, entry)
	}
	return nil
}

func (e *indexEntry) parseDetail(line string) {
	key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
	number := func(text string) int64 {
		n, _ := strconv.ParseInt(text, 10, 64) // see parse
		return n
	}
	seconds, nanoseconds, _ := strings.Cut(value, ":")
	switch key {
	case "ctime":
		e.changed = time.Unix(number(seconds), number(nanoseconds))
	case "mtime":
		e.modified = time.Unix(number(seconds), number(nanoseconds))
	case "size":
		size, _, _ := strings.Cut(value, "\t")
		e.size = uint32(number(size))
	}
}

// isAllPushed reports whether there are commits, and a remote is known to have them all.
// Tags do not count, since a fresh clone may have some that are on no branch.
func (g *git) isAllPushed(ctx context.Context) bool {
	unpushed, err := g.Run(ctx, "rev-list", "--max-count=1", "HEAD", "--exclude=refs/tags/*", "--all", "--not", "--remotes", "--")
	return err == nil && unpushed == ""
}

// blobs returns the content of those blobs that git has, by id.
func (g *git) blobs(ctx context.Context, ids ...string) map[string]string {
	found := map[string]string{}
	// Each is a line "ID blob SIZE", its content and a newline, or else a line "ID missing".
	rest, _ := g.RunOn(ctx, strings.Join(ids, "\n"), "cat-file", "--batch") // what came before a failure holds
	for rest != "" {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		id, sizeText, isBlob := strings.Cut(line, " blob ")
		size, err := strconv.Atoi(sizeText)
		if !isBlob || err != nil {
			continue
		}
		if size >= len(rest) {
			break
		}
		found[id], rest = rest[:size], rest[size+1:]
	}
	return found
}
