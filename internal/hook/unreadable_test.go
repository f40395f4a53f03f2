package hook_test

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/veto"
)

func wantUnread(t *testing.T, m *testenv.Machine, reply, cause string) {
	t.Helper()
	wantDenied(t, testenv.Output{Stdout: reply})
	recorded := only(m).Data.Veto
	if recorded.Rule != veto.Unreadable || recorded.Decision != envelope.Deny {
		t.Errorf("recorded %+v", recorded)
	}
	if !strings.Contains(reply, cause) || !strings.Contains(recorded.Reason, cause) {
		t.Errorf("%q is not in both the reply %s and the record %q", cause, reply, recorded.Reason)
	}
}

func TestACommandPastTheCapIsDeniedUntilPermitted(t *testing.T) {
	m := testenv.New(t)
	command := "TOKEN=hunter22x ls #" + strings.Repeat("x", veto.MaxCommand)
	wantUnread(t, m, m.Hook(bash("1", command), "claude", "PreToolUse"), "longer than 1 MiB")

	if reply := m.Hook(bash("2", command[:veto.MaxCommand]), "claude", "PreToolUse"); reply != "" {
		t.Errorf("a command of exactly 1 MiB got %s", reply)
	}
	m.Run("veto", "allow-once")
	if reply := m.Hook(bash("3", command), "claude", "PreToolUse"); reply != "" {
		t.Errorf("the permitted command got %s", reply)
	}
}

func TestAShellCallInAPayloadThatIsTooLargeIsDenied(t *testing.T) {
	testenv.Slow(t)
	padding := `"pad":"` + strings.Repeat("x", normalize.MaxPayload) + `"`
	fire := func(m *testenv.Machine, payload string) string {
		return m.Hook(strings.Replace(payload, "…", padding, 1), "claude", "PreToolUse")
	}
	for name, payload := range map[string]string{
		"command first": `{"tool_name":"Bash","tool_input":{"command":"ls",…}}`,
		"command last":  `{"tool_name":"Bash","tool_input":{…,"command":"ls"}}`,
		"name last":     `{"tool_input":{…,"command":"ls"},"tool_name":"Bash"}`,
	} {
		t.Run(name, func(t *testing.T) {
			m := testenv.New(t)
			wantUnread(t, m, fire(m, payload), "larger than 64 MiB")
		})
	}
	if reply := fire(testenv.New(t), `{"tool_name":"Write","tool_input":{…}}`); reply != "" {
		t.Errorf("a call that runs no command got %s", reply)
	}
}

func TestAShellCallThatNeverArrivesWholeIsDenied(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	m := testenv.New(t)
	read, write, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer write.Close()
	defer read.Close()
	if _, err := io.WriteString(write, `{"tool_name":"Bash","tool_input":{"command":"ls; git res`); err != nil {
		t.Fatal(err)
	}
	cmd := m.Command("hookledger-hook", "claude", "PreToolUse")
	cmd.Stdin = read
	wantUnread(t, m, m.Wait(cmd).Stdout, "did not arrive in time")
}
