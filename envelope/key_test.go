package envelope

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/hookledger/hookledger/taxonomy"
)

// The vectors were computed by a separate implementation, from the manual. A
// failure here means that stored events would be recorded again.
func TestGoldenKeys(t *testing.T) {
	vectors, err := os.ReadFile("testdata/keys.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var kinds []taxonomy.Kind
	for line := range bytes.Lines(vectors) {
		var v struct {
			Envelope           HookEventEnvelope
			EventID            string `json:"event_id"`
			HostTimeMS         int64  `json:"host_time_ms"`
			Payload            json.RawMessage
			Key, Second, Tenth string
		}
		if err := json.Unmarshal(line, &v); err != nil {
			t.Fatal(err)
		}
		id := Identity{EventID: v.EventID, Payload: string(v.Payload)}
		if v.HostTimeMS != 0 {
			id.HostTime = time.UnixMilli(v.HostTimeMS)
		}
		key := id.Key(&v.Envelope)
		got, want := []string{RepeatKey(key, 0), RepeatKey(key, 1), RepeatKey(key, 9)}, []string{v.Key, v.Second, v.Tenth}
		if !slices.Equal(got, want) {
			t.Errorf("%s: keys = %v, want %v", v.Envelope.Kind, got, want)
		}
		kinds = append(kinds, v.Envelope.Kind)
	}
	if !slices.Equal(kinds, taxonomy.Kinds()) {
		t.Errorf("there are vectors for %v, want one for each kind", kinds)
	}
}

func TestWhatCountsForTheKey(t *testing.T) {
	base := full(t)
	base.Data.Tool.Input = json.RawMessage(`{"a":1,"b":"é"}`)
	for name, c := range map[string]struct {
		change func(*HookEventEnvelope)
		counts bool
	}{
		"routing":      {func(e *HookEventEnvelope) { e.Routing = Routing{Platform: "telegram"} }, false},
		"trace":        {func(e *HookEventEnvelope) { e.Trace = Trace{} }, false},
		"record":       {func(e *HookEventEnvelope) { e.ID, e.Origin, e.Seq, e.Revision = "x", "y", 1, 1 }, false},
		"times":        {func(e *HookEventEnvelope) { e.CapturedAt, e.OccurredAt = time.Unix(1, 0), time.Unix(1, 0) }, false},
		"place":        {func(e *HookEventEnvelope) { e.Project, e.Cwd, e.User, e.Machine = "a", "b", "c", "d" }, false},
		"veto":         {func(e *HookEventEnvelope) { e.Data.Veto = Veto{} }, false},
		"JSON's form":  {func(e *HookEventEnvelope) { e.Data.Tool.Input = json.RawMessage(`{ "b":"\u00e9", "a":1 }`) }, false},
		"input":        {func(e *HookEventEnvelope) { e.Data.Tool.Input = json.RawMessage(`{"a":2,"b":"é"}`) }, true},
		"call id":      {func(e *HookEventEnvelope) { e.Data.Tool.CallID = "c2" }, true},
		"field bounds": {func(e *HookEventEnvelope) { e.TurnID, e.SubagentID = "t1a", "1" }, true},
	} {
		e := base
		c.change(&e)
		if (Identity{}.Key(&e) != Identity{}.Key(&base)) != c.counts {
			t.Errorf("%s: counts = %v, want %v", name, !c.counts, c.counts)
		}
	}
}

func TestRepeats(t *testing.T) {
	var r Repeats
	for i, step := range []struct {
		kind       taxonomy.Kind
		first      string
		repeatable bool
		repeat     int
		isNew      bool
	}{
		{"a", "yes", true, 0, true},
		{"a", "yes", true, 0, false}, // a double firing
		{"a", "no", true, 0, true},
		{"a", "yes", true, 0, false}, // only the same kind came between
		{"b", "call", false, 0, true},
		{"a", "yes", true, 1, true},
		{"b", "call", false, 0, false},
		{"a", "yes", true, 1, false}, // a duplicate is no event
	} {
		key, isNew := r.Next(step.kind, step.first, step.repeatable)
		if key != RepeatKey(step.first, step.repeat) || isNew != step.isNew {
			t.Errorf("step %d: Next = %s, %v; want repeat %d, %v", i, key, isNew, step.repeat, step.isNew)
		}
	}
}

func TestTrace(t *testing.T) {
	const parent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
	trace := func(kind taxonomy.Kind, call string) Trace {
		return NewTrace(&HookEventEnvelope{Agent: "a", SessionID: "s", TurnID: "t", Kind: kind, Data: Data{Tool: Tool{CallID: call}}}, parent)
	}
	session, turn, call := trace(taxonomy.SessionStart, ""), trace(taxonomy.PromptSubmit, ""), trace(taxonomy.ToolBefore, "c")
	if session.ParentSpanID != "" || turn.ParentSpanID != session.SpanID || call.ParentSpanID != turn.SpanID || call.TraceID != session.TraceID {
		t.Errorf("the spans do not nest: %+v, %+v, %+v", session, turn, call)
	}
	if call != trace(taxonomy.ToolAfter, "c") || call == trace(taxonomy.ToolBefore, "d") || call.Link != parent {
		t.Errorf("a call's span is not its own: %+v", call)
	}
	for _, bad := range []string{"ff" + parent[2:], parent + "-x", parent[:36] + "0000000000000000-01", "00-0AF" + parent[6:], "junk"} {
		if got := validTraceparent(bad); got != "" {
			t.Errorf("validTraceparent(%q) = %q", bad, got)
		}
	}
	if got := validTraceparent("01" + parent[2:] + "-more"); got != "01"+parent[2:] {
		t.Errorf("a later version gave %q", got)
	}
}
