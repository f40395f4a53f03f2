package rescue

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/veto"
)

// A file is one that is to be copied.
type file struct {
	Copy
	threat
	stagedContent string
}

// A threat is what a call's losses, taken together, mean for one path.
type threat struct {
	reached     bool   // some loss covers it
	required    bool   // see mustBeKept
	certain     bool   // by a loss whose targets are known
	deletes     bool   // and does not only overwrite
	named       bool   // the call spells it out
	dropsIndex  bool   // its staged content may go too
	deletedWith string // the folder that it is deleted with, if any
}

// A survey finds, among what a call would destroy, the files that git cannot bring back.
type survey struct {
	keeper *Keeper
	place  normalize.Place
	cwd    string
	// stopsAtLimit ends it with an error once more than MaxCall is required, or the ledger is.
	stopsAtLimit bool
	// byGit says that one of git's own commands causes a loss.
	byGit bool

	losses    map[string][]veto.Loss // by path, in folded case
	checkouts map[string]*checkout   // by any folder in them; nil for a folder in none
	caches    map[string]bool        // see isInCache
	zones     []zone                 // see isWorthKeeping
	seen      map[string]bool        // files and checkouts

	files     []*file
	committed []Copy
	required  int64 // bytes
}

func newSurvey(k *Keeper, cwd string, place normalize.Place, losses []veto.Loss) *survey {
	s := &survey{
		keeper: k, place: place, cwd: cwd,
		losses: map[string][]veto.Loss{}, checkouts: map[string]*checkout{}, caches: map[string]bool{}, seen: map[string]bool{},
		byGit: slices.ContainsFunc(losses, func(l veto.Loss) bool { return l.Git != veto.AnyFiles }),
	}
	for _, loss := range losses {
		if loss.Unknown {
			loss.Path, loss.Recursive = s.folderAtRisk(loss), true
		}
		if loss.Path == "" {
			continue
		}
		key := foldCase(loss.Path)
		s.losses[key] = append(s.losses[key], loss)
	}
	return s
}

// folderAtRisk returns the folder to keep for a loss whose targets are not known, or "".
// Outside a repository any file may be work, so a mere guess keeps only a small folder.
func (s *survey) folderAtRisk(loss veto.Loss) string {
	if repo := s.checkoutOf(loss.Path); repo != nil {
		return repo.top
	}
	if s.isWorthKeeping(loss.Path) && (mustBeKept(loss) || s.isSmall(loss)) {
		return loss.Path
	}
	return ""
}

// A target is the path of a loss.
type target struct {
	path string
	info fs.FileInfo
}

func (s *survey) run(ctx context.Context) error {
	if s.stopsAtLimit && s.reachesLedger(ctx) {
		return errLedger
	}
	var repos []*checkout
	targets := map[*checkout][]target{}
	for _, key := range slices.Sorted(maps.Keys(s.losses)) {
		path := s.losses[key][0].Path
		info, err := os.Lstat(path)
		if err != nil || s.isExcluded(path) {
			continue
		}
		folder := path
		if !info.IsDir() {
			folder = filepath.Dir(path)
		} else if !slices.ContainsFunc(s.losses[key], func(l veto.Loss) bool { return l.Recursive }) {
			continue
		}
		repo := s.checkoutOf(folder)
		if repo == nil || isInGitDir(path) {
			if err := s.walk(ctx, path, repo != nil); err != nil {
				return err
			}
			continue
		}
		if targets[repo] == nil {
			repos = append(repos, repo)
		}
		targets[repo] = append(targets[repo], target{path, info})
	}
	for _, repo := range repos {
		if err := s.inCheckout(ctx, repo, targets[repo]); err != nil {
			return err
		}
	}
	return nil
}

// reachesLedger reports whether the call is sure to destroy recorded events.
func (s *survey) reachesLedger(ctx context.Context) (reaches bool) {
	ledger := s.keeper.Ledger
	overlaps := false
	for path := range s.losses {
		overlaps = overlaps || isWithin(path, ledger) || isWithin(ledger, path)
	}
	if !overlaps {
		return false
	}
	_ = filepath.WalkDir(ledger, func(path string, entry fs.DirEntry, err error) error { // it returns no error
		reaches = err == nil && !entry.IsDir() && s.threatTo(path, "", veto.UntrackedFiles).certain
		if reaches || ctx.Err() != nil {
			return fs.SkipAll
		}
		return nil
	})
	return reaches
}

func isInGitDir(path string) bool {
	return strings.Contains(filepath.ToSlash(path)+"/", "/.git/")
}

// threatTo says what the call would do to a file. top is that of the file's checkout,
// if it is in one, and kind says whether that tracks it.
func (s *survey) threatTo(path, top string, kind veto.GitFiles) (t threat) {
	for above := path; ; above = filepath.Dir(above) {
		for _, loss := range s.losses[foldCase(above)] {
			kindThere := kind
			if !isWithin(above, top) { // to a checkout further out, nothing here is tracked
				kindThere = veto.UntrackedFiles
			}
			reaches := above == path || loss.Recursive
			ofItsKind := loss.Git == veto.AnyFiles || loss.Git == kindThere
			isGitsOwn := loss.Git != veto.AnyFiles && isWithin(path, filepath.Join(above, ".git"))
			applies := reaches && ofItsKind && !isGitsOwn
			if applies && loss.Covers(path) {
				t.add(loss, above == path)
			}
		}
		if above == filepath.Dir(above) {
			return t
		}
	}
}

func (t *threat) add(loss veto.Loss, isItsPath bool) {
	t.reached = true
	t.required = t.required || mustBeKept(loss)
	t.certain = t.certain || !loss.Unknown
	t.deletes = t.deletes || loss.Deleted
	t.named = t.named || loss.Named && isItsPath
	t.dropsIndex = t.dropsIndex || loss.Git == veto.TrackedFiles
	if loss.Deleted && !loss.Unknown && !isItsPath {
		t.deletedWith = loss.Path
	}
}

func (s *survey) isExcluded(path string) bool {
	isOwnCopy := slices.ContainsFunc(s.keeper.Store.dirs, func(dir string) bool { return isWithin(path, dir) })
	return isOwnCopy || s.keeper.excludes(path)
}

func isFileOrLink(mode fs.FileMode) bool { return mode.IsRegular() || mode.Type() == fs.ModeSymlink }

// add notes a file or a link to be copied, and passes over anything else.
func (s *survey) add(path string, info fs.FileInfo, t threat) error {
	if !t.reached || !isFileOrLink(info.Mode()) || s.seen[path] {
		return nil
	}
	s.seen[path] = true
	return s.addFile(&file{Copy: Copy{Path: path, Mode: info.Mode(), Size: info.Size()}, threat: t})
}

func (s *survey) addFile(f *file) error {
	if s.isExcluded(f.Path) {
		return nil
	}
	f.Deleted, f.Precaution = f.deletes, !f.certain
	s.files = append(s.files, f)
	if f.required {
		s.required += f.Size
	}
	if s.stopsAtLimit && s.required > MaxCall {
		return errTooLarge(s.files)
	}
	return nil
}

// addCommitted notes a file that git has as a blob.
func (s *survey) addCommitted(path string, info fs.FileInfo, blob string, t threat) {
	if t.certain && !s.seen[path] && !s.isExcluded(path) {
		s.seen[path] = true
		s.committed = append(s.committed, Copy{Path: path, Mode: info.Mode(), Size: info.Size(), Hash: blob, Deleted: t.deletes})
	}
}
