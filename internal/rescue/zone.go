package rescue

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/fsx"
)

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

// venvParts are the folders of a Python environment. Its top may be that of a project, after "python -m venv .".
var venvParts = [...]string{"bin", "include", "lib", "lib64", "share", "Include", "Lib", "Scripts"}

// isCache reports whether a folder's name, or a mark in or beside it, says that a tool made it.
func isCache(dir string) bool {
	hasMark := func(name string) bool { return fsx.HasEntry(filepath.Join(dir, name)) }
	name := filepath.Base(dir)
	isVenvPart := slices.Contains(venvParts[:], name) && hasMark("../pyvenv.cfg")
	return isVenvPart || slices.Contains(cacheNames[:], name) || hasMark("CACHEDIR.TAG")
}

// isInCache reports whether a folder, or one between it and the top of its checkout, is a cache.
func (s *survey) isInCache(dir, top string) bool {
	if len(dir) <= len(top) {
		return false
	}
	inCache, known := s.caches[dir]
	if !known {
		inCache = s.isInCache(filepath.Dir(dir), top) || isCache(dir)
		s.caches[dir] = inCache
	}
	return inCache
}
