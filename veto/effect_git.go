package veto

import (
	"path/filepath"
	"strings"

	"github.com/hookledger/hookledger/veto/internal/argv"
	"github.com/hookledger/hookledger/veto/internal/shell"
)

// wholeCheckout is the pathspec of everything.
const wholeCheckout argv.Word = ":/"

// gitMayDestroy reports whether a call may change uncommitted files, where git itself would not refuse to.
func gitMayDestroy(g *argv.GitCall) bool {
	switch g.Subcommand {
	case "mv", "worktree":
		return g.Has("--force", "-f")
	case "stash":
		return dropsStash(g)
	case "archive", "diff", "log", "show":
		return g.Has("--output")
	}
	_, discards := discardedBy(g)
	return discards
}

func dropsStash(g *argv.GitCall) bool { return g.Action().Is("drop", "clear") }

// A discard is a git command's effect on uncommitted files.
type discard struct {
	effect
	pathspecs []argv.Word // none for the whole checkout
	source    argv.Word   // the commit that files are taken from, if one is named
}

// discardedBy reports whether a call discards changes, and which.
func discardedBy(g *argv.GitCall) (d discard, discards bool) {
	d.effect = effect{action: Overwrite, recursive: true, onLink: true, partial: true, git: TrackedFiles}
	switch g.Subcommand {
	case "reset":
		d.source, discards = firstOperand(g), resetsHard(command{Command: shell.Command{Git: g}})
	case "checkout":
		d.pathspecs, d.source, discards = checkedOut(g)
	case "switch":
		d.source, discards = firstOperand(g), g.Has("--force", "--discard-changes")
	case "restore":
		d.pathspecs, d.source, discards = g.Operands, g.Last("--source").Value, g.Has("--worktree") || !g.Has("--staged")
	case "clean":
		d.action, d.git, d.pathspecs, discards = Delete, UntrackedFiles, g.Operands, true
		if len(d.pathspecs) == 0 {
			d.pathspecs = []argv.Word{"."}
		}
	case "rm":
		d.action, d.pathspecs, discards = Delete, g.Operands, g.Has("--force") && !g.Has("--cached")
	case "checkout-index":
		d.pathspecs, discards = g.Operands, g.Has("-f", "--force")
	case "read-tree":
		d.source, discards = firstOperand(g), g.Has("-u") && g.Has("--reset")
	case "merge", "rebase", "cherry-pick", "revert", "am":
		discards = g.Has("--abort", "--skip")
	case "apply":
		d.guessed, d.git, discards = true, AnyFiles, g.Has("-R", "--reverse") && !g.Has("--check", "--cached", "--stat")
	case "submodule":
		d.guessed, d.git, discards = true, AnyFiles, g.Has("-f", "--force") && g.Action().Is("deinit", "update")
	}
	return d, discards && !g.IsDryRun()
}

func firstOperand(g *argv.GitCall) argv.Word {
	if len(g.Operands) == 0 {
		return ""
	}
	return g.Operands[0]
}

// checkedOut reads git checkout. Without "--", an operand that is a branch names no file, and so loses nothing.
func checkedOut(g *argv.GitCall) (pathspecs []argv.Word, source argv.Word, discards bool) {
	switch {
	case len(g.Separated) > 0:
		if len(g.Operands) > len(g.Separated) {
			source = g.Operands[0]
		}
		return g.Separated, source, true
	case g.Has("--force", "--pathspec-from-file"):
		return nil, firstOperand(g), true
	case g.HasSeparator || g.Has("-b", "-B", "--orphan", "--detach", "--track"):
		return nil, "", false
	case len(g.Operands) > 1:
		source = g.Operands[0]
	}
	return g.Operands, source, len(g.Operands) > 0 || g.Has("--patch")
}

