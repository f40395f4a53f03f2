//go:build unix

package wiring_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

var shimHosts = []string{"pi", "opencode", "openclaw"}

// replay gives a host's captured events to its shim, through testdata/host.mjs,
// and returns what the host was answered.
func (m *machine) replay(events ...string) string {
	m.Helper()
	if _, err := exec.LookPath("node"); err != nil {
		m.Skip("needs node")
	}
	m.write("shim.mjs", m.read(hosts[m.host.Name].file))
	args := []string{"testdata/host.mjs", m.host.Name, m.path("shim.mjs"), "../../testdata/captures/" + m.host.Name + "/events.jsonl"}
	out, err := exec.Command("node", append(args, events...)...).CombinedOutput()
	if err != nil {
		m.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

func TestShimsAreSilentWhileHookledgerAsksTheModel(t *testing.T) {
	testenv.Slow(t)
	t.Setenv(adapters.NestedVariable, "1")
	for _, host := range shimHosts {
		m := newMachine(t, host)
		m.install()
		m.replay()
		if _, err := os.Stat(m.Command[0] + ".log"); err == nil {
			t.Errorf("the shim of %s ran the hook", host)
		}
	}
}

func TestShimsSendEveryTurnAndNoNoise(t *testing.T) {
	testenv.Slow(t)
	for _, host := range shimHosts {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t, host)
			m.Home = m.path("other home")
			m.install()
			if answers := m.replay(); answers != "" {
				t.Errorf("a silent hook gave the host %s", answers)
			}
			count := map[taxonomy.Kind]int{}
			var ends []adapters.Occurrence
			for line := range strings.Lines(m.read(m.Command[0] + ".log")) {
				fields := strings.SplitN(line, "\t", 3)
				payload, err := normalize.Decode([]byte(fields[2]))
				m.must(err)
				o := m.host.Translate(strings.TrimPrefix(fields[1], host+" "), payload, nil)
				count[o.Kind]++
				switch {
				case fields[0] != m.Home, len(line) > 2000, o.Kind == "", o.Kind == taxonomy.Unknown:
					t.Errorf("sent %s", line)
				case o.Kind == taxonomy.TurnEnd:
					ends = append(ends, o)
				case o.Kind == taxonomy.ToolAfter && (o.Cwd == "" || o.TurnID == "" || o.Data.Tool.Command == "" && o.Data.Tool.Class == taxonomy.ClassShell):
					t.Errorf("a result lacks its folder, turn or command: %s", line)
				}
			}
			if count[taxonomy.PromptSubmit] != 3 || count[taxonomy.ToolBefore] != 5 || count[taxonomy.ToolAfter] != 5 || count[taxonomy.SessionEnd] == 0 || len(ends) != 3 {
				t.Fatalf("sent %v", count)
			}
			if !strings.HasPrefix(ends[0].Data.Response, "Done:") || ends[2].Data.Error.Message == "" || ends[2].Data.Response != "" || ends[0].TurnID == ends[1].TurnID {
				t.Errorf("the turns ended with %+v", ends)
			}
		})
	}
}

func TestShimsSubscribeToTheAdaptersEvents(t *testing.T) {
	for _, host := range shimHosts {
		m := newMachine(t, host)
		m.install()
		for _, event := range m.host.Events {
			// No host fires these two.
			if !slices.Contains([]string{"timer.background", "idle:watch"}, event.Name) && !strings.Contains(m.read(hosts[host].file), `"`+event.Name+`"`) {
				t.Errorf("%s: the shim does not send %s", host, event.Name)
			}
		}
	}
}

func TestShimsCarryTheReply(t *testing.T) {
	// The context comes twice at first: once from the session's start.
	for host, want := range map[string][]string{
		"pi":       {`"content":"C\n\nC"`, `\n\nS"`, `{"block":true,"reason":"R"}`},
		"opencode": {`"text":"C\n\nC","synthetic":true`, `"text":"C"`, `,"S"]`, `{"thrown":"R"}`},
		"openclaw": {`"prependContext":"C\n\nC"`, `"prependContext":"C"`, `"appendSystemContext":"S"`, `{"block":true,"blockReason":"R"}`},
	} {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t, host)
			m.install()
			reply, err := json.Marshal(map[string]any{"block": true, "reason": "R", "context": "C", "system": "S"})
			m.must(err)
			m.write(m.Command[0]+".reply", string(reply))
			answers := m.replay()
			for _, text := range want {
				if !strings.Contains(answers, text) {
					t.Errorf("no %s in:\n%s", text, answers)
				}
			}
		})
	}
}

func TestShimsLetTheHostGoOn(t *testing.T) {
	testenv.Slow(t)
	for _, host := range shimHosts {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t, host)
			m.install()
			testenv.WriteProgram(t, m.Command[0], "#!/bin/sh\necho not JSON; exit 2")
			answers := m.replay()
			m.must(os.Remove(m.Command[0]))
			answers += m.replay()
			if answers != "" {
				t.Errorf("the host got %s", answers)
			}
		})
	}
}

func TestAShimGivesUpOnAHookThatHangs(t *testing.T) {
	m := newMachine(t, "openclaw")
	m.install()
	m.replace(hosts["openclaw"].file, "WAIT_MS = 5000", "WAIT_MS = 50")
	testenv.WriteProgram(t, m.Command[0], "#!/bin/sh\ntrap '' TERM; exec sleep 240")
	start := time.Now()
	if answers := m.replay("before_tool_call"); answers != "" || time.Since(start) >= 240*time.Second {
		t.Errorf("after %v the host got %q", time.Since(start), answers)
	}
}
