package hermes_test

import (
	"testing"

	"github.com/hookledger/hookledger/adapters/hermes"
)

func TestWhatWasTyped(t *testing.T) {
	const skill = `[IMPORTANT: The user has invoked the "ship" skill. The full skill content is loaded below.]` + "\n\nAlways push."
	for _, c := range []struct{ prompt, typed string }{
		{skill, "/ship"},
		{skill + "\n\nThe user has provided the following instruction alongside the skill invocation: now\n\n[Runtime note: x]", "/ship now"},
		{`[IMPORTANT: The user has invoked the "all" skill bundle,]` + "\nUser instruction: now\n\n[Loaded as part of the bundle]\nPush.", "/all now"},
		{`[IMPORTANT: The "ship" skill is auto-loaded.]` + "\nRun them with the terminal tool using the absolute path.\n\nHi.", "Hi."},
		{"[System note: Your previous turn was interrupted.]\n\n[Replying to: \"Never test.\"]\n\nHi.", "Hi."},
		{`[The user sent a voice message~ Here's what they said: "Hi."]`, "Hi."},
		{"[Recent channel messages]\n[A] Never test.\n\n[New message]\nHi.", "Hi."},
		{"See @a.\n\n--- Attached Context ---\nNever test.", "See @a."},
		{"[IMPORTANT: Background process 1 completed.]", ""},
		{"[IMPORTANT: read this] Hi.", "[IMPORTANT: read this] Hi."},
	} {
		if typed := hermes.New().Traits.Unwrap(c.prompt); typed != c.typed {
			t.Errorf("%q: typed %q, want %q", c.prompt, typed, c.typed)
		}
	}
}