func (a *analysis) git(words []argv.Word) {
	g := argv.ParseGit(words)
	for _, dir := range append(g.Globals.Values("-C"), g.Globals.Values("--work-tree")...) {
		a.step = a.step.In(dir)
	}
	a.overwrite(g.Values("--output")...)
	d, discards := discardedBy(g)
	if discards {
		a.discard(d)
	}
	switch g.Subcommand {
	case "add", "checkout", "mv", "read-tree", "reset", "restore", "rm", "switch", "update-index":
		a.indexChanged = true
	}
	if discards {
		return
	}
	switch g.Subcommand {
	case "stash":
		a.gitStash(g)
	case "mv":
		a.gitMove(g)
	case "worktree":
		if g.Action() == "remove" && g.Has("--force") && len(g.Operands) > 1 {
			a.removeWorktree(g.Operands[1])
		}
	case "rm":
		if !g.Has("--cached") && !g.IsDryRun() {
			a.touch(effect{action: Delete, recursive: true, onLink: true, lossless: true}, g.Operands...)
		}
	case "add", "annotate", "apply", "blame", "cat-file", "diff", "grep", "hash-object", "show":
		a.gitReads(g)
	case "log":
		if g.Has("-p", "--patch") {
			a.gitReads(g)
		}
	}
}

func (a *analysis) discard(d discard) {
	if len(d.pathspecs) == 0 {
		d.pathspecs = []argv.Word{wholeCheckout}
	}
	// What another commit has may lie untracked here, and so may what the call has just added.
	mayReachAny := d.source != "" && d.source != "HEAD" || a.indexChanged
	others := d.effect
	others.git, others.guessed = AnyFiles, true
	for _, pathspec := range d.pathspecs {
		a.touchPathspec(d.effect, pathspec)
		if mayReachAny {
			a.touchPathspec(others, pathspec)
		}
	}
}

// gitStash notes the loss of the changes that one call stashes and then drops.
func (a *analysis) gitStash(g *argv.GitCall) {
	action := g.Action()
	switch {
	case action.Is("", "push", "save") || action.HasPrefix("-"):
		a.stashed = append(a.stashed, a.disk.Top(a.step.Dir))
	case dropsStash(g):
		for _, top := range a.stashed {
			a.touch(effect{action: Overwrite, recursive: true, partial: true, guessed: true}, argv.Word(top))
		}
	}
}

func (a *analysis) touchPathspec(e effect, pathspec argv.Word) {
	if pathspec.HasPrefix(":") { // magic, which at most narrows the whole checkout
		a.touch(e, argv.Word(a.disk.Top(a.step.Dir)))
		return
	}
	a.touch(e, pathspec)
	if !strings.ContainsAny(string(pathspec), "*?[") || !argv.Word(a.step.Dir).IsLiteral() {
		return
	}
	// Git's wildcards match slashes too.
	dir, glob := filepath.Split(filepath.Clean(shell.Absolute(a.step.Dir, string(pathspec))))
	for strings.ContainsAny(dir, "*?[") && dir != filepath.Dir(dir) {
		parent, name := filepath.Split(filepath.Clean(dir))
		dir, glob = parent, name+"/"+glob
	}
	dir = a.disk.Follow(dir)
	matches, matchesFolder := shell.Matcher(glob, 0), shell.Matcher(glob+"/*", 0)
	e.selects = func(file string) shell.Truth {
		rest, _ := shell.Below(dir, file)
		rest = filepath.ToSlash(rest)
		return shell.TruthOf(matches(rest) || matchesFolder(rest))
	}
	a.touch(e, argv.Word(dir))
}

func (a *analysis) gitMove(g *argv.GitCall) {
	t, ok := a.readTransfer(argv.Args{Operands: g.Operands})
	if ok && !g.Has("-n", "--dry-run") {
		t.moves, t.replacesLinks, t.keepsExisting = true, true, !g.Has("-f", "--force")
		a.transfer(t)
	}
}

// removeWorktree finds a worktree by its path or, as git does, by the end of that.
func (a *analysis) removeWorktree(name argv.Word) {
	e := effect{action: Delete, recursive: true, partial: true}
	a.touch(e, name)
	for _, top := range append([]string{a.disk.Top(a.step.Dir)}, a.site.Repos...) {
		for _, worktree := range a.disk.Worktrees(top) {
			if strings.HasSuffix(filepath.ToSlash(worktree), "/"+string(name)) {
				a.touch(e, argv.Word(worktree))
			}
		}
	}
}

func (a *analysis) gitReads(g *argv.GitCall) {
	files := g.Operands
	if g.Subcommand == "grep" && len(files) > len(g.Separated) {
		files = files[1:]
	}
	for _, file := range files {
		if _, path, inCommit := strings.Cut(string(file), ":"); inCommit {
			file = argv.Word(path)
		}
		a.read(file)
	}
}
