//go:build unix

// Package windows runs the lines that install writes on Windows, in the shells
// that the hosts use there, with the real hook at the end.
package windows

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/adapters/wiring"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/normalize"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	// oddName has what Windows allows in a name, and a shell minds.
	oddName = "it's ‘my’ $HOME ${USER} `a` [1] & (é); 日本 #%"
	command = `git reset --hard "é 日本 $x 'q' \ 😀"`
)

// A launcher starts a line as a host does, with a payload.
type launcher func(m *testenv.Machine, line, payload string) testenv.Output

func run(m *testenv.Machine, payload, program string, args ...string) testenv.Output {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stdin = m.Dir, strings.NewReader(payload)
	cmd.Env = append([]string{"POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off", "LANG=C.UTF-8"}, m.Env...)
	return m.Wait(cmd)
}

func powerShell(m *testenv.Machine, line, payload string) testenv.Output {
	testenv.Slow(m.T)
	pwsh, err := exec.LookPath("pwsh")
	if err != nil && os.Getenv("CI") != "" {
		m.T.Fatal("there is no pwsh on the PATH, and CI must not skip this test")
	}
	if err != nil {
		m.T.Skip("there is no pwsh on the PATH; install PowerShell to run this test")
	}
	return run(m, payload, pwsh, "-NoProfile", "-NonInteractive", "-Command", line)
}

func shell(name string) launcher {
	return func(m *testenv.Machine, line, payload string) testenv.Output {
		return run(m, payload, name, "-c", line)
	}
}

var variable = regexp.MustCompile(`\$(HOME|\{USER\})`)

// gemini expands the variables that are set, whatever the quotes, and adds to the line.
func gemini(m *testenv.Machine, line, payload string) testenv.Output {
	return powerShell(m, variable.ReplaceAllString(line, "expanded")+"; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }", payload)
}

// cursor pipes the payload from a file into the line.
func cursor(m *testenv.Machine, line, payload string) testenv.Output {
	file := m.Write("payload.json", payload)
	return powerShell(m, "$OutputEncoding = [System.Text.Encoding]::UTF8; Get-Content -LiteralPath '"+file+"' -Raw | & { $input | "+line+" }", "")
}

var quotedWord = regexp.MustCompile(`"([^"]*)"|'([^']*)'|(\S+)`)

// hermes uses no shell. It splits at spaces outside quotes, and knows no escapes.
func hermes(m *testenv.Machine, line, payload string) testenv.Output {
	var words []string
	for _, match := range quotedWord.FindAllStringSubmatch(line, -1) {
		words = append(words, strings.Join(match[1:], ""))
	}
	return run(m, payload, words[0], words[1:]...)
}

// hosts has each host's event before a tool call, the place of its line in the entry, and its payload.
var hosts = map[string]struct{ event, member, payload string }{
	"claude":  {"PreToolUse", "hooks.0.command", `{"session_id":"s","tool_name":"PowerShell","tool_input":{"command":…}}`},
	"codex":   {"PreToolUse", "hooks.0.command", `{"session_id":"s","tool_name":"Bash","tool_input":{"command":…}}`},
	"gemini":  {"BeforeTool", "hooks.0.command", `{"session_id":"s","tool_name":"run_shell_command","tool_input":{"command":…}}`},
	"copilot": {"preToolUse", "powershell", `{"sessionId":"s","toolName":"powershell","toolArgs":{"command":…}}`},
	"cursor":  {"preToolUse", "command", `{"conversation_id":"s","tool_name":"Shell","tool_input":{"command":…}}`},
	"hermes":  {"pre_tool_call", "command", `{"session_id":"s","tool_name":"terminal","tool_input":{"command":…}}`},
}

func payloadOf(host string) string {
	quoted, _ := json.Marshal(command) // a string
	return strings.Replace(hosts[host].payload, "…", string(quoted), 1)
}

// A wired is a host that has been wired to a hook in an odd folder.
type wired struct {
	*testenv.Machine
	host    *adapters.Adapter
	options wiring.Options
}

func newWired(t *testing.T, host string, scope wiring.Scope, setHome bool) *wired {
	m := testenv.New(t)
	program := filepath.Join(m.UserHome, oddName, "hookledger-hook")
	w := &wired{m, builtin.Adapters().Get(host), wiring.Options{
		Command: []string{program}, Scope: scope, Project: filepath.Join(m.UserHome, "project"), Trust: true, OS: "windows", Home: m.Home,
	}}
	w.must(os.Mkdir(filepath.Dir(program), 0o700))
	w.must(os.Symlink(filepath.Join(testenv.Bin(t), "hookledger-hook"), program))
	path := filepath.Dir(program)
	m.Env = append(m.Env, "PATH="+path+":/usr/bin:/bin")
	w.options.User = adapters.User{Home: m.UserHome, Getenv: func(name string) string { return map[string]string{"PATH": path}[name] }}
	if setHome {
		w.options.Home = filepath.Join(m.UserHome, oddName, "home")
	}
	return w
}

func (w *wired) must(err error) {
	w.T.Helper()
	if err != nil {
		w.T.Fatal(err)
	}
}

func (w *wired) apply(plan func(*adapters.Adapter, wiring.Options) (*wiring.Plan, error)) {
	w.T.Helper()
	p, err := plan(w.host, w.options)
	w.must(err)
	w.must(p.Apply())
}

