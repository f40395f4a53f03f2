package veto

import (
	"cmp"
	"strings"
	"time"

	"github.com/hookledger/hookledger/veto/internal/argv"
	"github.com/hookledger/hookledger/veto/internal/shell"
)

// LastFolder returns the folder that the call's command leaves a persistent shell in.
// It reports false if the shell stays where it is, or goes to a folder that is not known.
func (c Call) LastFolder() (folder string, moves bool) {
	mayMove := strings.Contains(c.Command, "cd") || strings.Contains(c.Command, "pushd") || strings.Contains(c.Command, "-Location")
	if !mayMove || c.Dir == "" {
		return "", false
	}
	defer func() { _ = recover() }() // as in Judge
	start := shell.Start{Dir: c.Dir, Home: cmp.Or(c.Home, someHome), Getenv: c.Getenv, Disk: &shell.Disk{Local: c.Local}}
	if len(c.Entered) > 0 {
		start.Dir = c.Entered[0]
	}
	const allowed = timeout / 10 // the hook has spent time on the call already
	folder = shell.NewScript(c.Command, time.Now().Add(allowed)).LastFolder(start)
	return folder, folder != start.Dir && argv.Word(folder).IsLiteral()
}

// traceElsewhere follows a script from the other folders that a persistent shell may be in.
func (a *analysis) traceElsewhere(script *shell.Script, start shell.Start) error {
	for i, folder := range a.site.Entered {
		verdict := a.verdict
		start.Dir = folder
		if err := a.retrace(script, start); err != nil {
			return err
		}
		if i > 0 { // the shell has most likely left it
			a.verdict = verdict
		}
	}
	start.Dir, a.inAnyFolder = argv.Dynamic, true
	return a.retrace(script, start)
}
