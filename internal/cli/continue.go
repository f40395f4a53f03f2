package cli

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/wiring"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

func (a *app) continueCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "continue SESSION",
		Short: "Reopen a session in its agent, or continue it in another",
		Long: `Reopen a session in the agent and the folder that it ran in. With --in, start a
new session of that agent in the folder, and give it the summary that handoff prints.

` + sessionHelp,
		Example: `  hookledger continue last
  hookledger continue 3f2a --in codex
  hookledger continue last --project . --print`,
		Args:              oneSession,
		ValidArgsFunction: cobra.FixedCompletions([]string{"last"}, cobra.ShellCompDirectiveNoFileComp),
	}
	var f sessionFilter
	f.filter.addFlags(a, cmd)
	in := cmd.Flags().String("in", "", "start this `AGENT` with a summary of the session")
	onlyPrint := cmd.Flags().Bool("print", false, "print the command, and run nothing")
	complete(cmd, "in", a.startableAgents()...)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := refuseEmpty(cmd, "in", "agent", "project", "since", "until"); err != nil {
			return err
		}
		other := strings.ToLower(*in)
		if other != "" && !slices.Contains(a.startableAgents(), other) {
			known := a.startableAgents()
			return usageError(cmd, fmt.Errorf("--in: %w; it takes %s", unknownName("agent", other, known), strings.Join(known, ", ")))
		}
		h, among, err := openFiltered(a, cmd, f.query)
		if err != nil {
			return err
		}
		var l *launch
		if other == "" {
			l, err = a.planResume(cmd.Context(), h, args[0], among)
		} else {
			l, err = a.planHandoff(cmd.Context(), h, args[0], among, other)
		}
		if err != nil {
			return err
		}
		a.findFolder(h, l)
		if *onlyPrint {
			return a.printLaunch(l)
		}
		return a.runLaunch(cmd.Context(), l)
	}
	return cmd
}

// A launch is a command that goes on with a session.
type launch struct {
	session *sessions.Session
	command []string
	dir     string
	// obstacles say why it would not work on this machine.
	obstacles []error
}

func (a *app) terminalOf(agent string) *adapters.Terminal {
	adapter := a.Adapters.Get(agent)
	if adapter == nil {
		return nil
	}
	return adapter.Terminal
}

func (a *app) startableAgents() []string {
	cannotStart := func(agent string) bool { return a.terminalOf(agent).StartCommand("", "") == nil }
	return slices.DeleteFunc(a.Adapters.Names(), cannotStart)
}

// isPlainName reports whether no program can take an id or a profile for a flag, a path or shell syntax.
func isPlainName(name string) bool { return regexp.MustCompile(`^\w[\w.:@+-]*$`).MatchString(name) }

const tryAnotherAgent = "--in AGENT starts a new session with its handoff"

func (a *app) planResume(ctx context.Context, h *openedHome, name string, among sessions.Filter) (*launch, error) {
	var named, s *sessions.Session
	err := a.readSessions(ctx, h, func(tx *sql.Tx) (err error) {
		named, err = h.findSession(ctx, tx, name, among)
		if err == nil {
			s, err = topSession(ctx, tx, named)
		}
		return err
	})
	if err != nil || s == nil {
		return nil, cmp.Or(err, errNoSessions)
	}
	if s != named {
		a.note("%s is a subagent's session, so this reopens %s, which started it", shortID(named.ID), shortID(s.ID))
	}
	command, err := resumeCommand(ctx, h.ledger, a.terminalOf(s.Agent), s)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, tryAnotherAgent)
	}
	l := &launch{session: s, command: command}

	// A machine may have been renamed, or its agents' files copied here.
	_, err = os.Stat(s.Transcript)
	hasTranscript := err == nil
	machine := a.options(h).Machine
	if !hasTranscript && s.Machine != "" && !strings.EqualFold(s.Machine, machine) {
		l.obstacles = append(l.obstacles, fmt.Errorf("the session ran on %s, and %s keeps it there; %s", s.Machine, s.Agent, tryAnotherAgent))
	}
	return l, nil
}

func resumeCommand(ctx context.Context, ledger *jsonl.Ledger, host *adapters.Terminal, s *sessions.Session) ([]string, error) {
	if host == nil || host.Resume == nil {
		return nil, fmt.Errorf("%s has no command that reopens a session", s.Agent)
	}
	name := s.ID
	if host.Key != nil {
		var err error
		name, err = findInPayloads(ctx, ledger, s, host.Key)
		if err != nil {
			return nil, err
		}
		if name == "" {
			return nil, fmt.Errorf("%s reopens a session by a key that only its hooks give, and none is recorded for this one", s.Agent)
		}
	}
	command := host.ResumeCommand(name, s.Profile)
	passesProfile := !slices.Equal(command, host.ResumeCommand(name, ""))
	if !isPlainName(name) || passesProfile && !isPlainName(s.Profile) {
		return nil, fmt.Errorf("session %q has an id or a profile that is not safe to pass to %s", s.ID, s.Agent)
	}
	return command, nil
}

