package gateway

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/sinks"
)

// outcomeHeader says what became of a hook's event, since the body is the host's.
const outcomeHeader = "Hookledger-Outcome"

// The outcomes that only a hook can have.
const (
	outcomeSkipped = "skipped" // noise, or excluded by the config
	outcomeFailed  = "failed"  // it could not be stored
)

// takeHook records a native payload, and answers as the host's hook would.
func (g *gateway) takeHook(w http.ResponseWriter, r *http.Request, t *Token) error {
	agent := r.PathValue("agent")
	if g.Adapters.Get(agent) == nil && !strings.EqualFold(agent, adapters.Auto) {
		return refuse(http.StatusNotFound, "there is no such agent; use auto, or one of %s", strings.Join(g.Adapters.Names(), ", "))
	}
	payload, err := g.readBody(w, r)
	if err != nil {
		return err
	}
	// A local hook has nobody to tell, and records bad input. Here there is someone.
	if _, err := normalize.Decode(payload); err != nil {
		return refuse(http.StatusBadRequest, "%v; send the host's payload as it is", err)
	}

	var reply bytes.Buffer
	ledger := stampingLedger{gateway: g, token: t, outcome: outcomeSkipped}
	options := g.settings().RemoteOptions(t.User)
	options.Adapters, options.Ledger = g.Adapters, &ledger
	// A host that does not wait for the answer still wants the event recorded.
	result, processErr := hookledger.Process(context.WithoutCancel(r.Context()),
		hookledger.Firing{Agent: agent, Event: r.PathValue("event"), Payload: payload, Reply: &reply}, options)
	g.metrics.event(ledger.outcome)
	w.Header().Set(outcomeHeader, ledger.outcome)

	// Hosts ignore the body of a failure, so a denial is a 200 whatever became of the event.
	switch {
	case result.Status == hookledger.Vetoed:
		g.metrics.vetoes.Inc()
	case ledger.outcome == string(sinks.Refused):
		return refuse(http.StatusUnprocessableEntity, "%v", processErr)
	case ledger.outcome == outcomeFailed:
		return processErr
	}
	if processErr != nil {
		g.report(fmt.Errorf("hook: %w", processErr))
	}
	if reply.Len() > 0 {
		w.Header().Set("Content-Type", "application/json")
	}
	_, err = w.Write(reply.Bytes())
	return err
}

// A stampingLedger records one hook's event as its user's.
type stampingLedger struct {
	*gateway
	token   *Token
	outcome string
}

func (l *stampingLedger) Record(ctx context.Context, e *envelope.HookEventEnvelope, repeatable bool) (sinks.Outcome, error) {
	outcome, err := l.record(ctx, e, repeatable)
	l.outcome = cmp.Or(string(outcome), outcomeFailed)
	l.recordWrite(outcome != "")
	return outcome, err
}

func (l *stampingLedger) record(ctx context.Context, e *envelope.HookEventEnvelope, repeatable bool) (sinks.Outcome, error) {
	e.Origin = envelope.HookOrigin + l.origin
	l.stamp(e, l.token)
	placed := []envelope.HookEventEnvelope{*e}
	if err := l.Ledger.SeparateUsers(ctx, placed, nil); err != nil {
		return "", err
	}
	*e = placed[0]
	return l.Ledger.Record(ctx, e, repeatable)
}
