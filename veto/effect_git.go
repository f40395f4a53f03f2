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
	_, _, discards := discardedBy(g)
	isForced := g.Has("--force", "-f")
	return discards || g.Subcommand == "mv" || g.Subcommand == "worktree" && isForced
}

// discardedBy returns the pathspecs in which a call discards changes, and to which files.
func discardedBy(g *argv.GitCall) (pathspecs []argv.Word, e effect, discards bool) {
	e = effect{action: Overwrite, recursive: true, onLink: true, partial: true, git: TrackedFiles}
	pathspecs = g.Operands
	// What another commit has may lie untracked here.
	source := g.Last("--source").Value
	switch g.Subcommand {
	case "reset":
		pathspecs, source = nil, firstOperand(g)
		discards = resetsHard(command{Command: shell.Command{Git: g}})
	case "checkout":
		pathspecs, source, discards = checkedOut(g)
	case "switch":
		pathspecs, source, discards = nil, firstOperand(g), g.Has("--force", "--discard-changes")
	case "restore":
		discards = g.Has("--worktree") || !g.Has("--staged")
	case "clean":
		e.action, e.git, discards = Delete, UntrackedFiles, true
		if len(pathspecs) == 0 {
			return []argv.Word{"."}, e, !g.IsDryRun()
		}
	case "rm":
		e.action, discards = Delete, g.Has("--force") && !g.Has("--cached")
	case "checkout-index":
		discards = g.Has("-f", "--force")
	case "read-tree":
		pathspecs, source, discards = nil, firstOperand(g), g.Has("-u") && g.Has("--reset")
	case "merge", "rebase", "cherry-pick", "revert", "am":
		pathspecs, discards = nil, g.Has("--abort", "--skip")
	}
	if !discards || g.IsDryRun() {
		return nil, e, false
	}
	if source != "" && source != "HEAD" {
		e.git = AnyFiles
	}
	if len(pathspecs) == 0 {
		pathspecs = []argv.Word{wholeCheckout}
	}
	return pathspecs, e, true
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
	if pathspecs, e, discards := discardedBy(g); discards {
		for _, pathspec := range pathspecs {
			a.touchPathspec(e, pathspec)
		}
		return
	}
	switch g.Subcommand {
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
