package model

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/testenv"
)

// A rig is a guard with a clock of its own, round a model that does as told.
type rig struct {
	*testing.T
	*Guard
	now   time.Time
	calls int
	do    Func
}

func newGuard(t *testing.T, m Model) *Guard {
	return &Guard{
		Model: m, State: State(t.TempDir()), DailyTokens: 200_000, Deadline: time.Minute, Now: time.Now,
		Allowed: func() bool { return true }, Redact: func(text string) string { return text },
	}
}

func newRig(t *testing.T) *rig {
	r := &rig{T: t, now: time.Date(2026, 1, 2, 3, 0, 0, 0, time.UTC)}
	r.Guard = newGuard(t, Func(func(ctx context.Context, request Request) (Reply, error) {
		r.calls++
		return r.do(ctx, request)
	}))
	r.Now = func() time.Time { return r.now }
	return r
}

func (r *rig) answer(reply Reply, err error) {
	r.do = func(context.Context, Request) (Reply, error) { return reply, err }
}

// after lets time pass, and requires that the model is then called, or not.
func (r *rig) after(d time.Duration, called bool) {
	r.Helper()
	r.now = r.now.Add(d)
	before := r.calls
	_, err := r.Complete(r.Context(), Request{Prompt: "hi", MaxTokens: 99})
	if (r.calls > before) != called || errors.Is(err, ErrResting) == called {
		r.Fatalf("%v later: %d calls and %v", d, r.calls-before, err)
	}
}

func TestPausesGrowAndEndWithASuccess(t *testing.T) {
	r := newRig(t)
	r.answer(Reply{}, errors.New("down"))
	r.after(0, true)
	r.after(0, true)
	for _, minutes := range []int{1, 2, 4, 8, 16, 32, 60, 60} {
		r.after(time.Duration(minutes)*time.Minute-time.Second, false)
		r.after(time.Second, true)
	}
	r.answer(Reply{}, nil)
	r.after(time.Hour, true)
	r.after(0, true)
}

func TestRetryAfterIsHonoured(t *testing.T) {
	for asked, pause := range map[time.Duration]time.Duration{
		0: time.Minute, 5 * time.Second: 5 * time.Second, 3 * time.Hour: 3 * time.Hour, 1000 * time.Hour: 24 * time.Hour,
	} {
		r := newRig(t)
		r.answer(Reply{}, &RateLimitError{RetryAfter: asked})
		r.after(0, true)
		r.after(pause-time.Second, false)
		r.after(time.Second, true)
	}
}

func TestTheCapCountsFailedCallsAndEndsAtMidnight(t *testing.T) {
	r := newRig(t)
	r.DailyTokens = 229
	r.answer(Reply{InputTokens: 10, OutputTokens: 20}, nil)
	r.after(0, true)
	r.answer(Reply{InputTokens: -500}, errors.New("down")) // it costs all that it might have: 100
	r.after(0, true)
	r.after(20*time.Hour, false)
	if u, err := r.Usage(); u.Tokens != 130 || u.Calls != 2 || err != nil {
		t.Errorf("Usage = %+v, %v", u, err)
	}
	r.after(time.Hour, true)
}

func TestACallIsPaidForAndAloneWhileItRuns(t *testing.T) {
	r := newRig(t)
	var (
		during Usage
		second error
	)
	r.do = func(ctx context.Context, request Request) (Reply, error) {
		during, _ = r.Usage()
		_, second = r.Complete(ctx, request)
		return Reply{}, nil
	}
	r.after(0, true)
	if during.Tokens != 100 || !errors.Is(second, ErrResting) {
		t.Errorf("during the call the usage was %+v, and another gave %v", during, second)
	}
}

func TestADamagedCountLiftsNoCap(t *testing.T) {
	r := newRig(t)
	r.answer(Reply{}, nil)
	r.after(0, true)
	if err := os.WriteFile(r.State.Path(usageFile), []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := r.Complete(t.Context(), Request{}); err == nil || r.calls != 1 {
		t.Errorf("%d calls, and %v", r.calls, err)
	}
}

func TestAProgramsOwnModelIsHeldInCheck(t *testing.T) {
	for want, do := range map[string]Func{
		"no answer within 50ms": func(context.Context, Request) (Reply, error) {
			<-t.Context().Done()
			return Reply{}, nil
		},
		"panicked": func(context.Context, Request) (Reply, error) { panic("oops") },
		"over 64 KiB": func(context.Context, Request) (Reply, error) {
			return Reply{Text: strings.Repeat("x", 1<<20)}, nil
		},
	} {
		r := newRig(t)
		r.do = do
		if strings.HasPrefix(want, "no answer") {
			r.Guard.Deadline = 50 * time.Millisecond
		}
		if reply, err := r.Complete(t.Context(), Request{}); err == nil || !strings.Contains(err.Error(), want) || reply.Text != "" {
			t.Errorf("Complete gave %v, want %q", err, want)
		}
	}
}

// calledAfter lets time pass, and reports whether the model is then called.
func (r *rig) calledAfter(d time.Duration, request Request) bool {
	r.now = r.now.Add(d)
	before := r.calls
	_, _ = r.Complete(r.Context(), request) // it fails either way
	return r.calls > before
}

func TestLimitsOfTheGuard(t *testing.T) {
	short := Request{Prompt: "hi", MaxTokens: 1}
	testenv.Edge(t, "A request to the model", 64<<10, func(t *testing.T, n int) bool {
		r := newRig(t)
		r.answer(Reply{}, errors.New("down"))
		return r.calledAfter(0, Request{System: "x", Prompt: strings.Repeat("x", n-1)})
	})
	testenv.Wait(t, "A pause after failures", time.Hour, func(t *testing.T, d time.Duration) bool {
		r := newRig(t)
		r.answer(Reply{}, errors.New("down"))
		for range 20 {
			r.after(48*time.Hour, true)
		}
		return !r.calledAfter(d, short)
	})
	testenv.Wait(t, "A model's Retry-After", 24*time.Hour, func(t *testing.T, d time.Duration) bool {
		r := newRig(t)
		r.answer(Reply{}, &RateLimitError{RetryAfter: d + time.Second})
		r.after(0, true)
		r.after(time.Minute, false)
		return !r.calledAfter(d-time.Minute, short)
	})
}
