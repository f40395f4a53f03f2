//go:build unix

package hook_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/taxonomy"
)

const denyReply = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny",`

func wantDenied(t *testing.T, out testenv.Output) {
	t.Helper()
	if out.Status != 0 || !strings.HasPrefix(out.Stdout, denyReply) || strings.Count(out.Stdout, "\n") != 1 || strings.HasPrefix(out.Stderr, "{") {
		t.Errorf("want a denial and exit 0, got %+v", out)
	}
}

// The pipe stays open until the hook has ended, so a hook that waited for it would hang the test.
func TestStdinThatNeverCloses(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	for sent, want := range map[string]taxonomy.Kind{bash("1", "git add ."): taxonomy.ToolBefore, `{"session_id":`: taxonomy.Error, "": taxonomy.Error} {
		t.Run(string(want), func(t *testing.T) {
			t.Parallel()
			m := testenv.New(t)
			read, write, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			defer write.Close()
			defer read.Close()
			if _, err := io.WriteString(write, sent); err != nil {
				t.Fatal(err)
			}
			cmd := m.Command("hookledger-hook", "claude", "PreToolUse")
			cmd.Stdin = read
			if out := m.Wait(cmd); want == taxonomy.ToolBefore {
				wantDenied(t, out)
			} else if out.Status != 0 || out.Stdout != "" || !strings.Contains(out.Stderr, "gave up waiting") {
				t.Errorf("%+v", out)
			}
			if got := only(m).Kind; got != want {
				t.Errorf("recorded %s", got)
			}
		})
	}
}

func TestAPayloadThatIsLateOrStallsIsVetoedAndRecorded(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	payload := bash("1", "git reset --hard")
	for name, sentAtOnce := range map[string]int{"late": 0, "stalled": 20} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := testenv.New(t)
			read, write := io.Pipe()
			go func() {
				_, _ = io.WriteString(write, payload[:sentAtOnce]) // what is lost shows in the reply
				time.Sleep(3200 * time.Millisecond)
				_, _ = io.WriteString(write, payload[sentAtOnce:])
				_ = write.Close()
			}()
			cmd := m.Command("hookledger-hook", "claude", "PreToolUse")
			cmd.Stdin = read
			out := m.Wait(cmd)
			wantDenied(t, out)
			if got := only(m).Kind; got != taxonomy.ToolBefore || out.Stderr != "" {
				t.Errorf("recorded %s, and said %q", got, out.Stderr)
			}
		})
	}
}

func TestACommandIsJudgedInAPayloadThatCannotBeRead(t *testing.T) {
	testenv.Slow(t)
	const start = `{"session_id":"s","hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{`
	deep := strings.Repeat("[", 600) + strings.Repeat("]", 600)
	for name, payload := range map[string]string{
		"too deep": start + `"a":` + deep + `,"command":"…"}}`,
		"cut off":  start + `"command":"…","descr`,
	} {
		t.Run(name, func(t *testing.T) {
			m := testenv.New(t)
			wantDenied(t, testenv.Output{Stdout: m.Hook(strings.Replace(payload, "…", "git reset --hard", 1), "claude")})
			if e := only(m); e.Kind != taxonomy.Error || e.Data.Veto.Rule != "reset-hard" {
				t.Errorf("recorded %s, with the veto %+v", e.Kind, e.Data.Veto)
			}
			if reply := m.Hook(strings.Replace(payload, "…", "git status", 1), "claude"); reply != "" {
				t.Errorf("a harmless command got %s", reply)
			}
		})
	}
}

func TestAStuckLockLosesNothing(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	m := testenv.New(t)
	unlock, err := fsx.Lock(t.Context(), filepath.Join(m.Home, "sessions", "claude", "s", "events.lock"), time.Second)
	if err != nil {
		t.Fatal(err)
	}
	m.Hook(bash("1", "ls"), "claude", "PreToolUse")
	wantDenied(t, testenv.Output{Stdout: m.Hook(bash("2", "git reset --hard"), "claude", "PreToolUse")})
	wantLogged(m, "waits in the spool")
	if out := m.Try("check"); out.Status != 1 || !strings.Contains(out.Stdout, "holds their session's lock") {
		t.Errorf("check: %+v", out)
	}
	unlock()
	m.Hook(bash("3", "ls"), "claude", "PreToolUse")
	var got string
	for _, e := range m.Events() {
		got += fmt.Sprintf("%d:%s ", e.Seq, e.Data.Tool.CallID)
	}
	m.Run("check")
	if got != "1:1 2:2 3:3 " {
		t.Errorf("seq and call = %s", got)
	}
}

