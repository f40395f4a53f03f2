package remote

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/project/history"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// A Forwarder sends one home's ledger to the sinks in the config. It reads the config
// anew for each pass, and is safe for concurrent use.
//
// The ledger is the outbox. Each sink has a cursor into it, in data/sinks, which
// moves only once the sink has acknowledged: so every event is sent at least
// once, however long a sink is away. Each sink has a lock and a goroutine of its
// own, and none waits for another.
type Forwarder struct {
	Home   home.Home
	Ledger *jsonl.Ledger
	// Custom opens the URLs of further schemes.
	Custom map[string]Custom
	// Retry sends the events that were set aside again, and Probe asks a stream
	// whether it has been replaced even with nothing to send it. Each sink's first
	// pass does so.
	Retry, Probe bool
	// CountUpTo, if set, is where Status stops counting a backlog.
	CountUpTo int

	mu    sync.Mutex
	lanes []*lane // in the config's order
	busy  int     // how many are running
	idle  chan struct{}
}

// A lane is one sink's passes. However often it is asked during one, one more follows.
type lane struct {
	report  Report
	running bool
	asked   request
	begun   bool
}

type request int

const (
	noPass request = iota
	unlessFailed
	inAnyCase
)

// due reports whether a pass is to start now, and takes the request.
func (l *lane) due() bool {
	asked := l.asked
	l.asked = noPass
	return asked == inAnyCase || asked == unlessFailed && l.report.Err == nil
}

// settings returns the config, with no sinks if nothing is to leave: with capture
// off every event counts as excluded, and cursors must not pass them.
func (f *Forwarder) settings(ctx context.Context) (*home.Settings, error) {
	s := f.Home.Load()
	if s.Err != nil {
		return nil, fmt.Errorf("nothing is forwarded: %w", s.Err)
	}
	if s.Capture.Mode == hookledger.CaptureOff {
		s.Sinks = nil
	}
	if len(s.Sinks) == 0 {
		return s, nil
	}
	return f.withHistory(ctx, s)
}

// withHistory lets a config's filters know a project by all of its names.
func (f *Forwarder) withHistory(ctx context.Context, c *home.Settings) (*home.Settings, error) {
	return history.Home{Home: f.Home, Settings: c, Ledger: f.Ledger}.Load(ctx)
}

func (f *Forwarder) opener() *Opener {
	return &Opener{Home: f.Home, Dir: f.Home.Dir, Custom: f.Custom}
}

// Start begins to send each sink what it lacks, and returns at once. A sink
// that is being sent to goes on under the context that it began with.
func (f *Forwarder) Start(ctx context.Context) error { return f.ask(ctx, inAnyCase) }

// Continue is Start, but leaves alone any sink whose last pass failed.
func (f *Forwarder) Continue(ctx context.Context) error { return f.ask(ctx, unlessFailed) }

func (f *Forwarder) ask(ctx context.Context, r request) error {
	c, err := f.settings(ctx)
	if err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	known := f.lanes
	f.lanes = make([]*lane, len(c.Sinks))
	for i := range c.Sinks {
		l := &lane{report: Report{Sink: c.Sinks[i].Label()}}
		if at := slices.IndexFunc(known, func(k *lane) bool { return k.report.Sink == l.report.Sink }); at >= 0 {
			l = known[at]
		}
		f.lanes[i] = l
		l.asked = max(l.asked, r)
		if !l.running && l.due() {
			f.busy++
			if f.busy == 1 {
				f.idle = make(chan struct{})
			}
			l.running = true
			go f.run(ctx, l, l.report.Sink, !l.begun)
			l.begun = true
		}
	}
	return nil
}

func (f *Forwarder) run(ctx context.Context, l *lane, label string, first bool) {
	for again := true; again; first = false {
		var r Report
		sendErr := f.pass(ctx, label, &r, first)
		setAside, err := readSetAside(sinkPath(f.Home, label, setAsideFile))

		f.mu.Lock()
		sum := &l.report
		sum.Sent += r.Sent
		sum.Refused += r.Refused
		sum.SetAside = len(setAside)
		sum.Err = cmp.Or(sendErr, err)
		sum.Restarted = sum.Restarted || r.Restarted
		sum.Reasons = append(sum.Reasons, r.Reasons[:min(len(r.Reasons), maxReasons-len(sum.Reasons))]...)
		again = l.due()
		if !again {
			l.running = false
			f.busy--
			if f.busy == 0 {
				close(f.idle)
			}
		}
		f.mu.Unlock()
	}
}

// Idle returns a channel that is closed once no sink is being sent to.
func (f *Forwarder) Idle() <-chan struct{} {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.idle == nil {
		f.idle = make(chan struct{})
		close(f.idle)
	}
	return f.idle
}

// Reports returns a report for each sink, in the config's order. It counts the
// passes that have ended since the last call, and has the latest one's error.
func (f *Forwarder) Reports() (reports Reports) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, l := range f.lanes {
		reports = append(reports, l.report)
		l.report = Report{Sink: l.report.Sink, SetAside: l.report.SetAside, Err: l.report.Err}
	}
	return reports
}

// pass sends one sink what it lacks, if the config still has it.
func (f *Forwarder) pass(ctx context.Context, label string, r *Report, first bool) error {
	if _, err := os.Stat(f.Home.Dir); err != nil {
		return err
	}
	unlock, err := fsx.Lock(ctx, sinkPath(f.Home, label, lockFile), math.MaxInt64)
	if err != nil {
		return err
	}
	defer unlock()
	c, err := f.settings(ctx) // only now, as the wait may have been long
	if err != nil {
		return err
	}
	at := slices.IndexFunc(c.Sinks, func(s config.Sink) bool { return s.Label() == label })
	if at < 0 {
		return nil
	}
	opener, sink := f.opener(), &c.Sinks[at]
	if err := opener.Check(sink.URL); err != nil {
		return err
	}
	o, err := f.openOutbox(ctx, c, sink)
	if err != nil {
		return err
	}
	defer o.close()
	if err := o.save(); err != nil { // pins since
		return err
	}
	s := sender{outbox: o, link: link{opener: opener, sink: sink}, report: r, sendBytes: firstSend, savedAt: time.Now()}
	defer s.link.close()
	return cmp.Or(s.catchUp(ctx, first && f.Retry, first && f.Probe), o.save())
}
