package veto

import (
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/hookledger/hookledger/veto/internal/argv"
	"github.com/hookledger/hookledger/veto/internal/shell"
)

// An analysis works out what a call does to files. The effect_*.go files know
// the programs, and report each argument to touch.
type analysis struct {
	policy       Policy
	site         Site
	disk         shell.Disk
	hasPathRules bool

	resolvedHomes []string // see homes

	step  shell.Step // the command at hand
	unset string     // the variable, if any, that is being taken for empty
	// inAnyFolder says that the shell's folder is being taken for unknown, so that each unknown loss is a guess.
	inAnyFolder bool
	progress

	losses  []Loss
	seen    map[lossKey]bool
	verdict Verdict
}

// progress is what the commands so far mean for those to come.
type progress struct {
	destroys        bool                            // one may destroy a file, whether or not that exists
	movedOutOfSight []shell.Target                  // so any later delete may hit them
	swept           map[shell.Sweep]map[string]bool // the matches that are deleted
	indexChanged    bool                            // git may track other files than it does now
	stashed         []string                        // the checkouts whose changes went into a stash
}

// An effect is what a program does to one of its arguments.
type effect struct {
	action    Action
	recursive bool
	onLink    bool // it acts on a link itself, and not on what that points to
	lossless  bool // the content lives on elsewhere, as after a move
	partial   bool // it spares some of a folder, as git does .git, so it never deletes everything
	guessed   bool // it may reach any of a folder's files, and most likely reaches none

	git     GitFiles
	selects func(path string) shell.Truth // of the files below a folder; nil for all
}

// Run implements shell.Observer.
func (a *analysis) Run(step shell.Step) {
	a.step = step
	if follow, _ := effectsOf(step.Program); follow != nil {
		follow(a, step.Args)
	} else {
		a.reads(step.Args)
	}
	a.overwrite(writtenWithoutOption(step.Program, step.Args)...)
	if isInterpreter(step.Program) {
		code := []string{argv.Join(step.Args), step.Stdin}
		for _, arg := range step.Args {
			code = append(code, step.Written(arg))
		}
		a.inlineCode(strings.Join(code, "\n"))
	}
}

// Redirect implements shell.Observer.
func (a *analysis) Redirect(step shell.Step, mode shell.OpenMode, file argv.Word) {
	a.step = step
	switch mode {
	case shell.Reads:
		a.touch(effect{action: Read}, file)
	case shell.Appends:
		a.touch(effect{action: Write}, file)
	case shell.Truncates:
		a.touch(effect{action: Overwrite}, file)
	case shell.Updates:
		a.read(file)
		a.overwrite(file)
	}
}

// touch notes an effect on whatever some arguments name.
func (a *analysis) touch(e effect, args ...argv.Word) {
	if !e.destroys() && !a.hasPathRules {
		return
	}
	for _, arg := range args {
		for _, target := range a.step.Targets(arg) {
			a.touchTarget(e, target)
		}
	}
}

func (e effect) destroys() bool { return e.action >= Overwrite && !e.lossless }

func (a *analysis) touchTarget(e effect, target shell.Target) {
	if a.hasPathRules && !e.guessed {
		a.checkUses(e, target)
	}
	if !e.destroys() || isDevice(target.Path) {
		return
	}
	a.destroys = true
	if e.action == Delete {
		a.loseMovedOutOfSight()
		a.guardSweep(e, target)
	}
	switch {
	case target.Set != nil:
		set, inFolders := target.Set, e.recursive
		e.recursive = true
		e.selects = func(path string) shell.Truth { return set.Has(&a.disk, path, false, inFolders) }
		a.destroy(e, set.Root, false)
	case !argv.Word(target.Path).IsLiteral():
		a.destroyUnknown(e, target.Path)
	case e.action == Overwrite && a.disk.IsNew(target.Path): // which saves resolving its links
	default:
		a.destroy(e, a.resolve(e, target.Path), !target.Matched)
	}
}

func (a *analysis) loseMovedOutOfSight() {
	movedOutOfSight := a.movedOutOfSight
	a.movedOutOfSight = nil
	for _, target := range movedOutOfSight {
		a.touchTarget(effect{action: Overwrite, recursive: true, onLink: true}, target)
	}
}

// isDevice reports whether a path is one such as /dev/stdout, which means another file to the hook than to the call.
func isDevice(path string) bool {
	return strings.HasPrefix(path, "/dev/") && !strings.HasPrefix(path, "/dev/shm/") || strings.HasPrefix(path, "/proc/")
}

// resolve returns the file that an effect reaches. A final slash leads through a link.
func (a *analysis) resolve(e effect, path string) string {
	if e.onLink && !strings.HasSuffix(path, string(filepath.Separator)) {
		return a.disk.FollowParent(path)
	}
	return a.disk.Follow(path)
}

