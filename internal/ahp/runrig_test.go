package ahp

import (
	"context"
	"errors"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/ahp/ahptest"
	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/taxonomy"
)

// The tests of running that need no Pi. Here the test plays the agent; test/hosts/ahp has the real one.

const runToken = "the-token-of-a-running-host"

// A runRig is a host whose one driver starts fakeAgents.
type runRig struct {
	*ahptest.Home
	t           *testing.T
	folder      string
	idleTimeout time.Duration
	started     chan *fakeAgent

	host *Host
	url  string
	stop func()
}

// newRunRig leaves it to the test to call serve.
func newRunRig(t *testing.T) *runRig {
	t.Parallel()
	return &runRig{
		Home: ahptest.NewHome(t, t.TempDir()), t: t, folder: t.TempDir(), idleTimeout: IdleTimeout, started: make(chan *fakeAgent, 2*MaxRunning),
	}
}

func (r *runRig) newHost() *Host {
	return New(Options{Ledger: r.Ledger, Read: r.Read, StateDir: r.Path("state", "ahp"), Token: runToken, Warn: r.Warn})
}

func (r *runRig) runOptions() RunOptions {
	return RunOptions{Drivers: []adapters.Driver{fakeDriver{r.started}}, Folder: r.folder, Env: []string{"KEPT=1", "URL=ws://host/?tkn=" + runToken}}
}

func (r *runRig) serve() *runRig {
	host := r.newHost()
	r.Must(host.AllowRun(r.runOptions()))
	host.runner.idleTimeout = r.idleTimeout
	r.listen(host)
	return r
}

func (r *runRig) listen(host *Host) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	r.Must(err)
	ctx, cancel := context.WithCancel(r.t.Context())
	var serving sync.WaitGroup
	serving.Go(func() { _ = host.Serve(ctx, listener) })
	r.host, r.url = host, "ws://"+listener.Addr().String()+"/?tkn="+runToken
	r.stop = func() {
		cancel()
		serving.Wait()
	}
	r.t.Cleanup(r.stop)
}

func (r *runRig) join(clientID string) *ahptest.Client {
	r.t.Helper()
	return ahptest.Join(r.t, r.url, clientID, protocol.Version10)
}

// create makes the session pi:/ID as the client "editor", and waits for its agent.
func (r *runRig) create(id string) (*ahptest.Driven, *fakeAgent) {
	r.t.Helper()
	s := r.join("editor").Create(protocol.CreateSessionParams{Channel: "pi:/" + id})
	s.Started()
	return s, receive(r.t, r.started)
}

// recordTurn stands in for the agent's hook.
func (r *runRig) recordTurn(session, turnID, text string) {
	r.t.Helper()
	r.Record("pi", session,
		adapters.Occurrence{Kind: taxonomy.PromptSubmit, TurnID: turnID, Cwd: r.folder, Data: envelope.Data{Prompt: text}},
		adapters.Occurrence{Kind: taxonomy.TurnEnd, TurnID: turnID, Cwd: r.folder, Data: envelope.Data{Response: "Done."}})
}

func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(time.Minute):
		t.Fatalf("no %T came", value)
	}
	return value
}

type fakeDriver struct{ started chan<- *fakeAgent }

func (fakeDriver) Agent() (name, title string) { return "pi", "Pi" }

func (fakeDriver) Models(context.Context, []string) ([]adapters.OfferedModel, error) {
	return []adapters.OfferedModel{{ID: "small", Name: "Small"}}, nil
}

func (d fakeDriver) Start(_ context.Context, l adapters.Launch) (adapters.Conversation, error) {
	if l.Model == "missing" {
		return nil, errors.New("no such model")
	}
	a := &fakeAgent{launch: l, runs: make(chan *fakeRun, 10), answers: make(chan adapters.CallResult, 10), done: make(chan struct{})}
	d.started <- a
	return a, nil
}

type fakeAgent struct {
	launch  adapters.Launch
	runs    chan *fakeRun
	answers chan adapters.CallResult

	ending sync.Once
	killed bool // set before done is closed
	done   chan struct{}
}

// A fakeRun lasts until it is aborted, or the test gives it an end.
type fakeRun struct {
	adapters.Turn
	aborted <-chan struct{}
	report  func(adapters.Progress)
	end     chan error
}

func (a *fakeAgent) Run(ctx context.Context, t adapters.Turn, report func(adapters.Progress)) error {
	run := &fakeRun{t, ctx.Done(), report, make(chan error, 1)}
	a.runs <- run
	select {
	case err := <-run.end:
		return err
	case <-ctx.Done():
		return ctx.Err()
	case <-a.done:
		return errors.New("the agent exited")
	}
}

func (a *fakeAgent) Answer(_ string, r adapters.CallResult) { a.answers <- r }
func (a *fakeAgent) Done() <-chan struct{}                  { return a.done }
func (a *fakeAgent) Close()                                 { a.exit(false) }
func (a *fakeAgent) Kill()                                  { a.exit(true) }

func (a *fakeAgent) exit(killed bool) {
	a.ending.Do(func() {
		a.killed = killed
		close(a.done)
	})
}

func (a *fakeAgent) hasExited() bool {
	select {
	case <-a.done:
		return true
	default:
		return false
	}
}
