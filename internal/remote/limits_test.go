package remote

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/sinks"
)

// A stumbler takes a time over its next call and ends that with err. It takes the later ones at once.
type stumbler struct {
	takes time.Duration
	err   error
}

func (s *stumbler) Append(context.Context, []envelope.HookEventEnvelope) ([]sinks.Result, error) {
	now := *s
	*s = stumbler{}
	time.Sleep(now.takes)
	return nil, now.err
}

// sent reports whether an append to s succeeds, after another append if it is to have been reached.
func sent(t *testing.T, reached bool, s stumbler) bool {
	to := new(stumbler)
	l := link{sink: new(config.Sink), to: &Endpoint{Sink: to}}
	if reached {
		if _, err := l.append(t.Context(), nil); err != nil {
			t.Fatal(err)
		}
	}
	*to = s
	_, err := l.append(t.Context(), nil)
	time.Sleep(time.Second) // for a call that was given up on
	return err == nil
}

func TestLimitsOfALink(t *testing.T) {
	// The second try begins at d at the latest.
	failing := func(d time.Duration) stumbler {
		return stumbler{takes: d - 100*time.Millisecond, err: errors.New("down")}
	}
	testenv.Wait(t, "Retrying a sink that cannot be reached", 700*time.Millisecond, func(t *testing.T, d time.Duration) bool {
		return sent(t, false, failing(d))
	})
	testenv.Wait(t, "Retrying a sink that was reached", 12*time.Second, func(t *testing.T, d time.Duration) bool {
		return sent(t, true, failing(d))
	})
	testenv.Wait(t, "One call to a sink, when forwarding", 45*time.Second, func(t *testing.T, d time.Duration) bool {
		return sent(t, true, stumbler{takes: d})
	})
}
