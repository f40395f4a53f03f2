package rescue

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/veto"
)

// A checkout is a repository's working tree.
type checkout struct {
	top string
	// gitDir has the objects and refs, and ownDir the index. They differ in a linked worktree.
	gitDir, ownDir string
}

// checkoutAt returns the checkout whose top is dir, or nil. known saves reading one again.
func checkoutAt(dir string, known normalize.Place) *checkout {
	dotGit := filepath.Join(dir, ".git")
	info, err := os.Stat(dotGit)
	if err != nil {
		return nil
	}
	place := known
	if place.Worktree != dir {
		place = normalize.Locate(normalize.LocalFiles{}, dir)
	}
	if place.Worktree != dir {
		return nil
	}
	repo := &checkout{top: dir, gitDir: place.GitDir, ownDir: dotGit}
	if !info.IsDir() {
		repo.ownDir = readPointer(dotGit)
	}
	return repo
}

// readPointer returns the path that one of git's one-line files holds.
func readPointer(file string) string {
	text, _ := fsx.ReadSmall(file, 64<<10) // without it, the path leads to no repository
	path := filepath.FromSlash(strings.TrimPrefix(strings.TrimSpace(string(text)), "gitdir: "))
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(file), path)
}

func (s *survey) checkoutAt(dir string) *checkout {
	repo := checkoutAt(dir, s.place)
	if repo != nil && !s.byGit && s.isForDotfiles(repo) {
		return nil
	}
	return repo
}

// isForDotfiles reports whether a checkout is the user's home folder and ignores
// everything. That it ignores a file then does not mean that the file can be made again.
func (s *survey) isForDotfiles(repo *checkout) bool {
	if repo.top != fsx.ResolveLinks(s.keeper.UserHome) {
		return false
	}
	for _, file := range [...]string{filepath.Join(repo.top, ".gitignore"), filepath.Join(repo.gitDir, "info", "exclude")} {
		text, _ := fsx.ReadSmall(file, 1<<20) // a missing one ignores nothing
		patterns := strings.Fields(string(text))
		if slices.Contains(patterns, "*") || slices.Contains(patterns, "/*") {
			return true
		}
	}
	return false
}

// checkoutOf returns the innermost checkout that holds a folder, or nil.
func (s *survey) checkoutOf(dir string) *checkout {
	repo, known := s.checkouts[dir]
	if known {
		return repo
	}
	repo = s.checkoutAt(dir)
	if parent := filepath.Dir(dir); repo == nil && parent != dir {
		repo = s.checkoutOf(parent)
	}
	s.checkouts[dir] = repo
	return repo
}

// name returns what git calls a path in the checkout.
func (c *checkout) name(path string) string {
	name, _ := filepath.Rel(c.top, path) // both are absolute
	return filepath.ToSlash(name)
}

func (c *checkout) path(name string) string { return filepath.Join(c.top, filepath.FromSlash(name)) }

// inWholeCheckout surveys a checkout that lies below the path of a loss.
func (s *survey) inWholeCheckout(ctx context.Context, repo *checkout) error {
	info, err := os.Lstat(repo.top)
	if err != nil || s.seen[repo.top] || s.isExcluded(repo.top) {
		return nil //nolint:nilerr // it has gone
	}
	s.seen[repo.top] = true
	return s.inCheckout(ctx, repo, []target{{repo.top, info}})
}

// inCheckout adds what git cannot bring back at or below the targets.
func (s *survey) inCheckout(ctx context.Context, repo *checkout, targets []target) error {
	losesHistory := s.threatTo(filepath.Join(repo.gitDir, "HEAD"), "", veto.UntrackedFiles)
	isDoomed := losesHistory.certain && losesHistory.deletes
	if !isDoomed {
		var err error
		targets, err = s.settleByIndex(ctx, repo, targets)
		if err != nil || len(targets) == 0 {
			return err
		}
	}

	git := newGit(repo, s.keeper.Getenv, s.place.Worktree)
	status, err := git.status(ctx, pathspecs(repo, targets))
	if err != nil { // git is missing, or cannot read the repository, so it brings nothing back
		for _, t := range targets {
			if err := s.walk(ctx, t.path, true); err != nil {
				return err
			}
		}
		return nil
	}
	if isDoomed && !git.isAllPushed(ctx) {
		status.nothingCommitted = true
		if err := s.walk(ctx, repo.gitDir, true); err != nil {
			return err
		}
	}
	if err := s.addTracked(ctx, git, status); err != nil {
		return err
	}
	if err := s.addUntracked(ctx, repo, status); err != nil {
		return err
	}
	return s.addIgnored(ctx, repo, targets)
}

