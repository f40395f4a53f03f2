package history

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/project"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/normalize"
)

// Relocate renames the projects that are named by a path of the owner's earlier
// machine, where this one has no such path. It reports whether it renamed any.
//
// A path in a repository gets that repository's name: a transcript that is imported
// here cannot find it. A path in the old home folder gets the same place in this one.
func (h Home) Relocate(ctx context.Context) (renamed bool, err error) {
	id := h.identity(ctx)
	if len(id.Earlier) == 0 {
		return false, nil
	}
	settings, err := h.Load(ctx)
	if err != nil {
		return false, err
	}
	found := newFolders(id.Origin, settings.Names())
	own := id.Origins()
	_, err = h.Ledger.VisitHeads(ctx, "", func(e *envelope.HookEventEnvelope) {
		if slices.Contains(own, e.Author()) && !e.Kind.IsProduct() {
			found.add(e)
		}
	})
	if err != nil {
		return false, err
	}
	oldHomes := found.oldHomes()
	for _, path := range slices.Sorted(maps.Keys(found.projects)) {
		if found.usedHere[path] || !isGone(path) {
			continue
		}
		name := h.inThisHome(found.nameOf(path), oldHomes)
		if name == path {
			continue
		}
		move := &project.Move{Move: envelope.Move{From: path}, To: name, Dir: path, At: time.Now()}
		err = h.tracker().Record(ctx, move)
		if err != nil {
			return renamed, err
		}
		renamed = true
	}
	return renamed, nil
}

// inThisHome returns the project at the same place in this home folder as a name
// has in an old one, or else the name.
func (h Home) inThisHome(name string, oldHomes []string) string {
	oldHome := textx.HomeFolder(name)
	if !slices.Contains(oldHomes, oldHome) || h.UserHome() == "" || !isGone(name) {
		return name
	}
	below := strings.ReplaceAll(strings.TrimPrefix(name, oldHome), `\`, "/")
	path := filepath.Join(h.UserHome(), filepath.FromSlash(below))
	if isGone(path) { // it may be copied there later
		return path
	}
	return normalize.Locate(normalize.LocalFiles{}, path).Project
}

// isGone reports whether a name is a path, of any system, that this machine lacks.
func isGone(name string) bool {
	isPath := filepath.IsAbs(name) || textx.HomeFolder(name) != ""
	return isPath && fsx.IsMissing(name)
}

// folders is what the owner's events say of the folders that they were recorded in.
type folders struct {
	self  string
	names *project.Names

	projects map[string]bool           // today's names
	usedHere map[string]bool           // those under which this home's hooks have recorded
	known    map[string]folder         // by path
	homeUse  map[string]map[string]int // events, by earlier origin and by home folder
}

// A folder is as it was last seen by someone who could look at it.
type folder struct {
	project      string
	isRepository bool
	seen         time.Time
}

func newFolders(self string, names *project.Names) *folders {
	return &folders{
		self: self, names: names,
		projects: map[string]bool{}, usedHere: map[string]bool{}, known: map[string]folder{}, homeUse: map[string]map[string]int{},
	}
}

func (f *folders) add(e *envelope.HookEventEnvelope) {
	today := strings.Clone(f.names.Of(e))
	f.projects[today] = true
	fired := e.Via == ""
	if e.Author() != f.self {
		f.countHome(e)
	} else if fired {
		f.usedHere[today] = true
	}

	isRepository := e.Git.Worktree != ""
	mayHaveBeenGone := !fired && !isRepository && today == e.Project
	path := cmp.Or(e.Git.Worktree, e.Cwd)
	if !mayHaveBeenGone && e.CapturedAt.After(f.known[path].seen) {
		f.known[strings.Clone(path)] = folder{today, isRepository, e.CapturedAt}
	}
}

func (f *folders) countHome(e *envelope.HookEventEnvelope) {
	home := textx.HomeFolder(e.Cwd)
	if home == "" {
		return
	}
	if f.homeUse[e.Author()] == nil {
		f.homeUse[strings.Clone(e.Author())] = map[string]int{}
	}
	f.homeUse[e.Author()][strings.Clone(home)]++
}

// oldHomes returns the home folder that each earlier origin worked in most. Any
// other was someone else's.
func (f *folders) oldHomes() (homes []string) {
	for _, counts := range f.homeUse {
		byUse := func(a, b string) int { return cmp.Compare(counts[a], counts[b]) }
		homes = append(homes, slices.MaxFunc(slices.Sorted(maps.Keys(counts)), byUse))
	}
	return homes
}

// nameOf returns the project that a path belonged to, or else the path.
func (f *folders) nameOf(path string) string {
	if known, ok := f.known[path]; ok {
		return known.project
	}
	// A repository in the home folder itself holds settings, and not the projects below it.
	home := textx.HomeFolder(path)
	for above := parent(path); len(above) > len(home); above = parent(above) {
		if known := f.known[above]; known.isRepository {
			return known.project
		}
	}
	return path
}

// parent is filepath.Dir for a path of any system. It returns "" at the top.
func parent(path string) string { return path[:max(strings.LastIndexAny(path, `/\`), 0)] }
