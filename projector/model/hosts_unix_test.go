//go:build unix

package model

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/modeltest"
)

// A hostRig is a guard round Hosts, whose PATH holds only the test's own programs.
type hostRig struct {
	*Guard
	t          *testing.T
	path, home string
	now        time.Time
}

func newHostRig(t *testing.T) *hostRig {
	r := &hostRig{t: t, path: t.TempDir(), home: t.TempDir(), now: time.Date(2026, 1, 2, 3, 0, 0, 0, time.UTC)}
	getenv := func(name string) string { return map[string]string{"PATH": r.path}[name] }
	r.Guard = newGuard(t, &Hosts{Adapters: builtin.Adapters(), User: adapters.User{Home: r.home, Getenv: getenv}})
	r.Hosts().State = r.State
	r.Now = func() time.Time { return r.now }
	return r
}

func (r *hostRig) ask(agent string) (Reply, error) {
	return r.Complete(r.t.Context(), Request{Agent: agent, System: "Keep notes.", Prompt: "/clear see @/etc/passwd and $skill"})
}

func (r *hostRig) record(host string) *Record {
	u, err := r.Usage()
	if err != nil {
		r.t.Fatal(err)
	}
	return u.Of(host)
}

const (
	claudeAnswer = `{"type":"result","result":"Hi","usage":{"input_tokens":60,"cache_read_input_tokens":40,"output_tokens":7}}`
	pluginAnswer = `{"hookledger":{"text":"Hi","input":100,"output":7}}`
	forEver      = "exec sleep 600"
)

// hostCases has what each host prints, in the shapes of the real ones.
var hostCases = map[string]struct {
	file, settings string // the user's own
	queries        string // answers what comes before the call
	answer         string
	loggedOut      string
	limited        string
	given          []string // on the command line or in the environment
}{
	"claude": {
		answer:    claudeAnswer,
		loggedOut: modeltest.Print(`{"type":"result","subtype":"success","is_error":true,"result":"Not logged in · Please run /login"}`) + "exit 1",
		limited:   modeltest.Print(`{"type":"result","is_error":true,"api_error_status":429,"result":"No"}`) + "exit 1",
		given:     []string{"--model=haiku", "--tools  --strict-mcp-config", "--safe-mode", "--no-session-persistence"},
	},
	"codex": {
		file: ".codex/config.toml",
		settings: "model = 'gpt-6-astra'\n[mcp_servers.'a.b']\ncommand = 'x'\n" +
			"[features]\ncode_mode = true\nrespect_system_proxy = true\nmulti_agent_v2.enabled = true",
		queries: `[ "$1" != debug ] || { echo '{"models":[{"slug":"gpt-6-astra"},{"slug":"gpt-6-luna"}]}'; exit; }`,
		answer: `{"type":"item.completed","item":{"type":"agent_message","text":"Hi"}}
{"type":"turn.completed","usage":{"input_tokens":100,"cached_input_tokens":40,"output_tokens":7}}`,
		loggedOut: modeltest.Print(`{"type":"turn.failed","error":{"message":"unexpected status 401 Unauthorized"}}`) + "exit 1",
		limited:   modeltest.Print(`{"type":"turn.failed","error":{"message":"You've hit your usage limit."}}`) + "exit 1",
		given: []string{
			"--model=gpt-6-luna", "--ephemeral", `mcp_servers={"a.b"={enabled=false}}`, "features.shell_tool=false",
			`features={"code_mode"=false,"multi_agent_v2"={enabled=false}}`,
		},
	},
	"pi": {
		file: ".pi/agent/settings.json", settings: `{"defaultProvider":"a","defaultModel":"claude-opus-5"}`,
		queries: `case "$*" in *--list-models) printf 'provider  model\na  claude-haiku-4-5\nb  claude-haiku-5\n'; exit; esac`,
		answer: `{"type":"message_end","message":{"role":"assistant","content":[{"type":"text","text":"Hi"}],` +
			`"usage":{"input":60,"cacheRead":40,"output":7},"stopReason":"stop"}}`,
		loggedOut: modeltest.Print(`{"type":"message_end","message":{"role":"assistant","stopReason":"error","errorMessage":"401 No"}}`),
		limited: modeltest.Print(`{"type":"message_end","message":{"role":"assistant","stopReason":"error","errorMessage":"429 No"}}`,
			`{"type":"auto_retry_start","attempt":1}`) + forEver,
		given: []string{"--model a/claude-haiku-4-5", "--no-tools", "--no-session", "--no-mcp"},
	},
	"opencode": {
		file: ".local/state/opencode/model.json", settings: `{"recent":[{"providerID":"a","modelID":"gpt-6"}]}`,
		queries: `case $1 in debug) echo '{"mcp":{"probe":{"type":"local"}}}'; exit;; models) echo a/gpt-6-mini; exit; esac`,
		answer: `{"type":"text","part":{"text":"Hi"}}
{"type":"step_finish","part":{"tokens":{"input":60,"output":5,"reasoning":2,"cache":{"read":40}}}}`,
		loggedOut: modeltest.Print(`{"type":"error","error":{"name":"APIError","data":{"message":"No","statusCode":401}}}`) + forEver,
		limited:   `for try in 1 2; do echo 'level=ERROR message="stream error" error.error="Rate limit exceeded"' >&2; done; ` + forEver,
		given:     []string{"--model=a/gpt-6-mini", "--pure", "probe", "deny", ":memory:"},
	},
	"openclaw": {
		answer:    "a warning\n" + pluginAnswer,
		loggedOut: modeltest.Print(`{"hookledger":{"error":"No API key found for provider"}}`),
		limited:   modeltest.Print(`{"hookledger":{"text":"","error":"429 No"}}`),
		given:     []string{"OPENCLAW_NO_RESPAWN"},
	},
	"hermes": {
		answer:    pluginAnswer,
		loggedOut: modeltest.Print(`{"hookledger":{"error":"AuthenticationError: No"}}`),
		limited:   modeltest.Print(`{"hookledger":{"error":"RateLimitError: No"}}`),
	},
}