// settleByIndex decides what it can of single files without starting git, which takes
// longer than the rest of the hook. It returns the targets that git must be asked about.
func (s *survey) settleByIndex(ctx context.Context, repo *checkout, targets []target) (rest []target, err error) {
	if slices.ContainsFunc(targets, func(t target) bool { return t.info.IsDir() }) {
		return targets, nil
	}
	names := make([]string, len(targets))
	for i, t := range targets {
		names[i] = repo.name(t.path)
	}
	index, ok := readIndex(repo, names)
	if !ok {
		return targets, nil
	}
	nothingStaged := sync.OnceValue(func() bool { return repo.isCommitted(index.tree) })
	for i, t := range targets {
		entry, isTracked := index.entries[names[i]]
		kind := veto.UntrackedFiles
		if isTracked {
			kind = veto.TrackedFiles
		}
		threat := s.threatTo(t.path, repo.top, kind)
		switch {
		case s.threatTo(t.path, repo.top, veto.TrackedFiles).dropsIndex:
			rest = append(rest, t)
		case !isTracked && isKeptIfIgnored(t, threat), isTracked && !entry.matches(ctx, t.path, t.info, index.writtenAt):
			err = s.add(t.path, t.info, threat)
		case isTracked && nothingStaged():
			s.addCommitted(t.path, t.info, entry.blob, threat)
		default:
			rest = append(rest, t)
		}
		if err != nil {
			return nil, err
		}
	}
	return rest, nil
}

func isKeptIfIgnored(t target, threat threat) bool {
	return threat.named && t.info.Size() <= MaxIgnored
}

// pathspecs returns the targets' names, or the folder that they share if they are many.
func pathspecs(repo *checkout, targets []target) (names []string) {
	const most = 32
	shared := targets[0].path
	for _, t := range targets {
		names = append(names, repo.name(t.path))
		shared = sharedPath(shared, t.path)
	}
	if len(names) > most {
		return []string{repo.name(shared)}
	}
	return names
}

func (s *survey) addTracked(ctx context.Context, git *git, status *status) error {
	for _, entry := range status.tracked {
		path := git.repo.path(entry.name)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if entry.mode == modeSubmodule {
			if err := s.addNested(ctx, path); err != nil {
				return err
			}
			continue
		}
		threat := s.threatTo(path, git.repo.top, veto.TrackedFiles)
		if !threat.reached {
			continue
		}
		info, err := os.Lstat(path)
		exists := err == nil
		isAsIndexed := exists && entry.matches(ctx, path, info, status.writtenAt)
		isStaged := status.nothingCommitted || status.staged[entry.name]
		isOnlyInIndex := isStaged && !isAsIndexed
		if isOnlyInIndex && threat.dropsIndex && !entry.conflicted {
			if err := s.addStaged(ctx, git, entry, threat); err != nil {
				return err
			}
		}
		switch {
		case isAsIndexed && !isStaged:
			s.addCommitted(path, info, entry.blob, threat)
			s.seen[path] = true
		case exists:
			if err := s.add(path, info, threat); err != nil {
				return err
			}
		}
	}
	return nil
}

// addStaged adds the content that only the index has.
func (s *survey) addStaged(ctx context.Context, git *git, entry indexEntry, t threat) error {
	content := git.blobs(ctx, entry.blob)[entry.blob]
	if content == "" { // "git add -N" stages nothing
		return ctx.Err()
	}
	staged := Copy{Path: git.repo.path(entry.name), Mode: entry.fileMode(), Size: int64(len(content)), Staged: true}
	return s.addFile(&file{Copy: staged, threat: t, stagedContent: content})
}

func (s *survey) addUntracked(ctx context.Context, repo *checkout, status *status) error {
	for _, name := range status.untracked {
		path := repo.path(name)
		info, err := os.Lstat(path)
		switch {
		case err != nil || ctx.Err() != nil:
			err = ctx.Err()
		case info.IsDir(): // git lists a folder only if it is a repository
			err = s.addNested(ctx, path)
		case s.isInCache(filepath.Dir(path), repo.top): // which a new project may not yet ignore
		default:
			threat := s.threatTo(path, repo.top, veto.UntrackedFiles)
			if !threat.reached && status.staged[name] { // it has left the index, and a reset writes it again
				threat = s.threatTo(path, repo.top, veto.TrackedFiles)
			}
			err = s.add(path, info, threat)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addNested surveys a submodule, a linked worktree or another repository inside a checkout.
func (s *survey) addNested(ctx context.Context, dir string) error {
	if repo := s.checkoutAt(dir); repo != nil {
		return s.inWholeCheckout(ctx, repo)
	}
	return s.walk(ctx, dir, true)
}

// addIgnored adds what is kept although git ignores it: a small file that the call
// names, and the work in a linked worktree, whose folder is often ignored.
func (s *survey) addIgnored(ctx context.Context, repo *checkout, targets []target) error {
	for _, t := range targets {
		threat := s.threatTo(t.path, repo.top, veto.UntrackedFiles)
		if !isKeptIfIgnored(t, threat) {
			continue
		}
		if err := s.add(t.path, t.info, threat); err != nil {
			return err
		}
	}
	worktrees, _ := os.ReadDir(filepath.Join(repo.gitDir, "worktrees")) // most repositories have none
	for _, worktree := range worktrees {
		dotGit := readPointer(filepath.Join(repo.gitDir, "worktrees", worktree.Name(), "gitdir"))
		top := filepath.Dir(dotGit)
		isTarget := slices.ContainsFunc(targets, func(t target) bool { return isWithin(top, t.path) })
		if !isTarget || top == repo.top || !s.threatTo(dotGit, "", veto.UntrackedFiles).certain {
			continue
		}
		if err := s.addNested(ctx, top); err != nil {
			return err
		}
	}
	return nil
}