// destroy notes the loss of path, and of whatever the call has moved there by then.
func (a *analysis) destroy(e effect, path string, named bool) {
	for _, origin := range a.disk.Origins(path) {
		if !e.recursive && origin.Destination != path {
			continue
		}
		reaches := func(file string) shell.Truth {
			rest, isInside := shell.Below(origin.Path, file)
			if !isInside || e.selects == nil {
				return shell.TruthOf(isInside)
			}
			return e.selects(filepath.Join(origin.Destination, rest))
		}
		if e.action == Delete && e.recursive && !e.partial {
			a.guard(reaches)
		}
		loss := Loss{Path: origin.Path, Deleted: e.action == Delete, Named: named || origin.Path != path, Git: e.git}
		switch info := a.disk.Lstat(origin.Path); {
		case info == nil:
		case info.IsDir() && e.recursive:
			loss.Recursive = true
			if e.selects != nil || e.guessed {
				loss.Only = func(file string) bool { return reaches(file) != shell.No }
			}
			if e.guessed {
				loss.Unknown, loss.Recursive, loss.Named, loss.Deleted = true, false, false, false
			}
			a.lose(loss)
		case info.Mode()&fs.ModeType&^fs.ModeSymlink == 0 && reaches(origin.Path) != shell.No:
			a.lose(loss)
		}
	}
}

// destroyUnknown notes the loss of a path of which only the start and the end, if anything, are known.
func (a *analysis) destroyUnknown(e effect, path string) {
	start, _, _ := strings.Cut(path, argv.Dynamic)
	suffix := knownSuffix(path)
	isGuess := e.guessed || a.inAnyFolder
	loss := Loss{Path: a.site.Dir, Deleted: e.action == Delete && !isGuess, Unknown: true, Git: e.git}
	if suffix != "" {
		loss.Only = func(file string) bool { return isInOrEndsWith(file, suffix) }
	}
	if start == "" {
		a.lose(loss)
		loss.Path = a.step.Dir
		a.lose(loss)
		return
	}
	dir, name := filepath.Split(start)
	dir = a.disk.Follow(dir)
	if !a.hasNameStarting(dir, name) {
		return
	}
	prefix := shell.Absolute(dir, name)
	mayLeave := strings.Contains(path[len(start):], "..")
	loss.Only = func(file string) bool {
		return (mayLeave || strings.HasPrefix(file, prefix)) && isInOrEndsWith(file, suffix)
	}
	if strings.HasPrefix(a.site.Dir, prefix) {
		a.lose(loss)
	}
	loss.Path = dir
	a.lose(loss)
}

// knownSuffix returns what is known of the end of a path's last name, with the separator before it if that is all of it.
func knownSuffix(path string) string {
	const separator = string(filepath.Separator)
	known := strings.TrimRight(path[strings.LastIndex(path, argv.Dynamic)+len(argv.Dynamic):], separator)
	if strings.HasSuffix(known, ".") {
		return ""
	}
	return known[max(0, strings.LastIndex(known, separator)):]
}

// isInOrEndsWith reports whether a file's path, or that of a folder above it, ends with suffix.
func isInOrEndsWith(file, suffix string) bool {
	const separator = string(filepath.Separator)
	return strings.Contains(file+separator, suffix+separator)
}

func (a *analysis) hasNameStarting(dir, start string) bool {
	if start == "" {
		return a.disk.IsDir(dir)
	}
	for _, name := range a.disk.Names(dir) {
		if strings.HasPrefix(name, start) {
			return true
		}
	}
	return false
}

// A lossKey tells apart the losses that have no filter.
type lossKey struct {
	path                    string
	deleted, named, unknown bool
	git                     GitFiles
}

func (a *analysis) lose(l Loss) {
	key := lossKey{l.Path, l.Deleted, l.Named, l.Unknown, l.Git}
	if l.Unknown {
		if !argv.Word(l.Path).IsLiteral() || a.disk.Lstat(l.Path) == nil {
			return
		}
		l.Path = a.disk.Follow(l.Path)
	}
	if a.seen[key] {
		return
	}
	if a.seen == nil {
		a.seen = map[lossKey]bool{}
	}
	a.seen[key] = l.Only == nil
	a.losses = append(a.losses, l)
}

// noteVerdict notes a broken rule. The first counts, unless a later one is final.
func (a *analysis) noteVerdict(v Verdict) {
	if a.verdict.Rule == "" || v.Rule == DeleteEverything && a.verdict.Rule != DeleteEverything {
		a.verdict = v
	}
}