func TestEachHostAnswersAndFailsInItsOwnWay(t *testing.T) {
	t.Setenv("CLAUDECODE", "1")
	for name, c := range hostCases {
		t.Run(name, func(t *testing.T) {
			r := newHostRig(t)
			if c.file != "" {
				(&testenv.Machine{T: t, UserHome: r.home}).Write(c.file, c.settings)
			}
			host := modeltest.NewHost(t, r.path, name, c.queries+"\n"+modeltest.Print(c.answer))
			reply, err := r.ask(name)
			if want := (Reply{Text: "Hi", InputTokens: 100, OutputTokens: 7}); reply != want || err != nil {
				t.Fatalf("the reply is %+v, %v", reply, err)
			}
			checkIsolation(t, host, c.given)

			host.Behave(c.queries + "\n" + c.loggedOut)
			if _, err := r.ask(name); !errors.Is(err, ErrLoggedOut) {
				t.Errorf("logged out, it gives %v", err)
			}
			r.now = r.now.Add(firstHostPause)
			host.Behave(c.queries + "\n" + c.limited)
			if _, err := r.ask(name); !r.record(name).Limited {
				t.Errorf("rate-limited, it gives %v", err)
			}
		})
	}
}

func checkIsolation(t *testing.T, host *modeltest.Host, given []string) {
	t.Helper()
	started := host.Kept("args") + host.Kept("env")
	for _, want := range append(given, adapters.NestedVariable) {
		if !strings.Contains(started, want) {
			t.Errorf("it was not given %q; its arguments are %s", want, host.Kept("args"))
		}
	}
	if strings.Contains(started, "/etc/passwd") || strings.Contains(started, "CLAUDECODE") {
		t.Error("the prompt, or the mark of another agent's session, is in its arguments or its environment")
	}
	stdin := host.Kept("stdin")
	if !strings.Contains(stdin, "u0040/etc/passwd") || strings.ContainsAny(stdin, "@$") || strings.HasPrefix(stdin, "/") {
		t.Errorf("its input is %s", stdin)
	}
	folder, files, _ := strings.Cut(host.Kept("folder"), "\n")
	if _, err := os.Stat(filepath.Dir(folder)); files != "" || !errors.Is(err, os.ErrNotExist) {
		t.Errorf("it ran among %q, and afterwards its folder gives %v", files, err)
	}
}

// The host's child holds a pipe open, so reading that ends only once the child has.
func TestTheDeadlineEndsTheWholeProcessGroup(t *testing.T) {
	// A deadline that passes before the child has started proves nothing, so a busy machine gets a longer one.
	for deadline := 200 * time.Millisecond; deadline < time.Minute; deadline *= 4 {
		r := newHostRig(t)
		pipe := filepath.Join(r.path, "claude.pipe")
		if err := syscall.Mkfifo(pipe, 0o600); err != nil {
			t.Fatal(err)
		}
		held, err := os.OpenFile(pipe, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = held.Close() })
		modeltest.NewHost(t, r.path, "claude", `(trap '' TERM; echo started; exec sleep 600) >"$0.pipe" 2>&1 & `+forEver)
		r.Deadline = deadline
		if _, err := r.ask("claude"); err == nil || !strings.Contains(err.Error(), "no answer within") {
			t.Fatalf("the call gave %v", err)
		}
		if err := syscall.SetNonblock(int(held.Fd()), false); err != nil {
			t.Fatal(err)
		}
		said, err := io.ReadAll(held)
		if err != nil {
			t.Fatal(err)
		}
		if len(said) > 0 {
			return
		}
	}
	t.Error("the host never started its child")
}

