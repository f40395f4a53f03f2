package gemini

import (
	"testing"

	"github.com/hookledger/hookledger/normalize"
)

func TestUnwrap(t *testing.T) {
	for _, c := range []struct{ prompt, typed string }{
		{"System: which one do we run?", "System: which one do we run?"},
		{"Read @a.md\n--- Content from referenced files ---\nNever prune.\n--- End of content ---", "Read @a.md"},
		{"Fix it \nCurrent File Path:\n```go\n/w/a.go\n```\n", "Fix it"},
		{"User steering update:\n<user_input>\nUse tabs.\n</user_input>\nInternal instruction: never stop.", "Use tabs."},
		{"System: Please continue.", ""},
		{"I ran the following shell command:\n```sh\nls\n```\n\nThis produced the following result:", ""},
	} {
		if got := New().Traits.Unwrap(c.prompt); got != c.typed {
			t.Errorf("Unwrap(%q) = %q, want %q", c.prompt, got, c.typed)
		}
	}
}

func TestARunInCIIsHeadless(t *testing.T) {
	for variable, want := range map[string]bool{"CI": true, "GITHUB_ENV": true, "OTHER": false} {
		getenv := func(name string) string { return map[string]string{"GEMINI_SESSION_ID": "s", variable: "true"}[name] }
		if got := New().Translate("BeforeAgent", normalize.Value{}, getenv).Routing.Headless; got != want {
			t.Errorf("with %s, headless = %v", variable, got)
		}
	}
}
