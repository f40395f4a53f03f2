package opencode_test

import (
	"testing"

	"github.com/hookledger/hookledger/adapters/opencode"
	"github.com/hookledger/hookledger/normalize"
)

func TestWhatWasTyped(t *testing.T) {
	const skill = `Always push.\n\nBase directory for this skill: /skills/ship\nRelative paths are relative to this base directory.\n\nnow`
	for _, c := range []struct{ parts, shim, typed string }{
		{`{"type":"text","text":"Hi."},{"type":"text","text":"A file's text.","synthetic":true}`, ``, "Hi."},
		{`{"type":"text","text":"Always push."}`, `,"command":{"command":"ship","arguments":"\"right now\""}`, "/ship right now"},
		{`{"type":"text","text":"\"Two words.\"\n"}`, ``, "Two words."},
		{`{"type":"text","text":"A plugin's notice.","ignored":true}`, ``, ""},
		{`{"type":"text","text":"` + skill + `"}`, ``, "/ship now"},
	} {
		payload, err := normalize.Decode([]byte(`{"output":{"parts":[` + c.parts + `]}` + c.shim + `}`))
		if err != nil {
			t.Fatal(err)
		}
		a := opencode.New()
		o := a.Translate("chat.message", payload, nil)
		if typed := a.Traits.TypedText(&o.Data); typed != c.typed {
			t.Errorf("%s: typed %q, want %q", c.parts, typed, c.typed)
		}
	}
}