// script runs a shell script that ends by firing a command which must be denied.
func script(m *testenv.Machine, text string, wrapper ...string) testenv.Output {
	args := append(wrapper, "sh", "-c", text+` && exec hookledger-hook claude PreToolUse`) //nolint:gocritic // a new list is meant
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin = m.Dir, m.Env, strings.NewReader(bash("denied", "git reset --hard # "+strings.Repeat("x", 9000)))
	return m.Wait(cmd)
}

func TestAWriteThatIsCutShort(t *testing.T) {
	m := testenv.New(t)
	m.Hook(bash("1", "ls"), "claude", "PreToolUse")
	out := script(m, "ulimit -f 4")
	wantDenied(t, out)
	if !strings.Contains(out.Stderr, "file too large") { // though the log had room
		t.Errorf("the event was lost in silence: %+v", out)
	}
	m.Hook(bash("2", "ls"), "claude", "PreToolUse")
	m.Run("check")
	if len(m.Events()) != 2 {
		t.Errorf("%d events, want 2", len(m.Events()))
	}
	wantLogged(m, "file too large")
}

func TestAFullDiskAndAReadOnlyHome(t *testing.T) {
	if err := exec.Command("unshare", "-rm", "true").Run(); err != nil {
		t.Skip("mounting needs user namespaces:", err)
	}
	const mount = `mkdir .hookledger && mount -t tmpfs -o size=256k none .hookledger && echo '{"session_id":"s"}' | hookledger-hook claude Stop && `
	for fault, why := range map[string]string{
		mount + `{ cat /dev/zero >.hookledger/filler 2>/dev/null; true; }`: "no space left",
		mount + `mount -o remount,ro .hookledger`:                          "read-only",
	} {
		out := script(testenv.New(t), fault, "unshare", "-rm")
		wantDenied(t, out)
		if !strings.Contains(out.Stderr, why) {
			t.Errorf("stderr = %q, want it to say %q", out.Stderr, why)
		}
	}
}

func TestHomesThatAreNoFolders(t *testing.T) {
	for _, fault := range []string{
		`touch .hookledger`,
		`mkdir -p .hookledger/sessions/claude/s && mkfifo .hookledger/config.toml .hookledger.toml .hookledger/sessions/claude/s/events.jsonl`,
		`mkdir .hookledger && touch .hookledger/state`,
		`mkdir gone && cd gone && rmdir ../gone`,
	} {
		wantDenied(t, script(testenv.New(t), fault))
	}
}

func TestAHostThatStoppedListening(t *testing.T) {
	m := testenv.New(t)
	read, write, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer write.Close()
	_ = read.Close()
	cmd := m.Command("hookledger-hook", "claude", "PreToolUse")
	cmd.Stdin, cmd.Stdout = strings.NewReader(bash("1", "git add .")), write
	if err := cmd.Run(); err != nil || only(m).Data.Veto.Rule != "add-all" {
		t.Errorf("exit: %v", err)
	}
	wantLogged(m, syscall.EPIPE.Error())
}

func TestAPanicIsLoggedWithoutItsSecrets(t *testing.T) {
	m := testenv.New(t)
	cmd := exec.Command(os.Args[0], "faulty", "go")
	m.Env = append(m.Env, panickingHook+"=1")
	cmd.Env, cmd.Stdin = m.Env, strings.NewReader(`{"password":"hunter22x"}`)
	if out := m.Wait(cmd); out != (testenv.Output{}) {
		t.Errorf("%+v", out)
	}
	wantLogged(m, "panic: choked on")
	if len(testenv.FilesWith(t, m.Home, "hunter22x")) > 0 {
		t.Error("the secret reached the disk")
	}
}

func TestManyProcessesStoreEachEventOnce(t *testing.T) {
	testenv.Slow(t)
	const processes, events, each = 64, 48, 6
	m := testenv.New(t)
	var all sync.WaitGroup
	for p := range processes {
		all.Go(func() {
			for i := range each {
				m.Hook(bash(fmt.Sprint((p+7*i)%events), "ls"), "claude", "PreToolUse")
			}
		})
	}
	all.Wait()
	got := m.Events()
	for i, e := range got {
		if e.Seq != int64(i+1) || e.Origin != got[0].Origin {
			t.Fatalf("event %d has seq %d and origin %s; the log has %v", i+1, e.Seq, e.Origin, home.ReadLog(m.Home))
		}
	}
	stored, _ := os.ReadFile(filepath.Join(m.Home, "sessions", "claude", "s", "events.jsonl"))
	if lines := strings.Count(string(stored), "\n"); len(got) != events || lines != events {
		t.Errorf("%d events in %d lines, want %d", len(got), lines, events)
	}
}