func (w *wired) verify(want wiring.Code) wiring.Status {
	w.T.Helper()
	status, err := wiring.Verify(w.host, w.options)
	if err != nil || status.Code != want {
		w.T.Fatalf("Verify = %+v, %v; want %s", status, err, want)
	}
	return status
}

// install returns the line that was wired for a tool call.
func (w *wired) install() string {
	w.apply(wiring.PlanInstall)
	file := w.verify(wiring.OK).File
	text, err := os.ReadFile(file)
	if filepath.Ext(file) == ".yaml" && err == nil {
		var value any
		w.must(yaml.Unmarshal(text, &value))
		text, err = json.Marshal(value)
	}
	w.must(err)
	settings, err := normalize.Decode(text)
	w.must(err)
	host := hosts[w.host.Name]
	return settings.Get("hooks." + host.event + ".0." + host.member).String()
}

func TestEveryHostsLineRuns(t *testing.T) {
	const user, project = wiring.UserScope, wiring.ProjectScope
	for name, c := range map[string]struct {
		launch  launcher
		scope   wiring.Scope
		setHome bool
		// unguarded says that the host itself passes over a missing program.
		unguarded bool
	}{
		"claude in PowerShell":            {launch: powerShell, scope: user},
		"claude in PowerShell, with home": {launch: powerShell, scope: user, setHome: true},
		"claude in bash":                  {launch: shell("bash"), scope: user},
		"claude in bash, with home":       {launch: shell("bash"), scope: user, setHome: true},
		"claude project in PowerShell":    {launch: powerShell, scope: project},
		"claude project in sh":            {launch: shell("sh"), scope: project},
		"codex with home":                 {launch: powerShell, scope: user, setHome: true},
		"codex project in PowerShell":     {launch: powerShell, scope: project},
		"codex project in bash":           {launch: shell("bash"), scope: project},
		"gemini with home":                {launch: gemini, scope: user, setHome: true},
		"gemini project":                  {launch: gemini, scope: project},
		"copilot with home":               {launch: powerShell, scope: user, setHome: true},
		"cursor with home":                {launch: cursor, scope: user, setHome: true},
		"cursor project":                  {launch: cursor, scope: project, unguarded: true},
		"hermes":                          {launch: hermes, scope: user, unguarded: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host := strings.Fields(name)[0]
			w := newWired(t, host, c.scope, c.setHome)
			line, payload := w.install(), payloadOf(host)
			denial := testenv.New(t).Hook(payload, host, hosts[host].event)
			if got := c.launch(w.Machine, line, payload); got != (testenv.Output{Stdout: denial}) || !strings.Contains(denial, "日本") {
				t.Errorf("%s\ngave %+v\nwant %s", line, got, denial)
			}
			reader := *w.Machine
			reader.Env = append(slices.Clone(w.Env), "HOOKLEDGER_HOME="+w.options.Home)
			if events := reader.Events(); len(events) != 1 || events[0].Data.Tool.Command != command {
				t.Errorf("%s\nrecorded %+v", line, events)
			}
			if c.unguarded {
				return
			}
			w.must(os.Remove(w.options.Command[0]))
			if got := c.launch(w.Machine, line, payload); got != (testenv.Output{}) {
				t.Errorf("%s\nwithout its program gave %+v", line, got)
			}
		})
	}
}

func TestCursorPassesOverClaudesLine(t *testing.T) {
	w := newWired(t, "claude", wiring.UserScope, false)
	if got := cursor(w.Machine, w.install(), payloadOf("cursor")); got != (testenv.Output{}) || len(w.Events()) > 0 {
		t.Errorf("got %+v, and the events %+v", got, w.Events())
	}
}

func TestEarlierLinesAreUpgraded(t *testing.T) {
	const guarded = `[ -x 'C:/Program Files/hookledger-hook.exe' ] || exit 0; exec 'C:/Program Files/hookledger-hook.exe' claude PreToolUse`
	for _, c := range []struct {
		host  string
		scope wiring.Scope
		line  string
	}{
		{"claude", wiring.UserScope, guarded},
		{"claude", wiring.ProjectScope, `command -v hookledger-hook >/dev/null || exit 0; exec hookledger-hook claude PreToolUse`},
		{"codex", wiring.ProjectScope, `if (Get-Command 'hookledger-hook' -ErrorAction Ignore) { & 'hookledger-hook' 'codex' 'PreToolUse' }; exit 0`},
		{"gemini", wiring.UserScope, `if (Get-Command 'C:/$a/hookledger-hook.exe' -ErrorAction Ignore) { & 'C:/$a/hookledger-hook.exe' 'gemini' 'BeforeTool' }; exit 0`},
		{"cursor", wiring.UserScope, `'C:/it'\''s/hookledger-hook.exe' cursor preToolUse`},
	} {
		w := newWired(t, c.host, c.scope, false)
		file := w.verify(wiring.NotInstalled).File
		entry := map[string]any{"command": c.line}
		if c.host != "cursor" {
			entry = map[string]any{"hooks": []any{entry}}
		}
		text, err := json.Marshal(map[string]any{"hooks": map[string]any{hosts[c.host].event: []any{entry}}})
		w.must(err)
		w.must(os.MkdirAll(filepath.Dir(file), 0o700))
		w.must(os.WriteFile(file, text, 0o600))
		if w.install() == c.line {
			t.Errorf("%s stays", c.line)
		}
		w.apply(wiring.PlanUninstall)
		if left, _ := os.ReadFile(file); strings.Contains(string(left), "hookledger") {
			t.Errorf("uninstall left %s", left)
		}
	}
}
