// Package wiring makes hosts call the hook, checks that they do, and undoes it.
//
// Planning and verifying only read. Applying replaces each file atomically,
// keeps no copy of it, and puts everything back if any step fails. Only our own
// entries change: every other byte of a host's file stays, and a file that does
// not parse is never written. An entry is ours if all it does is run the hook.
//
// A host takes part by setting adapters.Adapter.Wiring.
package wiring

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/fsx"
)

// A Scope says whose file is wired.
type Scope string

// The scopes. A project's file is shared, so it names the hook without a path.
const (
	UserScope    Scope = "user"
	ProjectScope Scope = "project"
)

// Options say what is wired, and where.
type Options struct {
	// Command is the hook's program, by its absolute path, and any arguments that
	// come before the agent and the event. It is required; see HookCommand.
	Command []string
	// Scope defaults to the user's. Verify then looks at the project's as well.
	Scope Scope
	// Project is the top folder of the project, if there is one.
	Project string
	// Config is a file to wire in place of the one that the host declares.
	Config string
	// Trust says that the user has reviewed the hook, so that the records which
	// stand for that review may be written.
	Trust bool
	// Model says that the config has provider = "host", for which a host may need more wiring.
	Model bool
	// Server is the program, by its absolute path, whose command "mcp" is the MCP
	// server; see Program. With it, an entry for the server is kept up to date, and
	// with MCP one is added. Uninstalling always takes it out.
	Server string
	MCP    bool

	// OS is the system whose shells run the hook, as in runtime.GOOS, which is the default.
	OS string
	// User defaults to this process's home folder and environment.
	User adapters.User
	// Home is hookledger's home, where the receipts go. Any but the default,
	// ~/.hookledger, is written into the user's wiring: a host that was not
	// started from a shell would not know of it.
	Home string
}

// Found reports whether a host has the scope, and is on this machine or wired on it.
func Found(a *adapters.Adapter, o Options) bool {
	scope := o.Scope
	o.Scope, o.Config = UserScope, ""
	j, err := newJob(a, o)
	if err != nil || scope == ProjectScope && j.ProjectFile == "" {
		return false
	}
	_, wired := j.receipt(j.File)
	if wired || exists(j.Dir) || exists(j.File) {
		return true
	}
	wiredInProject := scope != UserScope && j.otherScope() != nil
	return wiredInProject || slices.ContainsFunc(j.Programs, func(name string) bool { return j.lookPath(name) != "" })
}

// A job is one pass over one host's files. It edits them in memory, and notes
// what it finds on the way.
type job struct {
	Options
	adapters.Wiring // with File as the scope and Config make it
	adapter         *adapters.Adapter
	userFile        string
	files           []*file

	wiredCalls []call // what our entries ran before the pass
	doubled    string // an event that had more than one of them
	byHand     string // a place where something that is not ours runs the hook
	disabled   string // a setting that turns the hook off
	ignored    string // why the host does not read the hook file
	untrusted  string // how the user can approve the hook, if that is still to do
	notes      []string
}

func newJob(a *adapters.Adapter, o Options) (j *job, err error) {
	switch {
	case a.Wiring == nil:
		return nil, fmt.Errorf("it has no file to wire; have it run: hookledger hook %s EVENT", a.Name)
	case len(o.Command) == 0:
		return nil, errors.New("wiring.Options has no Command; HookCommand gives one")
	}
	if o.User.Getenv == nil {
		o.User.Getenv = os.Getenv
	}
	if o.User.Home == "" {
		o.User.Home, err = os.UserHomeDir()
		if err != nil {
			return nil, err
		}
	}
	o.Home, o.Scope = cmp.Or(o.Home, defaultHome(o.User)), cmp.Or(o.Scope, UserScope)
	o.OS = cmp.Or(o.OS, runtime.GOOS)
	j = &job{Options: o, Wiring: a.Wiring(o.User), adapter: a}
	j.Dir, j.Syntax, j.userFile = cmp.Or(j.Dir, filepath.Dir(j.File)), cmp.Or(j.Syntax, adapters.JSON), j.File
	switch {
	case o.Scope != UserScope && o.Scope != ProjectScope:
		return nil, fmt.Errorf("there is no scope %q; use user or project", o.Scope)
	case o.Scope == ProjectScope && j.ProjectFile == "":
		return nil, errors.New("it reads no hooks from a project; use --scope user")
	case o.Config != "":
		j.File, err = filepath.Abs(o.Config)
		if o.Scope == UserScope {
			j.userFile = j.File
		}
	case o.Scope == ProjectScope:
		j.File = j.projectFile()
		if j.File == "" {
			return nil, errors.New("this folder is not a project, or its hook file is the user's own; " +
				"run this in a project, or use --scope user")
		}
	}
	return j, err
}

// projectFile returns "" if there is none that is not also the user's file.
func (j *job) projectFile() string {
	if j.Project == "" || j.ProjectFile == "" {
		return ""
	}
	path, err := filepath.Abs(filepath.Join(j.Project, j.ProjectFile))
	if err != nil || fsx.ResolveLinks(path) == fsx.ResolveLinks(j.userFile) {
		return ""
	}
	return path
}

func defaultHome(u adapters.User) string { return filepath.Join(u.Home, ".hookledger") }

func (j *job) note(format string, args ...any) {
	j.notes = append(j.notes, fmt.Sprintf(format, args...))
}
