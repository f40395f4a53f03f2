package wiring

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/normalize"
)

// A Code is the state of a host's wiring.
type Code string

// The codes. Of several that apply, Verify gives the first.
const (
	CorruptConfig Code = "corrupt-config" // a file cannot be read, by us or by the host
	NotInstalled  Code = "not-installed"
	DoubleWired   Code = "double-wired"   // the hook runs more than once for an event
	MissingBinary Code = "missing-binary" // the wired program has gone
	Disabled      Code = "disabled"       // a setting of the host's turns the hook off
	StaleWiring   Code = "stale-wiring"   // installing would change something
	Untrusted     Code = "untrusted"      // the host waits for the user's approval
	OK            Code = "ok"
)

// A Status is what Verify found.
type Status struct {
	Code Code
	// File is the hook file that was looked at.
	File string
	// Detail says what is wrong, and Next what to do about it.
	Detail, Next string
}

// Verify reads a host's files and says whether the hook will run, once. It
// starts no program. It fails only if the options do not suit the host.
func Verify(a *adapters.Adapter, o Options) (Status, error) {
	o.Trust = false
	j, err := newJob(a, o)
	if err != nil {
		return Status{}, err
	}
	status := j.status()
	if o.Scope != "" || o.Config != "" || j.projectFile() == "" {
		return status, nil
	}
	o.Scope = ProjectScope
	project, err := Verify(a, o)
	switch {
	case err != nil, project.Code == NotInstalled, status.Code == CorruptConfig:
		return status, err
	case status.Code == NotInstalled, project.Code == CorruptConfig:
		return project, nil
	}
	return Status{
		DoubleWired, status.File, fmt.Sprintf("both %s and %s run the hook", status.File, project.File),
		"run " + j.commandLine("uninstall") + " with --scope user or --scope project",
	}, nil
}

// status plans an install, and reads the state from what that found and would change.
func (j *job) status() Status {
	status := func(code Code, next, format string, args ...any) Status {
		return Status{code, j.File, fmt.Sprintf(format, args...), next}
	}
	if err := j.run(true); err != nil {
		return status(CorruptConfig, "fix the file", "%v", err)
	}
	j.survey(func(f *file) content { return f.before })
	install, changes := "run "+j.commandLine("install"), j.changes()
	gone := slices.IndexFunc(j.wiredCalls, func(c call) bool { return j.lookPath(c.Command[0]) == "" })
	switch {
	case len(j.wiredCalls) == 0:
		return status(NotInstalled, install, "%s", cmp.Or(j.byHand, "hookledger's hooks are not in "+j.File))
	case j.ignored != "":
		return status(CorruptConfig, "fix the file", "%s", j.ignored)
	case j.doubled != "":
		return status(DoubleWired, install, "%s runs the hook more than once on %s", j.File, j.doubled)
	case j.byHand != "":
		return status(DoubleWired, "remove that call", "%s as well", j.byHand)
	case gone >= 0 && j.Scope == ProjectScope:
		return status(MissingBinary, "add its folder to the PATH", "%s is not on the PATH", j.wiredCalls[gone].Command[0])
	case gone >= 0:
		return status(MissingBinary, install, "%s is gone, or cannot be run", j.wiredCalls[gone].Command[0])
	case j.disabled != "":
		return status(Disabled, "change that setting", "%s", j.disabled)
	case len(changes) > 0:
		return status(StaleWiring, install, "%s", j.whyStale(changes[0]))
	case j.untrusted != "":
		return status(Untrusted, install+" --trust, or "+j.untrusted, "the hook is wired, but not approved")
	}
	return Status{Code: OK, File: j.File}
}

func (j *job) whyStale(f *file) string {
	switch was, want := j.wiredCalls[0], j.call(); {
	case was.Command[0] != want.Command[0]:
		return fmt.Sprintf("it runs %s, not %s", was.Command[0], want.Command[0])
	case was.Home != want.Home && was.Home == "":
		return fmt.Sprintf("it records in %s only where the environment says so", j.Home)
	case was.Home != want.Home:
		return fmt.Sprintf("it records in %s, not in %s", was.Home, j.Home)
	case !f.before.exists:
		return f.path + " is missing"
	}
	return f.path + " differs from what install writes"
}

// commandLine returns the command that acts on the same file as this job.
func (j *job) commandLine(verb string) string {
	words := []string{"hookledger", verb, j.adapter.Name}
	if j.Scope == ProjectScope {
		words = append(words, "--scope", string(j.Scope))
	}
	if j.Config != "" {
		words = append(words, "--config", j.Config)
	}
	return normalize.ShellJoin(words...)
}
