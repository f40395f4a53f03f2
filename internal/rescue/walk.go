package rescue

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hookledger/hookledger/veto"
)

// walk adds the files at or below a path where git has no say. inCheckout says that the path
// is in a checkout all the same: in its .git, or in one that git cannot read.
func (s *survey) walk(ctx context.Context, root string, inCheckout bool) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || ctx.Err() != nil {
			return ctx.Err() // the call cannot empty a folder that cannot be listed
		}
		isWanted := inCheckout || s.isWorthKeeping(path)
		if entry.IsDir() {
			return s.enter(ctx, path, root, isWanted)
		}
		info, err := entry.Info()
		if err != nil || !isWanted {
			return nil //nolint:nilerr // it has gone
		}
		return s.add(path, info, s.threatTo(path, "", veto.UntrackedFiles))
	})
}

// isSmall reports whether a loss's folder, without its caches, may be kept on a guess.
func (s *survey) isSmall(loss veto.Loss) bool {
	root := loss.Path
	var entries, size int64
	isSmall := true
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error { // it returns no error
		if err != nil || path == root {
			return nil //nolint:nilerr // see walk
		}
		if entry.IsDir() && (isCache(path) || !s.isWorthKeeping(path)) {
			return fs.SkipDir
		}
		entries++
		if !entry.IsDir() && loss.Covers(path) {
			size += sizeOf(entry)
		}
		isSmall = entries <= MaxPrecautionEntries && size <= MaxPrecautionSize
		if !isSmall {
			return fs.SkipAll
		}
		return nil
	})
	return isSmall
}

func sizeOf(entry fs.DirEntry) int64 {
	info, err := entry.Info()
	if err != nil {
		return 0 // it has gone
	}
	return info.Size()
}

// enter returns fs.SkipDir for a folder that walk is not to look into.
func (s *survey) enter(ctx context.Context, dir, root string, isWanted bool) error {
	switch {
	case s.isExcluded(dir):
		return fs.SkipDir
	case isInGitDir(root):
		return s.addIfEmpty(dir)
	case filepath.Base(dir) == ".git" && !s.threatTo(filepath.Join(dir, "HEAD"), "", veto.UntrackedFiles).certain:
		return fs.SkipDir
	case s.leadsToWork(dir):
	case !isWanted, isCache(dir):
		return fs.SkipDir
	}
	repo := s.checkoutAt(dir)
	if repo == nil || dir == root {
		return nil
	}
	if err := s.inWholeCheckout(ctx, repo); err != nil {
		return err
	}
	return fs.SkipDir
}

// addIfEmpty notes an empty folder of a .git, since git refuses a repository that has lost refs/.
func (s *survey) addIfEmpty(dir string) error {
	entries, _ := os.ReadDir(dir) // one that cannot be listed comes back empty
	t := s.threatTo(dir, "", veto.UntrackedFiles)
	if len(entries) > 0 || !t.deletes || s.seen[dir] {
		return nil
	}
	s.seen[dir] = true
	return s.addFile(&file{Copy: Copy{Path: dir, Mode: fs.ModeDir | 0o755}, threat: t})
}