// findInPayloads returns the latest value that the hooks of a session's own agent gave for a field, or "".
func findInPayloads(ctx context.Context, ledger *jsonl.Ledger, s *sessions.Session, field normalize.Sources) (found string, err error) {
	err = ledger.Events(ctx, jsonl.Query{Agent: s.Agent, Session: s.ID}, func(e *envelope.HookEventEnvelope) error {
		payload, _ := normalize.Decode(e.Raw) // an imported event has none
		if e.SubagentID == "" {
			found = cmp.Or(field.Resolve(payload, nil), found)
		}
		return nil
	})
	return found, err
}

// topSession returns the session that a person started, of which s is a part.
func topSession(ctx context.Context, tx *sql.Tx, s *sessions.Session) (*sessions.Session, error) {
	for depth := 0; s.Parent != "" && depth < maxNesting; depth++ {
		parents, err := sessions.Named(ctx, tx, s.Agent, s.Parent)
		if err != nil {
			return nil, err
		}
		if len(parents) == 0 {
			unrecorded := *s
			unrecorded.ID, unrecorded.Parent = s.Parent, ""
			return &unrecorded, nil
		}
		s = &parents[0]
	}
	return s, nil
}

func (a *app) planHandoff(ctx context.Context, h *openedHome, name string, among sessions.Filter, agent string) (*launch, error) {
	brief, err := a.readBrief(ctx, h, name, among)
	if err != nil {
		return nil, err
	}
	s, host := brief.Session, a.terminalOf(agent)
	prompt := brief.Prompt()
	path, _ := exec.LookPath(host.Program) // runLaunch reports that it is missing
	if !takesLongArguments(runtime.GOOS, path) {
		if !isPlainName(s.ID) {
			return nil, fmt.Errorf("the id %q is not safe to pass to %s; hookledger handoff prints the brief", s.ID, agent)
		}
		prompt = fmt.Sprintf("Continue an earlier session. To read its handoff, run: hookledger handoff %s --agent %s", s.ID, s.Agent)
	}
	return &launch{session: s, command: host.StartCommand(a.now().Format("20060102-150405"), prompt)}, nil
}

// takesLongArguments is false for a batch file, which is how npm installs a program on Windows.
// cmd.exe would cut its arguments at 8,191 characters or the first line's end, and act on what is in them.
func takesLongArguments(goos, program string) bool {
	return goos != "windows" || strings.EqualFold(filepath.Ext(program), ".exe")
}

// findFolder picks the session's folder or, if that is gone, the current one in another checkout of its project.
func (a *app) findFolder(h *openedHome, l *launch) {
	s := l.session
	switch {
	case filepath.IsAbs(s.Cwd) && fsx.IsDir(s.Cwd):
		l.dir = s.Cwd
	case s.Cwd == "":
		l.dir = here().Dir
		a.note("the session's folder was not recorded, so this uses the current one")
	case s.Project == h.currentProject():
		l.dir = here().Dir
		a.note("%s is not on this machine, so this uses the current folder, which is in the same project", s.Cwd)
	default:
		l.dir = s.Cwd
		l.obstacles = append(l.obstacles,
			fmt.Errorf("the session's folder %s is not on this machine; restore it, or run this in another checkout of its project", s.Cwd))
	}
}

func notInstalled(program string) error {
	return fmt.Errorf("%s is not on the PATH; install it, or name another agent with --in", program)
}

// printLaunch only warns of obstacles, as the line may be meant for another machine.
func (a *app) printLaunch(l *launch) error {
	if textx.Printable(l.dir) != l.dir || strings.ContainsAny(l.dir, "\t\n") || strings.HasPrefix(l.dir, "-") {
		return fmt.Errorf("the folder %q cannot be pasted into a shell safely", l.dir)
	}
	if _, err := exec.LookPath(l.command[0]); err != nil {
		l.obstacles = append(l.obstacles, notInstalled(l.command[0]))
	}
	for _, obstacle := range l.obstacles {
		a.note("warning: %v", obstacle)
	}
	a.say("%s", wiring.PasteableLine(runtime.GOOS, l.dir, l.command))
	return nil
}

// runLaunch gives the terminal to the agent, and ends with its exit status.
func (a *app) runLaunch(ctx context.Context, l *launch) error {
	if len(l.obstacles) > 0 {
		return l.obstacles[0]
	}
	path, err := exec.LookPath(l.command[0])
	if err != nil {
		return notInstalled(l.command[0])
	}
	// The terminal sends Ctrl-C to the agent too, and what it means is up to that.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGQUIT)
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM)
	defer stop()
	agent := exec.CommandContext(ctx, path, l.command[1:]...)
	agent.Dir, agent.Stdin, agent.Stdout, agent.Stderr = l.dir, a.stdin, os.Stdout, a.stderr
	agent.Cancel = func() error { return agent.Process.Signal(syscall.SIGTERM) }
	err = agent.Run()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit{status: max(failed.ExitCode(), 1)}
	}
	return err
}
