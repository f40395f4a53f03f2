// Package cli holds every command but the hook, one to a file.
package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/remote"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/projector/model"
	"github.com/hookledger/hookledger/projector/skills"
)

// Parts are what the program is built from.
type Parts struct {
	Adapters adapters.Registry
	// Drivers run sessions for ahp --allow-run.
	Drivers []adapters.Driver
	// Projectors are run after the built-in ones.
	Projectors []projector.Projector
	// Sinks open the URLs of further schemes.
	Sinks map[string]remote.Custom
	// Embedder, which may be nil, takes the place of the config's.
	Embedder recall.Embedder
	// Model, which may be nil, takes the place of the config's.
	Model model.Model
	// Drafter, which may be nil, words skills in the place of the model.
	Drafter skills.Drafter
	// Custom says that the stock hookledger-hook cannot stand in for this program.
	Custom bool
}

// An app is one run of the program.
type app struct {
	Parts
	stdin  io.Reader
	stdout *bufio.Writer
	stderr io.Writer
	getenv func(string) string
	now    func() time.Time

	damaged int // lines of the ledger that a reader had to pass over
}

// An exit ends the program with a status. If it has no error, all has been said.
type exit struct {
	status int
	err    error
}

func (e exit) Error() string { return fmt.Sprint(e.err) }

// usageError is a mistake in how a command was called, which exits with 2.
func usageError(cmd *cobra.Command, err error) error {
	return exit{2, fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())}
}

// Run runs a command with this process's streams, and returns the exit status.
func Run(args []string, parts Parts) int {
	a := &app{
		Parts: parts, stdin: os.Stdin, stdout: bufio.NewWriterSize(os.Stdout, 64<<10), stderr: os.Stderr,
		getenv: os.Getenv, now: time.Now,
	}
	// A closed stdout then gives an error, in place of a kill in the middle of the work.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	root := a.rootCommand()
	root.SetArgs(args)
	root.SetErr(a.stderr)
	cmd, err := root.ExecuteContextC(context.Background())
	flushErr := a.stdout.Flush()
	if errors.Is(flushErr, syscall.EPIPE) && (err == nil || errors.Is(err, flushErr)) {
		return 0 // whoever was reading has seen enough
	}
	if err == nil {
		err = flushErr
	}
	if err == nil && a.damaged > 0 {
		err = fmt.Errorf("skipped %s, named above; in a ledger, hookledger check --repair sets them aside",
			plural(a.damaged, "damaged line"))
	}
	if err == nil {
		return 0
	}
	e, ok := errors.AsType[exit](err)
	if !ok {
		e = exit{1, a.explainReadOnly(err)}
	}
	if e.err != nil {
		name := strings.TrimPrefix(cmd.CommandPath(), "hookledger ")
		a.note("%s: %s", name, textx.Inline(e.err.Error()))
	}
	return e.status
}

// noting lets goroutines that work side by side tell of their problems.
var noting sync.Mutex

// note writes a line for the person to stderr, after what stdout has so far.
func (a *app) note(format string, args ...any) {
	noting.Lock()
	defer noting.Unlock()
	_ = a.stdout.Flush() // Run reports a failure
	fmt.Fprintln(a.stderr, textx.Printable(fmt.Sprintf(format, args...)))
}

// say writes a line for the person to stdout.
func (a *app) say(format string, args ...any) {
	fmt.Fprintln(a.stdout, textx.Printable(fmt.Sprintf(format, args...)))
}

// sayBeside returns say or, where stdout is for JSON alone, note.
func (a *app) sayBeside(asJSON bool) func(format string, args ...any) {
	if asJSON {
		return a.note
	}
	return a.say
}

// untilInterrupted returns a context that ends at Ctrl-C or SIGTERM.
func untilInterrupted(ctx context.Context) (_ context.Context, stop func()) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
}

var plural, roughly, lasting = textx.Plural, textx.Roughly, textx.Lasting
