package hook_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/hook"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// With this variable set, the test binary is a hook whose one custom adapter panics.
const panickingHook = "HOOKLEDGER_TEST_PANIC"

func TestMain(m *testing.M) {
	if os.Getenv(panickingHook) != "" {
		explode := func(p normalize.Value, _ *adapters.Occurrence) { panic("choked on " + p.JSON()) }
		hook.Main(os.Args[1:], builtin.Adapters(&adapters.Adapter{
			Name: "faulty", Events: []adapters.Event{{Name: "go", Kind: taxonomy.PromptSubmit, Translate: explode}},
		}), nil)
		return
	}
	testenv.Main(m)
}

func quote(v any) string {
	b, _ := json.Marshal(v) // strings and lists of them
	return string(b)
}

func prompt(session, text string) string {
	return fmt.Sprintf(`{"session_id":%s,"prompt":%s}`, quote(session), quote(text))
}

// bash is Claude Code's PreToolUse for a command.
func bash(id, command string) string {
	return fmt.Sprintf(`{"session_id":"s","tool_name":"Bash","tool_use_id":%q,"tool_input":{"command":%s}}`, id, quote(command))
}

func keys(events []envelope.HookEventEnvelope) (keys []string) {
	for _, e := range events {
		keys = append(keys, e.IdempotencyKey)
	}
	slices.Sort(keys)
	return keys
}

func only(m *testenv.Machine, flags ...string) envelope.HookEventEnvelope {
	m.T.Helper()
	events := m.Events(flags...)
	if len(events) != 1 {
		m.T.Fatalf("%d events, want 1; the log has %v", len(events), home.ReadLog(m.Home))
	}
	return events[0]
}

func wantLogged(m *testenv.Machine, text string) {
	m.T.Helper()
	if log := home.ReadLog(m.Home); !slices.ContainsFunc(log, func(e home.LogEntry) bool { return strings.Contains(e.Message, text) }) {
		m.T.Errorf("the log lacks %q: %v", text, log)
	}
}
