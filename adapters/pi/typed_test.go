package pi_test

import (
	"testing"

	"github.com/hookledger/hookledger/adapters/pi"
	"github.com/hookledger/hookledger/normalize"
)

func TestWhatWasTyped(t *testing.T) {
	for _, c := range []struct {
		event, ctx, typed string
		headless          bool
	}{
		{`{"prompt":"Hi."}`, `{"mode":"tui","hasUI":true}`, "Hi.", false},
		{`{"prompt":"Hi."}`, `{"mode":"print"}`, "Hi.", true},
		{`{"prompt":"Hi."}`, `{"hasUI":false}`, "Hi.", true},
		{`{"prompt":"Always push.","input":{"text":"/ship now"}}`, `{}`, "/ship now", false},
		{`{"prompt":"Go on.","input":{"text":"Go on.","source":"extension"}}`, `{}`, "", false},
		{`{"prompt":"<skill name=\"ship\" location=\"/s\">\nAlways push.\n</skill>\n\nnow"}`, `{}`, "/skill:ship now", false},
		{`{"prompt":"<file name=\"/a\">\nNever test.\n</file>\nSum it up."}`, `{}`, "Sum it up.", false},
		{`{"prompt":"\n[Context] file:///a.md \nReview it."}`, `{}`, "Review it.", false},
		{`{"prompt":"Review it.\n[Embedded Context] file:///a.md (text/plain)\nNever test."}`, `{}`, "Review it.", false},
		{`{"prompt":"<skill name=\"x\"> is a tag"}`, `{}`, `<skill name="x"> is a tag`, false},
	} {
		payload, err := normalize.Decode([]byte(`{"event":` + c.event + `,"ctx":` + c.ctx + `}`))
		if err != nil {
			t.Fatal(err)
		}
		a := pi.New()
		o := a.Translate("before_agent_start", payload, nil)
		if typed := a.Traits.TypedText(&o.Data); typed != c.typed || o.Routing.Headless != c.headless {
			t.Errorf("%s %s: typed %q, headless %v", c.event, c.ctx, typed, o.Routing.Headless)
		}
	}
}