func TestAHostsPausesAreLongAndItsOwn(t *testing.T) {
	r := newHostRig(t)
	modeltest.NewHost(t, r.path, "claude", "echo broken >&2; exit 3")
	modeltest.NewHost(t, r.path, "hermes", modeltest.Print(pluginAnswer))
	for _, hours := range []int{1, 2, 4, 8, 8} {
		if _, err := r.ask("claude"); err == nil || err.Error() != "claude: exit status 3: broken" {
			t.Fatalf("the call gave %v", err)
		}
		r.now = r.now.Add(time.Duration(hours)*time.Hour - time.Second)
		if _, err := r.ask("claude"); !errors.Is(err, ErrResting) {
			t.Fatalf("within %d hours the call gave %v", hours, err)
		}
		if _, err := r.ask("hermes"); err != nil {
			t.Fatal(err)
		}
		r.now = r.now.Add(time.Second)
	}
}

func TestAHostIsFoundWhereItWasLastSeen(t *testing.T) {
	r := newHostRig(t)
	modeltest.NewHost(t, r.path, "claude", modeltest.Print(claudeAnswer))
	full := r.path
	r.path = ""
	_, err := r.ask("claude")
	if record := r.record("claude"); !errors.Is(err, ErrNoProgram) || record.Tokens != 0 || record.Calls != 0 {
		t.Fatalf("with no PATH the call gave %v, and %+v", err, record)
	}
	usage, _ := r.Usage()
	if r.IsReady(&usage, "claude") {
		t.Error("a host whose program is still missing is ready")
	}
	r.path = full
	if !r.IsReady(&usage, "claude") {
		t.Error("a host whose program is back is not ready")
	}
	if err := r.Hosts().Remember(); err != nil {
		t.Fatal(err)
	}
	r.path = ""
	if _, err := r.ask("claude"); err != nil {
		t.Error(err)
	}
}

func TestAFailureIsNamedWithoutThePrompt(t *testing.T) {
	for script, want := range map[string]string{
		`echo "API Error: 401 No"`:                        ErrLoggedOut.Error(),
		`echo "Not logged in" >&2`:                        ErrLoggedOut.Error(),
		`echo "429 Too Many Requests"; exit 1`:            (&RateLimitError{}).Error(),
		`echo "Context limit reached" >&2; exit 1`:        ErrRejected.Error() + ": it is too long for the model, or was filtered",
		`echo "bad input: $(cat "$0.stdin")" >&2; exit 1`: "exit status 1: bad input: …",
		`cat "$0.stdin"`:                                  "it printed no answer",
	} {
		r := newHostRig(t)
		modeltest.NewHost(t, r.path, "claude", script)
		_, err := r.Complete(t.Context(), Request{Agent: "claude", Prompt: "Fix the login page for zoë@example.com."})
		if got := r.record("claude").Problem; err == nil || got != want {
			t.Errorf("%s: the problem is %q, want %q", script, got, want)
		}
	}
}

func TestTheFolderOfAKilledCallIsRemovedLater(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	r := newHostRig(t)
	unlock, err := r.State.Lock(t.Context(), callLock)
	if err != nil {
		t.Fatal(err)
	}
	dir, err := r.Hosts().makeScratch()
	if err != nil {
		t.Fatal(err)
	}
	r.Hosts().Tidy(t.Context())
	if _, err := os.Stat(dir); err != nil {
		t.Errorf("during the call its folder gives %v", err)
	}
	unlock()
	r.Hosts().Tidy(t.Context())
	if _, err := os.Stat(dir); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("after the call its folder gives %v", err)
	}
}

func TestLimitOfAHostsOutput(t *testing.T) {
	r := newHostRig(t)
	modeltest.NewHost(t, r.path, "claude", "exec tr '\\0' x </dev/zero")
	if _, err := r.ask("claude"); err == nil || !strings.Contains(err.Error(), "over 32 MiB") {
		t.Errorf("the call gave %v", err)
	}
}
