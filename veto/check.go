package veto

import (
	"slices"
	"time"

	"github.com/hookledger/hookledger/veto/internal/shell"
)

const (
	// MaxCommand is the size in bytes of the longest command that is read.
	MaxCommand = shell.MaxScript

	// timeout leaves the hook time to answer before its own deadline.
	timeout = 2 * time.Second
)

// Check judges the text of one shell call. The first command in it that breaks
// an enabled rule decides the verdict. A text that is too long, too deeply nested
// or too slow to read breaks [Unreadable]. An internal error allows the call.
func (p Policy) Check(command string) Verdict {
	v, _ := p.Judge(Call{Command: command})
	return v
}

// checkCommands applies the rules on commands, and reports whether the script may destroy a file.
func (p Policy) checkCommands(script *shell.Script) (v Verdict, destroys bool, err error) {
	var refs newRefs
	if isFile := p.IsFile; isFile != nil {
		p.IsFile = func(dir, operand string) bool { return !refs.has(operand) && isFile(dir, operand) }
	}
	err = script.Walk(func(c shell.Command) bool {
		rule, broken := p.brokenBy(c)
		if broken {
			v = p.verdict(rule, c.Source)
		}
		destroys = destroys || broken || mayDestroy(c) // the commands after a broken rule go unread
		if c.Git != nil && p.IsFile != nil {
			refs.note(c.Git)
		}
		return !broken
	})
	return v, destroys, err
}

// Unread returns the verdict on a shell call that could not be read to its end.
// The cause's text follows "because" in the reason.
func (p Policy) Unread(cause error) Verdict {
	rule := Rule{
		Name:       Unreadable,
		Loses:      "It could not be checked, because " + cause.Error(),
		Suggestion: "Split it into smaller, simpler commands, and write long text with your file tool.",
	}
	return p.verdict(rule, "")
}

// brokenBy returns the first enabled rule that c breaks.
func (p Policy) brokenBy(c shell.Command) (Rule, bool) {
	if permitsItself(c) {
		return selfPermit, true
	}
	if c.Git != nil && c.Git.Subcommand == "" {
		return Rule{}, false
	}
	if c.Program == "rm" || c.Git != nil && !c.Git.IsDryRun() {
		cmd := command{Command: c, isFile: p.IsFile}
		relaxed := p.RelaxDiscard && cmd.staysInWorktree()
		for i := range builtins {
			b := &builtins[i]
			excused := relaxed && b.ownFilesOnly
			applies := b.concerns(c) && p.enables(b.Name, b.Group) && !excused
			if applies && b.matches(cmd) {
				return b.Rule, true
			}
		}
	}
	for custom := range p.customRules(c.Program) {
		if custom.matches(c) {
			return custom.rule(), true
		}
	}
	return Rule{}, false
}

func (b *builtin) concerns(c shell.Command) bool {
	if c.Git == nil {
		return c.Program == b.program
	}
	return b.program == "" && (b.subcommands == nil || slices.Contains(b.subcommands, c.Git.Subcommand))
}

// A command is what a built-in rule looks at.
type command struct {
	shell.Command
	isFile func(dir, operand string) bool
}

// gitDir returns the directory in which git looks for the paths it is given.
func (c command) gitDir() shell.Dir {
	if c.Env&shell.OtherRepository != 0 || c.Git.Globals.Has("--git-dir", "--work-tree") {
		return shell.Dir{Unknown: true}
	}
	dir := c.Dir
	for _, target := range c.Git.Globals.Values("-C") {
		dir = dir.Enter(target)
	}
	return dir
}

// staysInWorktree reports whether c can only reach the worktree that the call starts in.
func (c command) staysInWorktree() bool {
	if c.Git == nil || !c.Dir.IsLocal() || c.gitDir() != c.Dir {
		return false
	}
	// Forced twice, clean also removes the repositories and worktrees inside this one.
	return c.Git.Subcommand != "clean" || len(c.Git.Values("--force")) < 2
}
