package dream

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/projector/model"
)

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
