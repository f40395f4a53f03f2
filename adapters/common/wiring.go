package common

import (
	"fmt"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/internal/textio"
)

// HookTimeout is how many seconds a host gives the hook, which gives up sooner by itself.
const HookTimeout = int(adapters.DefaultTimeout / time.Second)

// Timeout is adapters.Adapter.Timeout for a host that is wired with HookTimeout.
func Timeout(event string, hostDefault time.Duration) time.Duration {
	if event == "" {
		return hostDefault
	}
	return adapters.DefaultTimeout
}

// ShimTimeout is adapters.Adapter.Timeout for a host that a shim calls from.
func ShimTimeout(string) time.Duration { return 5 * time.Second }

// Quote returns text as a JSON string.
func Quote(text string) string { return string(rawjson.AppendQuote(nil, text)) }

// Group is the entry of Claude Code and Codex.
func Group(command string, seconds int) string {
	return fmt.Sprintf(`{"hooks":[{"type":"command","command":%s,"timeout":%d}]}`, Quote(command), seconds)
}

// Handler is the entry of Cursor and Hermes.
func Handler(command string) string {
	return fmt.Sprintf(`{"command":%s,"timeout":%d}`, Quote(command), HookTimeout)
}

// IgnoresBOM is adapters.Wiring.Ignores for a host that cannot read a byte order mark.
func IgnoresBOM(content string) string {
	if textio.HasMark(content) {
		return "it starts with a byte order mark"
	}
	return ""
}
