package rescue

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/fsx"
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

// isSmall reports whether a folder, without its caches, may be kept as a precaution.
func (s *survey) isSmall(root string) bool {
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
		if info, err := entry.Info(); err == nil && !info.IsDir() {
			size += info.Size()
		}
		isSmall = entries <= MaxPrecautionEntries && size <= MaxPrecautionSize
		if !isSmall {
			return fs.SkipAll
		}
		return nil
	})
	return isSmall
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

// A zone is a folder that holds either work, or what can be made again.
type zone struct {
	dir    string
	isWork bool
}

// cacheNames are folders that tools fill and can fill again, wherever they are.
var cacheNames = [...]string{
	".cache", "node_modules", "__pycache__", ".venv", ".tox", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".next", ".turbo",
}

// homeCaches are such folders in the user's home, outside the cache folder.
var homeCaches = [...]string{
	".npm", ".pnpm-store", ".yarn/berry/cache", ".bun/install/cache", ".cargo/registry", ".cargo/git", ".gradle/caches",
	".m2/repository", ".nuget/packages", "go/pkg", ".local/share/pnpm", ".local/share/Trash", ".Trash",
}

var systemTemps = [...]string{"/tmp", "/var/tmp", "/var/cache", "/var/folders", "/run", "/dev", "/proc", "/sys"}

func (s *survey) allZones() []zone {
	if s.zones != nil {
		return s.zones
	}
	k := s.keeper
	add := func(isWork bool, dirs ...string) {
		for _, dir := range dirs {
			if filepath.IsAbs(dir) {
				s.zones = append(s.zones, zone{fsx.ResolveLinks(dir), isWork})
			}
		}
	}
	add(true, s.place.Dir, s.cwd, k.UserHome)
	add(false, systemTemps[:]...)
	add(false, k.Getenv("TMPDIR"), k.Getenv("TEMP"), k.Getenv("TMP"))
	add(false, cacheFolders(k.Getenv, k.UserHome)...)
	userHome := fsx.ResolveLinks(k.UserHome)
	for _, name := range homeCaches {
		s.zones = append(s.zones, zone{dir: filepath.Join(userHome, filepath.FromSlash(name))})
	}
	return s.zones
}

// isWorthKeeping judges a path outside any repository by the innermost zone that it is in.
// So a call's own folder counts although it is in /tmp, and ~/.cache does not although it is in the home.
func (s *survey) isWorthKeeping(path string) bool {
	innermost := zone{isWork: true}
	for _, z := range s.allZones() {
		if len(z.dir) > len(innermost.dir) && isWithin(path, z.dir) {
			innermost = z
		}
	}
	below := filepath.ToSlash(filepath.Dir(path) + "/")
	below = below[min(len(innermost.dir), len(below)):]
	return innermost.isWork && !slices.ContainsFunc(cacheNames[:], func(name string) bool { return strings.Contains(below, "/"+name+"/") })
}

// leadsToWork reports whether the call's own folder or the user's home is in a folder.
func (s *survey) leadsToWork(dir string) bool {
	return slices.ContainsFunc(s.allZones(), func(z zone) bool { return z.isWork && isWithin(z.dir, dir) })
}

// isCache reports whether a folder's name, or a mark in it, says that a tool made it.
func isCache(dir string) bool {
	hasMark := func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	}
	return slices.Contains(cacheNames[:], filepath.Base(dir)) || hasMark("CACHEDIR.TAG") || hasMark("pyvenv.cfg")
}
