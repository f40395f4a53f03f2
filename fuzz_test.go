package hookledger_test

import (
	"bytes"
	"context"
	"encoding/json"
	"testing"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/schemas"
	"github.com/hookledger/hookledger/sinks"
)

// A checkingLedger holds each event to the published schema.
type checkingLedger struct{ *testing.T }

func (l checkingLedger) Record(_ context.Context, e *envelope.HookEventEnvelope, _ bool) (sinks.Outcome, error) {
	e.Origin, e.Seq = "origin", 1
	line, _, err := normalize.Fit(e)
	if err == nil {
		_, err = schemas.Decode(line)
	}
	if err != nil {
		l.Errorf("%v in %s", err, line)
	}
	return sinks.Stored, nil
}

// Whatever a host sends, its adapter gives a valid envelope, and a reply is JSON.
func FuzzProcess(f *testing.F) {
	for _, host := range testenv.Hosts {
		seen := map[string]bool{}
		for _, firing := range testenv.Capture(f, host) {
			if !seen[firing.Event] && len(firing.Payload) < 2<<10 {
				seen[firing.Event] = true
				f.Add(host, firing.Event, []byte(firing.Payload))
			}
		}
	}
	f.Add("auto", "turn", []byte(`{"userMessage":"a","assistantResponse":"b","timestamp":1e12,"userId":"dev"}`))
	f.Fuzz(func(t *testing.T, agent, event string, payload []byte) {
		var reply bytes.Buffer
		firing := hookledger.Firing{Agent: agent, Event: event, Payload: payload, Reply: &reply}
		_, _ = hookledger.Process(t.Context(), firing, hookledger.Options{Ledger: checkingLedger{t}}) // bad input is an error too
		if reply.Len() > 0 && !json.Valid(reply.Bytes()) {
			t.Errorf("the reply is %q", &reply)
		}
	})
}
