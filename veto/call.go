package veto

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"

	"github.com/hookledger/hookledger/veto/internal/argv"
	"github.com/hookledger/hookledger/veto/internal/shell"
)

// A Call is one use of a tool: a shell command, or the files that a file tool names.
type Call struct {
	Command string
	// Files may have relative paths, and paths that start with "~/".
	Files []Use
	Site
}

// A Site is where a call runs. Whatever is left out is taken to be unknown.
type Site struct {
	// Dir is the folder that the call starts in, and Home the user's.
	Dir, Home string
	// Repos holds the top folders of the repository that the agent works in: its
	// checkout and, for a linked worktree, the main one. Empty ones are ignored.
	Repos []string
	// Getenv gives the environment that the call inherits.
	Getenv func(string) string
	// Local says that the call runs on this machine. Without it no file is looked
	// at, so no glob is expanded and no loss is found.
	Local bool
	// PersistentShell says that earlier calls may have changed the shell's folder
	// and variables. A relative path may then start from any folder of the repository.
	PersistentShell bool
	// Entered holds the folders that earlier calls may have left such a shell in, the likeliest first.
	Entered []string
}

// ExpandHome replaces the "~" that a tool's argument may start with.
func (s Site) ExpandHome(path string) string {
	if s.Home != "" && (path == "~" || strings.HasPrefix(path, "~/")) {
		return s.Home + path[1:]
	}
	return path
}

// A Use is one path that a call names, and what it does there.
type Use struct {
	// Path need not exist. A part of it that cannot be known is "*".
	Path   string
	Action Action
	// Recursive says that the action reaches everything below Path.
	Recursive bool
	// Searches says that where a relative Path names nothing, the tool takes a file whose path ends with it.
	Searches bool
	// Worktree says that Path is in a linked worktree, or ends the path of one, and that all of that is meant.
	Worktree bool
	// Source is the simple command as written, or the name of the file tool.
	Source string
}

// An Action is what a call does to a file.
type Action uint8

// The actions. All but Read are writes.
const (
	Read      Action = iota
	Write            // creates it, appends to it or changes its mode, and so loses nothing
	Overwrite        // replaces some or all of its content
	Delete
)

// Stand-ins for the folders of a [Site] that does not name them.
const (
	someHome = "/home/\ufdd2"
	someDir  = "/\ufdd2/\ufdd2/\ufdd2/\ufdd2/\ufdd2/\ufdd2/\ufdd2/\ufdd2"
)

// Judge returns the verdict on a call, and what it would destroy if it ran. The
// losses come with a denial too, since the user may lift that. An internal error
// allows the call.
func (p Policy) Judge(c Call) (v Verdict, losses []Loss) {
	a := analysis{policy: p, site: c.Site}
	defer func() {
		_ = recover() // whatever was found until then holds
		v, losses = a.verdict, a.losses
	}()
	a.judge(c, time.Now().Add(timeout))
	return v, losses
}

func (a *analysis) judge(c Call, deadline time.Time) {
	a.site.Dir, a.site.Home = cmp.Or(c.Dir, someDir), cmp.Or(c.Home, someHome)
	a.disk.Local = c.Local
	a.policy.Custom = a.policy.validRules()
	a.hasPathRules = a.policy.hasPathRules()
	start := shell.Start{Dir: a.site.Dir, Home: a.site.Home, Getenv: c.Getenv, Disk: &a.disk}
	for _, use := range c.Files {
		a.judgeFile(use, start, deadline)
	}
	if c.Command != "" {
		a.judgeScript(shell.NewScript(c.Command, deadline), start)
	}
}

// judgeScript reads the script as written, and traces it only if that shows a need to.
func (a *analysis) judgeScript(script *shell.Script, start shell.Start) {
	verdict, needsTrace, err := a.policy.checkCommands(script)
	a.noteVerdict(verdict)
	needsTrace = needsTrace || script.MayDestroy || a.hasPathRules
	if err == nil && needsTrace {
		err = a.trace(script, start)
	}
	if err != nil {
		a.noteVerdict(a.policy.Unread(err))
		a.lose(Loss{Path: a.site.Dir, Deleted: true, Unknown: true})
	}
}

// trace follows a script. If that destroys something and may have started otherwise than it seems, it is followed again.
func (a *analysis) trace(script *shell.Script, start shell.Start) error {
	err := script.Trace(start, a)
	switch {
	case err != nil || !a.destroys:
		return err
	case a.site.PersistentShell:
		return a.traceElsewhere(script, start)
	case script.Unset != "":
		start.UnsetIsEmpty, a.unset = true, script.Unset
		return a.retrace(script, start)
	}
	return nil
}

func (a *analysis) retrace(script *shell.Script, start shell.Start) error {
	a.disk, a.progress = shell.Disk{Local: a.disk.Local}, progress{}
	a.hasPathRules = false // a supposed path breaks no rule
	return script.Trace(start, a)
}

func (a *analysis) judgeFile(use Use, start shell.Start, deadline time.Time) {
	e := effect{action: use.Action, recursive: use.Recursive, onLink: use.Action == Delete}
	if !e.destroys() && !a.hasPathRules {
		return
	}
	a.step = shell.NewStep(start, use.Source, deadline)
	path := a.site.ExpandHome(use.Path)
	switch {
	case use.Worktree && path == ".":
		a.removeWorktree(argv.Word(a.disk.Top(a.step.Dir)))
	case use.Worktree:
		a.removeWorktree(argv.Word(path))
	case use.Action == Read:
		a.readWithTool(argv.Word(path), use.Recursive)
	default:
		a.touch(e, argv.Word(path))
		isSought := use.Searches && !a.disk.Exists(shell.Absolute(a.step.Dir, path))
		mayBeElsewhere := !filepath.IsAbs(path) && (isSought || a.site.PersistentShell)
		if e.destroys() && mayBeElsewhere {
			for _, folder := range a.site.Entered {
				a.touch(e, argv.Word(shell.Absolute(folder, path)))
			}
			e.guessed = true
			a.destroyUnknown(e, shell.Absolute(argv.Dynamic, path))
		}
	}
}
