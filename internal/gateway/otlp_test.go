package gateway_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/natstest"
)

func TestTheServersSinksGetATeamsSpansAcrossRestarts(t *testing.T) {
	testenv.Slow(t)
	var received output
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if key := r.Header.Get("X-Api-Key"); key != "made-up-key" || r.URL.Path != "/v1/traces" {
			t.Errorf("%s got the key %q", r.URL.Path, key)
		}
		_, _ = io.Copy(&received, r.Body) // a failure shows as a missing span
	}))
	t.Cleanup(collector.Close)
	s := newServer(t, fmt.Sprintf("[[sinks]]\nurl = %q\nsince = \"all\"\ntoken_env = \"KEY\"\ntoken_header = \"X-Api-Key\"", "otlp+"+collector.URL))
	s.Env = append(s.Env, "KEY=made-up-key")
	token := s.token("dev", "write")
	s.start()
	s.want(s.ask("POST /v1/hooks/generic/prompt.submit", token, `{"sessionId":"s","prompt":"PRIVATE","timestamp":"2026-01-02T03:04:05Z"}`), http.StatusOK, "")
	s.stop()
	s.start()
	s.want(s.ask("POST /v1/hooks/generic/turn.end", token, `{"sessionId":"s","response":"PRIVATE","timestamp":"2026-01-02T03:04:12Z"}`), http.StatusOK, "")
	natstest.Eventually(t, "the turn is sent", func() bool { return strings.Contains(received.String(), "invoke_agent generic") })
	s.stop()
	const want = `"name":"invoke_agent generic","kind":1,"startTimeUnixNano":"1767323045000000000","endTimeUnixNano":"1767323052000000000"`
	if got := received.String(); strings.Count(got, want) != 1 || !strings.Contains(got, `"s"`) || strings.Contains(got, "PRIVATE") {
		t.Errorf("the collector got %s", got)
	}
}

func TestTodaysConfigAppliesToTheStartOfASpan(t *testing.T) {
	t.Parallel()
	var received output
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(&received, r.Body) // a failure shows as a missing span
	}))
	defer collector.Close()
	m, sink := testenv.New(t), fmt.Sprintf("[[sinks]]\nurl = %q\nsince = \"all\"\ncontent = true", "otlp+"+collector.URL)
	m.Write(".hookledger/config.toml", sink)
	m.Hook(prompt("see TICKET-12"), "claude")
	m.Hook(`{"session_id":"s1","tool_name":"Bash","tool_use_id":"t1","tool_input":{"command":"cat diary.txt"}}`, "claude", "PreToolUse")
	m.Run("sync")
	m.Write(".hookledger/config.toml", "redact.patterns = ['TICKET-\\d+']\ncapture.exclude_paths = ['diary.txt']\n"+sink)
	m.Hook(`{"session_id":"s1"}`, "claude", "Stop")
	m.Run("sync")
	if got := received.String(); !strings.Contains(got, "see [REDACTED:custom]") || !strings.Contains(got, "execute_tool Bash") || strings.Contains(got, "diary") {
		t.Errorf("the collector got %s", got)
	}
}
