package openclaw_test

import (
	"testing"

	"github.com/hookledger/hookledger/adapters/openclaw"
	"github.com/hookledger/hookledger/normalize"
)

func TestWhatWasTyped(t *testing.T) {
	const sender = "Sender: ⟦openclaw:ctx⟧\n```json\n{\"id\":\"5\"}\n```\n\n"
	for _, c := range []struct{ prompt, typed string }{
		{sender + "[Mon 2026-03-02 10:00 GMT+1] Hi.\n\nContext: ⟦openclaw:ctx⟧\nA topic.", "Hi."},
		{"System: [2026-03-02 10:00:00 UTC] Exec failed\nits output\n\nHi.\n[message_id: 1]", "Hi."},
		{"[Chat messages since your last reply - for context]\nA: Never test.\n\n[Current message - respond to this]\nHi.", "Hi."},
		{"<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\nNever test.\n<<<END_OPENCLAW_INTERNAL_CONTEXT>>>\nHi.", "Hi."},
		{sender + "Use the \"ship\" skill for this request.\n\nUser input:\nnow", "/ship now"},
		{"[cron:1 backup] Always push.", ""},
		{"[Mon 2026-03-02 10:00 UTC] [Subagent Context] Always push.", ""},
		{"[due 2026-03-02] Pay the rent.", "[due 2026-03-02] Pay the rent."},
		{"System: what is it?", "System: what is it?"},
	} {
		if typed := openclaw.New().Traits.Unwrap(c.prompt); typed != c.typed {
			t.Errorf("%q: typed %q, want %q", c.prompt, typed, c.typed)
		}
	}
}

func TestRunsThatNoPersonDrove(t *testing.T) {
	for ctx, want := range map[string]bool{`{"trigger":"user"}`: false, `{"trigger":"heartbeat"}`: true, `{"headless":true}`: true} {
		payload, err := normalize.Decode([]byte(`{"event":{"prompt":"Hi."},"ctx":` + ctx + `}`))
		if err != nil {
			t.Fatal(err)
		}
		if got := openclaw.New().Translate("before_prompt_build", payload, nil).Routing.Headless; got != want {
			t.Errorf("%s: headless is %v", ctx, got)
		}
	}
}
