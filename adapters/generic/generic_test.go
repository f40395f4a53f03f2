package generic

import (
	"testing"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
)

func translated(t *testing.T, event, payload string) adapters.Occurrence {
	t.Helper()
	value, err := normalize.Decode([]byte(payload))
	if err != nil {
		t.Fatal(err)
	}
	return New().Translate(event, value, nil)
}

func TestAResultMayStateItsOutcome(t *testing.T) {
	for members, want := range map[string]envelope.Outcome{
		`"output":"written"`:                 envelope.OK,
		`"outcome":"denied"`:                 envelope.Denied,
		`"outcome":"cancelled","error":"^C"`: envelope.Cancelled,
		`"outcome":"ok","exitCode":1`:        envelope.Failed,
		`"outcome":"who knows"`:              envelope.OK,
	} {
		o := translated(t, "tool.after", `{"toolName":"write","input":{"path":"a.txt"},`+members+`}`)
		if got := o.Data.Tool.Outcome; got != want {
			t.Errorf("%s: the outcome is %q, want %q", members, got, want)
		}
	}
}

func TestAnEventIDNamesOneEvent(t *testing.T) {
	with, without := translated(t, "turn", `{"eventId":"e1","userMessage":"hi"}`), translated(t, "turn", `{"userMessage":"hi"}`)
	if !with.Unique || without.Unique {
		t.Errorf("unique with an id: %v; without: %v", with.Unique, without.Unique)
	}
}
