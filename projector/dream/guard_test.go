package dream

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/projector/model"
)

// A rig is a guard with a clock of its own, round a model that does as told.
type rig struct {
	*testing.T
	*Guard
	now   time.Time
	calls int
	do    model.Func
}

func newRig(t *testing.T) *rig {
	r := &rig{T: t, now: time.Date(2026, 1, 2, 3, 0, 0, 0, time.UTC)}
	h, err := home.Find(func(string) string { return t.TempDir() })
	if err != nil {
		t.Fatal(err)
	}
	r.Guard = NewGuard(h, &home.Settings{Config: config.Default()}, model.Func(func(ctx context.Context, request model.Request) (model.Reply, error) {
		r.calls++
		return r.do(ctx, request)
	}))
	r.Now = func() time.Time { return r.now }
	return r
}

func (r *rig) answer(reply model.Reply, err error) {
	r.do = func(context.Context, model.Request) (model.Reply, error) { return reply, err }
}

// after lets time pass, and requires that the model is then called, or not.
func (r *rig) after(d time.Duration, called bool) {
	r.Helper()
	r.now = r.now.Add(d)
	before := r.calls
	_, err := r.Complete(r.Context(), model.Request{Prompt: "hi", MaxTokens: 99})
	if (r.calls > before) != called || errors.Is(err, model.ErrResting) == called {
		r.Fatalf("%v later: %d calls and %v", d, r.calls-before, err)
	}
}

func TestPausesGrowAndEndWithASuccess(t *testing.T) {
	r := newRig(t)
	r.answer(model.Reply{}, errors.New("down"))
	r.after(0, true)
	r.after(0, true)
	for _, minutes := range []int{1, 2, 4, 8, 16, 32, 60, 60} {
		r.after(time.Duration(minutes)*time.Minute-time.Second, false)
		r.after(time.Second, true)
	}
	r.answer(model.Reply{}, nil)
	r.after(time.Hour, true)
	r.after(0, true)
}

func TestRetryAfterIsHonoured(t *testing.T) {
	for asked, pause := range map[time.Duration]time.Duration{
		0: time.Minute, 5 * time.Second: 5 * time.Second, 3 * time.Hour: 3 * time.Hour, 1000 * time.Hour: 24 * time.Hour,
	} {
		r := newRig(t)
		r.answer(model.Reply{}, &model.RateLimitError{RetryAfter: asked})
		r.after(0, true)
		r.after(pause-time.Second, false)
		r.after(time.Second, true)
	}
}

func TestTheCapCountsFailedCallsAndEndsAtMidnight(t *testing.T) {
	r := newRig(t)
	r.config.Model.DailyTokens = 229
	r.answer(model.Reply{InputTokens: 10, OutputTokens: 20}, nil)
	r.after(0, true)
	r.answer(model.Reply{InputTokens: -500}, errors.New("down")) // it costs all that it might have: 100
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
	r.do = func(ctx context.Context, request model.Request) (model.Reply, error) {
		during, _ = r.Usage()
		_, second = r.Complete(ctx, request)
		return model.Reply{}, nil
	}
	r.after(0, true)
	if during.Tokens != 100 || !errors.Is(second, model.ErrResting) {
		t.Errorf("during the call the usage was %+v, and another gave %v", during, second)
	}
}

func TestADamagedCountLiftsNoCap(t *testing.T) {
	r := newRig(t)
	r.answer(model.Reply{}, nil)
	r.after(0, true)
	if err := os.WriteFile(statePath(r.home, usageFile), []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := r.Complete(t.Context(), model.Request{}); err == nil || r.calls != 1 {
		t.Errorf("%d calls, and %v", r.calls, err)
	}
}

func TestAProgramsOwnModelIsHeldInCheck(t *testing.T) {
	for want, do := range map[string]model.Func{
		"no answer within 50ms": func(context.Context, model.Request) (model.Reply, error) {
			<-t.Context().Done()
			return model.Reply{}, nil
		},
		"panicked": func(context.Context, model.Request) (model.Reply, error) { panic("oops") },
		"over 64 KiB": func(context.Context, model.Request) (model.Reply, error) {
			return model.Reply{Text: strings.Repeat("x", 1<<20)}, nil
		},
	} {
		r := newRig(t)
		r.do = do
		if strings.HasPrefix(want, "no answer") {
			r.config.Model.Timeout = "0.05s"
		}
		if reply, err := r.Complete(t.Context(), model.Request{}); err == nil || !strings.Contains(err.Error(), want) || reply.Text != "" {
			t.Errorf("Complete gave %v, want %q", err, want)
		}
	}
}

func TestSecretsPassNeitherWay(t *testing.T) {
	const secrets = "plain-looking-key password=hunter2hunter2"
	r := newRig(t)
	r.key = "plain-looking-key"
	var sent string
	r.do = func(_ context.Context, request model.Request) (model.Reply, error) {
		sent = request.Prompt
		return model.Reply{Text: secrets}, nil
	}
	reply, _ := r.Complete(t.Context(), model.Request{Prompt: secrets})
	r.answer(model.Reply{}, errors.New(secrets))
	_, err := r.Complete(t.Context(), model.Request{})
	for _, text := range []string{sent, reply.Text, err.Error()} {
		if strings.Count(text, "[REDACTED:") != 2 {
			t.Errorf("%q is not redacted", text)
		}
	}
}

// calledAfter lets time pass, and reports whether the model is then called.
func (r *rig) calledAfter(d time.Duration, request model.Request) bool {
	r.now = r.now.Add(d)
	before := r.calls
	_, _ = r.Complete(r.Context(), request) // it fails either way
	return r.calls > before
}

func TestLimitsOfTheGuard(t *testing.T) {
	short := model.Request{Prompt: "hi", MaxTokens: 1}
	testenv.Edge(t, "A request to the model", 64<<10, func(t *testing.T, n int) bool {
		r := newRig(t)
		r.answer(model.Reply{}, errors.New("down"))
		return r.calledAfter(0, model.Request{System: "x", Prompt: strings.Repeat("x", n-1)})
	})
	testenv.Wait(t, "A pause after failures", time.Hour, func(t *testing.T, d time.Duration) bool {
		r := newRig(t)
		r.answer(model.Reply{}, errors.New("down"))
		for range 20 {
			r.after(48*time.Hour, true)
		}
		return !r.calledAfter(d, short)
	})
	testenv.Wait(t, "A model's Retry-After", 24*time.Hour, func(t *testing.T, d time.Duration) bool {
		r := newRig(t)
		r.answer(model.Reply{}, &model.RateLimitError{RetryAfter: d + time.Second})
		r.after(0, true)
		r.after(time.Minute, false)
		return !r.calledAfter(d-time.Minute, short)
	})
}

func TestLimitOfATurnsFailures(t *testing.T) {
	testenv.Edge(t, "Failures of one turn that are forgiven", 4, func(_ *testing.T, n int) bool {
		s, now := &session{Turns: []turn{{Key: "k"}}}, time.Now()
		q := queue{Sessions: []*session{s}}
		for range n {
			q.strike(s, []string{"k"}, now, now.Add(time.Second))
		}
		return len(q.Sessions) == 1
	})
}
