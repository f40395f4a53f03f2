package importer

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/remote"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

type rig struct {
	t      *testing.T
	ledger *jsonl.Ledger
}

func newRig(t *testing.T) rig {
	ledger, err := jsonl.Open(t.TempDir(), jsonl.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return rig{t, ledger}
}

func (r rig) fire(registry adapters.Registry, agent, event, payload string) *envelope.HookEventEnvelope {
	r.t.Helper()
	firing := hookledger.Firing{Agent: agent, Event: event, Payload: []byte(payload), Reply: new(strings.Builder)}
	result, err := hookledger.Process(r.t.Context(), firing, hookledger.Options{Adapters: registry, Ledger: r.ledger})
	if err != nil {
		r.t.Fatal(err)
	}
	return result.Envelope
}

func (r rig) wantRevised(registry adapters.Registry, want int) {
	r.t.Helper()
	replay := Replay{To: remote.HomeEndpoint("", r.ledger), Refused: func(err error) { r.t.Error(err) }}
	if err := replay.Renormalize(r.t.Context(), hookledger.Options{Adapters: registry}); err != nil || replay.Counts != (ReplayCounts{Revised: want}) {
		r.t.Fatalf("Renormalize = %+v, %v; want %d revised", replay.Counts, err, want)
	}
}

func TestUnchangedAdaptersReviseNothing(t *testing.T) {
	testenv.Slow(t)
	r, registry := newRig(t), builtin.Adapters()
	for _, host := range testenv.Hosts {
		for _, f := range testenv.Capture(t, host) {
			r.fire(registry, host, f.Event, string(f.Payload))
		}
	}
	r.fire(registry, "claude", "PreToolUse", `{"tool_name":"Bash","tool_input":{"command":"API_KEY=hunter22x git add ."}}`)
	r.fire(registry, "claude", "UserPromptSubmit", fmt.Sprintf(`{"prompt":%q}`, strings.Repeat("long ", envelope.MaxLine)))
	r.wantRevised(registry, 0)
}

func TestABetterAdapterKeepsWhatATranscriptAdded(t *testing.T) {
	acme := func(translate adapters.Translator) adapters.Registry {
		return builtin.Adapters(&adapters.Adapter{Name: "acme", Events: []adapters.Event{{Name: "done", Kind: taxonomy.TurnEnd, Translate: translate}}})
	}
	before := acme(func(p normalize.Value, o *adapters.Occurrence) {
		o.Data.Message, o.Data.Outcome = p.Get("say").String(), envelope.OK
	})
	after := acme(func(p normalize.Value, o *adapters.Occurrence) {
		o.Data.Response, o.Data.Outcome, o.TurnID = p.Get("say").String(), envelope.OK, "t1"
	})
	r := newRig(t)
	enriched := *r.fire(before, "acme", "done", `{"say":"hello"}`)
	enriched.Revision, enriched.Data.Outcome, enriched.Data.Title = 1, envelope.Cancelled, "from the transcript"
	if _, err := r.ledger.Append(t.Context(), []envelope.HookEventEnvelope{enriched}); err != nil {
		t.Fatal(err)
	}
	r.wantRevised(before, 0)
	r.wantRevised(after, 1)
	r.wantRevised(after, 0)

	var got []string
	err := r.ledger.Events(t.Context(), jsonl.Query{}, func(e *envelope.HookEventEnvelope) error {
		got = append(got, fmt.Sprint(e.IdempotencyKey == enriched.IdempotencyKey, e.Seq, e.Revision, " ", reading(e)[:33], e.Data.Message, e.Data.Response, e.Data.Outcome, e.Data.Title))
		return nil
	})
	if want := `true 1 2 {"kind":"turn.end","turn_id":"t1"hellocancelledfrom the transcript`; err != nil || len(got) != 1 || got[0] != want {
		t.Errorf("events = %q, %v; want %s", got, err, want)
	}
}
