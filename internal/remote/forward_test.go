package remote_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/remote"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/sinks/nats"
	"github.com/hookledger/hookledger/sinks/sinktest"
)

// A recorder is a sink that keeps what it takes.
type recorder struct {
	mu  sync.Mutex
	got []envelope.HookEventEnvelope
	// before can fail or hold up a call. refuse is a prompt that is not taken.
	before func() error
	refuse string
}

func (r *recorder) Append(_ context.Context, batch []envelope.HookEventEnvelope) (results []sinks.Result, err error) {
	if r.before != nil {
		if err := r.before(); err != nil {
			return nil, err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range batch {
		if r.refuse != "" && strings.Contains(e.Data.Prompt, r.refuse) {
			results = append(results, sinks.Result{Outcome: sinks.Refused, Reason: errors.New("no " + r.refuse)})
		} else {
			r.got, results = append(r.got, e), append(results, sinks.Result{Outcome: sinks.Stored})
		}
	}
	return results, nil
}

// take returns what has come since the last call: each event's session, with a * if partial.
func (r *recorder) take() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	var names []string
	for _, e := range r.got {
		names = append(names, e.SessionID+map[bool]string{true: "*"}[e.Partial])
	}
	r.got = nil
	slices.Sort(names)
	return strings.Join(names, " ")
}

// A rig is a home with two recorders, test://a and test://b.
type rig struct {
	*remote.Forwarder
	t    *testing.T
	a, b recorder
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{t: t, Forwarder: &remote.Forwarder{Home: home.Home{Dir: t.TempDir(), Getenv: func(string) string { return "" }}}}
	r.Custom = map[string]remote.Custom{"test": func(_ context.Context, url string) (sinks.Sink, error) {
		return map[byte]*recorder{'a': &r.a, 'b': &r.b}[url[len(url)-1]], nil
	}}
	var err error
	r.Ledger, err = jsonl.Open(r.Home.Dir, jsonl.Options{})
	r.check(err)
	return r
}

func (r *rig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

const (
	sinkA = `[[sinks]]; url = "test://dev:hunter22x@a"; `
	allA  = sinkA + `since = "all"; `
	allB  = `[[sinks]]; url = "test://b"; since = "all"; `
)

func (r *rig) configure(lines string) {
	r.check(os.WriteFile(r.Home.ConfigPath(), []byte(strings.ReplaceAll(lines, "; ", "\n")), 0o600))
}

// record stores one event, in a session of its own.
func (r *rig) record(session string, change func(*envelope.HookEventEnvelope)) jsonl.Erased {
	e := sinktest.Sample(session, 1)
	e.Origin, e.Data.Prompt = "", "about "+session
	if change != nil {
		change(&e)
	}
	_, err := r.Ledger.Append(r.t.Context(), []envelope.HookEventEnvelope{e})
	r.check(err)
	return jsonl.Erased{Agent: e.Agent, SessionID: session, Keys: []string{e.IdempotencyKey}}
}

func (r *rig) forwardAll(ctx context.Context) ([]remote.Report, error) {
	err := r.Start(ctx)
	<-r.Idle()
	return r.Reports(), err
}

// retry is a new run, which sends what was set aside again.
func (r *rig) retry() remote.Report {
	r.Forwarder = &remote.Forwarder{Home: r.Home, Ledger: r.Ledger, Custom: r.Custom, Retry: true}
	return r.forward()
}

func (r *rig) forward() remote.Report {
	r.t.Helper()
	reports, err := r.forwardAll(r.t.Context())
	r.check(err)
	return reports[0]
}

// wantSent requires a dry run to show, and then a pass to send, just these to a.
func (r *rig) wantSent(want string) {
	r.t.Helper()
	var shown recorder
	_, err := r.Status(r.t.Context(), func(_ string, e *envelope.HookEventEnvelope) error {
		shown.got = append(shown.got, *e)
		return nil
	})
	r.check(errors.Join(err, r.forward().Err))
	if shown, sent := shown.take(), r.a.take(); shown != want || sent != want {
		r.t.Errorf("showed %q and sent %q, want %q", shown, sent, want)
	}
}

func TestWhatASinkGets(t *testing.T) {
	for lines, want := range map[string]string{
		allA:                                            "codex old shop tool",
		sinkA + `since = 2026-01-01`:                    "codex shop tool",
		allA + `projects = ["acme/*"]`:                  "shop",
		allA + `agents = ["codex"]`:                     "codex",
		allA + `kinds = ["tool"]`:                       "tool",
		allA + `metadata_only = true`:                   "codex* old* shop* tool*",
		`capture.mode = "metadata"; ` + allA:            "codex* old* shop* tool*",
		`capture.exclude_projects = ["shop"]; ` + allA:  "codex old tool",
		`capture.metadata_projects = ["shop"]; ` + allA: "codex old shop* tool",
		`capture.exclude_paths = [".env"]; ` + allA:     "codex old shop",
	} {
		t.Run(lines, func(t *testing.T) {
			r := newRig(t)
			r.record("old", func(e *envelope.HookEventEnvelope) { e.OccurredAt = e.OccurredAt.AddDate(-1, 0, 0) })
			r.record("shop", func(e *envelope.HookEventEnvelope) { e.Project = "github.com/acme/shop" })
			r.record("codex", func(e *envelope.HookEventEnvelope) { e.Agent = "codex" })
			r.record("tool", func(e *envelope.HookEventEnvelope) { e.Kind, e.Data.Tool.Command = "tool.before", "cat .env" })
			r.configure(lines)
			r.wantSent(want)
			r.wantSent("")
		})
	}
}

func TestAPatternAddedLaterStillRedacts(t *testing.T) {
	r := newRig(t)
	r.record("s", func(e *envelope.HookEventEnvelope) { e.Data.Prompt = "see TICKET-12" })
	r.configure(`redact.patterns = ['TICKET-\d+']; ` + allA)
	r.forward()
	if r.a.got[0].Data.Prompt != "see [REDACTED:custom]" {
		t.Errorf("sent %q", r.a.got[0].Data.Prompt)
	}
}

func TestSinceMeansTheTimeAtWhichItWasWritten(t *testing.T) {
	r := newRig(t)
	ago := func(d time.Duration) func(*envelope.HookEventEnvelope) {
		return func(e *envelope.HookEventEnvelope) { e.OccurredAt = time.Now().Add(-d) }
	}
	r.record("before", ago(3*time.Hour))
	r.record("after", ago(time.Hour))
	r.configure(sinkA + `since = "now"`)
	r.check(os.Chtimes(r.Home.ConfigPath(), time.Time{}, time.Now().Add(-2*time.Hour)))
	r.wantSent("after")

	r.record("offline", ago(30*time.Minute))
	r.configure(`user = "another"; ` + sinkA + `since = "now"`)
	r.wantSent("offline")
	r.configure(sinkA + `since = "1d"`)
	r.wantSent("after before offline")
}

func TestAWiderSelectionStartsOverAndANarrowerDoesNot(t *testing.T) {
	r := newRig(t)
	r.record("one", nil)
	r.record("two", func(e *envelope.HookEventEnvelope) { e.Agent = "codex" })
	for _, step := range [][2]string{
		{allA + `agents = ["codex", "pi"]; metadata_only = true`, "two*"},
		{allA + `agents = ["codex"]; metadata_only = true`, ""},
		{allA + `agents = ["codex"]`, "two"},
		{allA, "one two"},
		{strings.Replace(allA, "hunter22x", "rotated", 1) + `metadata_only = true`, ""},
	} {
		r.configure(step[0])
		r.wantSent(step[1])
	}
}

func TestNothingLeavesUnderABrokenConfigOrWithCaptureOff(t *testing.T) {
	r := newRig(t)
	r.configure(allA)
	r.check(r.Home.Remember(r.Home.Load(), func() bool { return true }))
	r.record("s", nil)
	for lines, fails := range map[string]bool{allA + "kinds = [": true, `capture.mode = "off"; ` + allA: false} {
		r.configure(lines)
		if _, err := r.forwardAll(t.Context()); (err != nil) != fails || r.a.take() != "" {
			t.Errorf("%s: %v", lines, err)
		}
	}
	r.configure(allA)
	r.check(os.RemoveAll(r.Home.Path("state")))
	r.wantSent("s")
}

func TestEachInterruptedPassGetsFurther(t *testing.T) {
	r := newRig(t)
	r.configure(allA)
	var batch []envelope.HookEventEnvelope
	for n := 1; n <= 1500; n++ {
		batch = append(batch, sinktest.Sample("s", n))
	}
	_, err := r.Ledger.Append(t.Context(), batch)
	r.check(err)
	// The line is so slow that each pass has time for one send.
	for passes, behind := 0, true; behind; passes++ {
		ctx, deadline := context.WithCancel(t.Context())
		sends, returned := 0, make(chan struct{})
		r.a.before = func() error {
			sends++
			if sends == 1 {
				return nil
			}
			deadline()
			close(returned)
			return errors.New("cut off")
		}
		reports, err := r.forwardAll(ctx)
		deadline()
		if err != nil || passes > 50 {
			t.Fatalf("pass %d: %v", passes, err)
		}
		behind = reports[0].Err != nil
		if behind {
			<-returned
		}
	}
	if !slices.EqualFunc(r.a.got, batch, func(a, b envelope.HookEventEnvelope) bool { return a.ID == b.ID }) {
		t.Errorf("the sink got %d events, want each of %d once and in order", len(r.a.got), len(batch))
	}
}

func TestAFailureIsRetriedAndShowsNoSecret(t *testing.T) {
	r := newRig(t)
	r.configure(allA)
	r.record("s", nil)
	calls := 0
	r.a.before = func() error { calls++; panic("test://dev:hunter22x@a is down") }
	if err := r.forward().Err; err == nil || err.Error() != "it panicked: test://a is down" {
		t.Errorf("after %d calls: %v", calls, err)
	}
	if files := testenv.FilesWith(t, r.Home.Path("data"), "hunter22x"); len(files) > 0 {
		t.Errorf("the secret is in %v", files)
	}
	calls = 0
	r.a.before = func() error { calls++; return map[int]error{1: errors.New("not yet")}[calls] }
	r.wantSent("s")
}

func TestAHangingSinkHoldsUpNoOther(t *testing.T) {
	r := newRig(t)
	r.configure(allA + allB)
	r.record("first", nil)
	release, reached := make(chan struct{}), make(chan struct{}, 2)
	r.a.before = func() error { <-release; return nil }
	r.b.before = func() error { reached <- struct{}{}; return nil }
	r.check(r.Start(t.Context()))
	<-reached
	r.record("second", nil)
	r.check(r.Continue(t.Context()))
	<-reached
	close(release)
	<-r.Idle()
	if reports := r.Reports(); reports[0].Sent != 2 || reports[1].Sent != 2 {
		t.Errorf("reports = %+v", reports)
	}
}

func TestOnlyStartGoesBackToASinkThatFailed(t *testing.T) {
	r := newRig(t)
	r.configure(allA)
	r.record("s", nil)
	r.a.before = func() error { return nats.ErrFull }
	r.forward()
	r.a.before = nil
	r.check(r.Continue(t.Context()))
	<-r.Idle()
	if r.a.take() != "" || !errors.Is(r.Reports()[0].Err, nats.ErrFull) {
		t.Error("Continue tried again, or forgot the failure")
	}
	r.wantSent("s")
}

func TestRefusedEventsAreSetAsideAndRetried(t *testing.T) {
	r := newRig(t)
	r.configure(allA)
	r.a.refuse = "walrus"
	for _, session := range []string{"a", "b", "c"} {
		r.record(session, func(e *envelope.HookEventEnvelope) { e.Data.Prompt = map[bool]string{true: "walrus"}[session != "c"] })
	}
	if got := r.forward(); got.Err != nil || got.Refused != 2 || got.SetAside != 2 || len(got.Reasons) != 2 || r.a.take() != "c" {
		t.Fatalf("report = %+v", got)
	}
	if files := testenv.FilesWith(t, r.Home.Path("data"), "walrus"); len(files) > 0 {
		t.Errorf("content is in %v", files)
	}
	r.wantSent("")
	if got := r.retry(); got.Refused != 2 || got.SetAside != 2 {
		t.Errorf("report of a retry in vain = %+v", got)
	}
	r.a.refuse = ""
	_, err := r.Ledger.Purge(t.Context(), jsonl.Selection{Query: jsonl.Query{Session: "b"}}, time.Now())
	if got := r.retry(); err != nil || got.SetAside != 0 || r.a.take() != "a" {
		t.Errorf("report of a retry after a purge = %+v, %v", got, err)
	}
}

func TestHolders(t *testing.T) {
	r := newRig(t)
	r.configure(allA + `agents = ["generic"]; ` + allB + `metadata_only = true`)
	r.a.refuse = "refused"
	plan := []jsonl.Erased{r.record("sent", nil), r.record("refused", nil), r.record("filtered", func(e *envelope.HookEventEnvelope) { e.Agent = "pi" })}
	r.forward()
	plan = append(plan, r.record("unsent", nil))
	want := func(want string) {
		t.Helper()
		holders, err := r.Holders(t.Context(), func() ([]jsonl.Erased, error) { return plan, nil })
		slices.SortFunc(holders, func(a, b remote.Holder) int { return strings.Compare(a.Sink, b.Sink) })
		if got := fmt.Sprint(holders); err != nil || got != want {
			t.Errorf("Holders = %s, %v; want %s", got, err, want)
		}
	}
	want("[{test://a 1 false false} {test://b 3 false true}]")
	// One sink leaves the config, and a send to the other is cut short.
	r.configure(allA + `agents = ["generic"]`)
	r.a.before = func() error { return errors.New("cut off") }
	r.forward()
	want("[{test://a 2 true false} {test://b 3 false true}]")
}
