// Package hook is the program that hosts run: it reads one payload, answers,
// records, and exits 0 whatever happens.
package hook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/rescue"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
	"github.com/hookledger/hookledger/veto"
)

// Usage is the hook's help text.
const Usage = `Record the hook payload on stdin, and answer the agent that sent it. Agents run this
themselves, once hookledger install has wired them.

The exit status is always 0, and stdout holds only the reply that the agent
expects, which is usually nothing. Errors are logged to data/errors.log in the home.

Usage:
  hookledger hook AGENT|auto [EVENT]
  hookledger-hook AGENT|auto [EVENT]

Examples:
  echo '{"session_id":"s1","prompt":"hello"}' | hookledger hook claude UserPromptSubmit
`

// deadline ends a hook that a disk or a bug has hung. A large payload gets a
// second more for each MiB.
const deadline = 3 * time.Second

// A run is one firing.
type run struct {
	agent, event string
	home         home.Home
	settings     *home.Settings
	recorder     *store.Store // nil with no home
	embedder     recall.Embedder
	keeper       *rescue.Keeper // nil until a call needs it
	endsAt       time.Time      // when the watchdog ends the hook
	boundsTurn   bool           // the event begins or ends a turn, whether or not it is recorded
	timedOut     bool           // the payload was still arriving when the wait for it ended
	unrecorded   bool           // an event did not get into the home
}

// Main handles one firing with this process's streams and environment, and
// returns when the process should exit with status 0. embedder may be nil.
func Main(args []string, registry adapters.Registry, embedder recall.Embedder) {
	if os.Getenv(adapters.NestedVariable) != "" {
		return
	}
	if len(args) > 0 && (args[0] == "-h" || args[0] == "--help") {
		_, _ = io.WriteString(os.Stdout, Usage)
		return
	}
	r := &run{settings: &home.Settings{Config: config.Default()}, embedder: embedder}
	defer func() {
		if panicked := recover(); panicked != nil {
			r.log(fmt.Errorf("panic: %v\n%s", panicked, debug.Stack()))
		}
	}()
	problems := r.parseArgs(args)
	payload, err := readPayload(stdin{}, payloadWait(registry, r.agent, r.event))
	r.timedOut = errors.Is(err, errGaveUp)
	if r.timedOut {
		tell(err.Error()) // at once, as the host is about to end the hook
	}
	problems = errors.Join(problems, err)
	if len(payload) > 4*veto.MaxCommand {
		// The heap is then a few long texts and no syntax tree, and costs the collector next to nothing.
		debug.SetGCPercent(10)
	}

	// Logging could hang for the same reason, so the watchdog does not wait for it.
	allowed := deadline + time.Duration(len(payload)>>20)*time.Second
	r.endsAt = time.Now().Add(allowed)
	watchdog := time.AfterFunc(allowed, func() {
		time.AfterFunc(200*time.Millisecond, func() { os.Exit(0) })
		const message = "a hook ran out of time, and its event may be lost"
		tell(message) // first, as the disk may be what hangs
		if h, err := home.Find(os.Getenv); err == nil {
			if late := (run{recorder: store.New(h.Dir, store.Options{})}); late.mayWrite() {
				_ = home.WriteLog(h.Dir, normalize.Redactor{}, home.LogEntry{Time: time.Now(), Message: message})
			}
		}
	})
	defer watchdog.Stop()
	r.log(errors.Join(problems, r.handle(payload, registry)))
}

// parseArgs takes what it can: a mistake in the wiring must not lose the event.
func (r *run) parseArgs(args []string) (problems error) {
	for _, arg := range args {
		switch isFlag := strings.HasPrefix(arg, "-"); {
		case !isFlag && r.agent == "":
			r.agent = arg
		case !isFlag && r.event == "":
			r.event = arg
		default:
			problems = errors.Join(problems, fmt.Errorf("ignored the argument %q", arg))
		}
	}
	return problems
}

func (r *run) handle(payload []byte, registry adapters.Registry) (problems error) {
	report := func(err error) { problems = errors.Join(problems, err) }
	var err error
	r.home, err = home.Find(os.Getenv)
	if err == nil {
		r.settings = r.home.Load()
		r.recorder = store.New(r.home.Dir, r.settings.Ledger(nil))
	}
	report(errors.Join(err, r.settings.Err))

	options := r.settings.Options(report)
	options.Adapters, options.Getenv, options.Dir = registry, os.Getenv, os.Getwd
	var denial home.Denial
	if r.recorder != nil {
		gate := r.settings.Gate()
		gate.MayWrite = r.mayWrite
		defer func() { report(gate.Err()) }()
		options.Ledger, options.Review = r, r.tracking(gate.Live(options.Review, r.recorder.HasSession), report)
		options.Memory = r.settings.Recall(r.home, r.embedder)
		options.Permit = func(call *adapters.Occurrence, place normalize.Place, v veto.Verdict) bool {
			denial = home.NewDenial(call, place, v.Rule, time.Now())
			permits := home.PermitsIn(r.home.Dir)
			return permits.Covers(denial) && r.mayWrite() && permits.Use(call, denial)
		}
	}
	if r.settings.Rescue.Keep {
		r.enableKeeping(&options, report)
	}
	result, err := hookledger.Process(context.Background(),
		hookledger.Firing{Agent: r.agent, Event: r.event, Payload: payload, TimedOut: r.timedOut, Reply: host{}}, options)
	report(err)
	report(r.finishKeeping(result))

	if result.Status == hookledger.Vetoed && denial.Rule != "" && r.mayWrite() {
		if result.Envelope != nil {
			denial.Describe(result.Envelope)
		}
		report(home.PermitsIn(r.home.Dir).Remember(denial))
	}
	report(r.home.Remember(r.settings, r.mayWrite))
	report(r.startSync(result))
	return problems
}

// log writes to stderr only when the event or the log cannot be written, since
// some hosts show that to the user. It is never JSON, which Gemini would take
// for a reply.
func (r *run) log(hookErr error) {
	if hookErr == nil {
		return
	}
	entry := home.LogEntry{Time: time.Now(), Agent: r.agent, Event: r.event, Message: hookErr.Error()}
	if !r.mayWrite() || home.WriteLog(r.home.Dir, r.settings.Redactor(), entry) != nil || r.unrecorded {
		tell(r.settings.Redactor().Text(entry.Message))
	}
}

func tell(message string) {
	signal.Ignore(syscall.SIGPIPE)
	fmt.Fprintln(os.Stderr, "hookledger:", textx.OneLine(textx.Inline(message), 400))
}

// host is stdout, made safe against a host that has closed it.
type host struct{}

func (host) Write(reply []byte) (int, error) {
	signal.Ignore(syscall.SIGPIPE)
	return os.Stdout.Write(reply)
}
