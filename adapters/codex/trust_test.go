package codex

import (
	"testing"

	"github.com/hookledger/hookledger/adapters"
)

func TestCodexHash(t *testing.T) {
	command := "command -v hookledger-hook >/dev/null || exit 0; exec hookledger-hook codex PreToolUse"
	got := handlerHash(adapters.Handler{Event: "PreToolUse", Value: map[string]any{"command": command, "timeout": 10}})
	// As "codex app-server" lists it.
	if want := "sha256:47dd677d60d1a93be7061e73b8ffd34d7fedf7ccc49fc4a7ed586882067b3efb"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
