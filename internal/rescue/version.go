package rescue

import (
	"cmp"
	"context"
	"io"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// A Version is a file as it was before a call.
type Version struct {
	Copy
	Call *Call
	// InGit says that there is no copy, since the file was as committed.
	InGit bool
}

// ID names a copy among those of its file and folder. The copies of one call share it, but for staged ones.
func (v Version) ID() string {
	name := v.Call.name
	if v.Staged {
		name += " staged"
	}
	return shortHash(name)[:8]
}

// WriteCopy writes a copy's content, which for a link is its target. It fails if that is not exact.
func (v Version) WriteCopy(ctx context.Context, w io.Writer) error {
	if v.Mode.IsDir() {
		return nil
	}
	content, err := os.Open(objectPath(v.Call.dir, v.Hash))
	if err != nil {
		return errDamaged
	}
	defer content.Close()
	hash, _, err := copyHashed(ctx, w, content)
	if err == nil && hash != v.Hash {
		return errDamaged
	}
	return err
}

func (c *Call) versions() iter.Seq[Version] {
	return func(yield func(Version) bool) {
		for _, kept := range c.Copies {
			if !yield(Version{Copy: kept, Call: c}) {
				return
			}
		}
		for _, committed := range c.Committed {
			if !yield(Version{Copy: committed, Call: c, InGit: true}) {
				return
			}
		}
	}
}

// A History is versions of files, oldest first.
type History []Version

// HistoryOf returns the versions that some calls have.
func HistoryOf(calls []*Call) (h History) {
	for _, call := range calls {
		h = slices.AppendSeq(h, call.versions())
	}
	return h
}

// Where returns the versions that meet a condition.
func (h History) Where(meets func(Version) bool) History {
	var met History
	for _, v := range h {
		if meets(v) {
			met = append(met, v)
		}
	}
	return met
}

// Copies returns the versions that were copied.
func (h History) Copies() History { return h.Where(func(v Version) bool { return !v.InGit }) }

// Below returns the versions of some files, or of those in some folders.
func (h History) Below(paths ...string) History {
	return h.Where(func(v Version) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return isWithin(v.Path, path) })
	})
}

// Folder returns the innermost folder that holds all the files.
func (h History) Folder() (dir string) {
	for _, v := range h {
		dir = sharedPath(cmp.Or(dir, filepath.Dir(v.Path)), v.Path)
	}
	return dir
}

// Earliest returns each file as the first call that touched it found it.
func (h History) Earliest() History {
	return h.choose(func(versions History) Version {
		first := versions[0]
		if first.Staged && len(versions) > 1 && versions[1].Call == first.Call {
			return versions[1]
		}
		return first
	})
}

// Latest returns each file as the last call that touched it found it. A copy that was
// made as a precaution does not count if the file is still the same.
func (h History) Latest() History {
	return h.choose(func(versions History) Version {
		for _, v := range slices.Backward(versions) {
			if !v.Precaution || !v.isCurrent() {
				return v
			}
		}
		return versions[len(versions)-1]
	})
}

// choose returns one version of each file, in order of path.
func (h History) choose(one func(History) Version) (chosen History) {
	byPath := map[string]History{}
	for _, v := range h {
		byPath[v.Path] = append(byPath[v.Path], v)
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		chosen = append(chosen, one(byPath[path]))
	}
	return chosen
}
