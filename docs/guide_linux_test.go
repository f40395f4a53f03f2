package docs

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

// TestTheGuideCanBeFollowed reads the guide from its first line, as one person would. It types
// each command, saves each config, and requires the output that the page shows.
func TestTheGuideCanBeFollowed(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	r := newReader(t)
	for _, page := range guidePages(t) {
		for _, s := range steps(t, page) {
			r.follow(page, s)
		}
		r.turnPage()
	}
}

// guidePages returns the pages of the guide, in the order of the README's table.
func guidePages(t *testing.T) (pages []string) {
	row := regexp.MustCompile(`(?m)^\| \[[^]]*\]\(docs/([^/)]*)\)`)
	for _, m := range row.FindAllStringSubmatch(read(t, "../README.md"), -1) {
		pages = append(pages, m[1])
	}
	all, _ := filepath.Glob("*.md") // the pattern is valid
	if len(pages) != len(all) {
		t.Fatalf("the README's table has %v, and the guide has %v", pages, all)
	}
	return pages
}

// A step is a config to save, or a command with the lines of its output that the page shows.
type step struct {
	config   string
	command  string
	onServer bool
	shows    []string
}

func steps(t *testing.T, page string) (steps []step) {
	for _, m := range fenced.FindAllStringSubmatch(read(t, page), -1) {
		switch language, text := m[1], m[2]; language {
		case "toml":
			steps = append(steps, step{config: text})
		case "sh":
			for _, command := range statements(t, page, text) {
				steps = append(steps, step{command: command})
			}
		case "console":
			steps = append(steps, consoleSteps(t, page, text)...)
		}
	}
	return steps
}

var prompt = regexp.MustCompile(`^(server)?\$ (.*)`)

func consoleSteps(t *testing.T, page, block string) (steps []step) {
	for line := range strings.Lines(block) {
		m := prompt.FindStringSubmatch(line)
		switch {
		case m != nil:
			steps = append(steps, step{command: m[2], onServer: m[1] != ""})
		case len(steps) == 0:
			t.Fatalf("%s: a console block starts with %q, which is no command", page, line)
		default:
			last := &steps[len(steps)-1]
			last.shows = append(last.shows, line)
		}
	}
	return steps
}

// A reader has a laptop with two agents' history on it, and a server for the team.
type reader struct {
	laptop, server *user
	demoDir        string            // the folder that the demo has kept
	ids            map[string]string // those that the guide shows, and the real ones
	stopServer     func()
}

func newReader(t *testing.T) *reader {
	r := &reader{ids: map[string]string{}, stopServer: func() {}}
	t.Cleanup(func() { r.stopServer() })
	tools := linkTools(t)
	newUser := func() *user {
		u := &user{Machine: testenv.New(t), t: t}
		u.certify()
		u.Dir = filepath.Join(u.UserHome, "shop")
		u.Env = append(u.Env, "PATH="+testenv.Bin(t)+":"+tools, "TMPDIR="+u.UserHome)
		return u
	}
	r.laptop, r.server = newUser(), newUser()
	r.laptop.installAgents("claude", "codex")
	r.laptop.Write(".claude/projects/shop/a.jsonl", read(t, testenv.CapturePath("claude", "transcript.jsonl")))
	r.laptop.Write(".codex/sessions/rollout-a.jsonl", read(t, testenv.CapturePath("codex", "transcript.jsonl")))
	return r
}

// agentsDid holds what the guide says that an agent has done before a command, as a hook's arguments and fields.
var agentsDid = map[string]struct{ agent, event, fields string }{
	"hookledger doctor": {"claude", "UserPromptSubmit", `"prompt":"Hello"`},
	"hookledger veto allow-once": {
		"codex", "PreToolUse", `"tool_name":"Bash","tool_input":{"command":"git reset --hard"}`,
	},
	"hookledger events --kind prompt.submit --limit 1": {
		"codex", "UserPromptSubmit", `"prompt":"The staging password is hunter2-x9Qz"`,
	},
}

func (r *reader) follow(page string, s step) {
	u := r.laptop
	if s.onServer {
		u = r.server
	}
	if did, found := agentsDid[s.command]; found {
		u.Hook(fmt.Sprintf(`{"session_id":"7c1d90be","cwd":%q,%s}`, u.Dir, did.fields), did.agent, did.event)
	}
	switch {
	case s.config != "":
		r.saveConfig(s.config)
	case notRunEntry(s.command) != "":
	case s.command == "hookledger demo --ui --keep":
		r.keepDemo(s.command)
	case strings.HasPrefix(s.command, "hookledger serve "):
		r.serve(s.command)
	default:
		r.check(page, s, u.run(r.withRealIDs(s.command)))
	}
}

// turnPage drops the page's config and server. After the first page, it enters the demo.
func (r *reader) turnPage() {
	r.stopServer()
	r.stopServer = func() {}
	u := r.laptop
	u.must(os.RemoveAll(filepath.Join(u.Home, "config.toml")))
	u.Dir, u.Home = filepath.Join(r.demoDir, "shop"), filepath.Join(r.demoDir, ".hookledger")
	u.Env = append(u.Env, "HOOKLEDGER_HOME="+u.Home, "XDG_CACHE_HOME="+filepath.Join(r.demoDir, ".cache"))
}

func (r *reader) saveConfig(config string) {
	u := r.laptop
	config = strings.NewReplacer(u.swaps...).Replace(config)
	if place := foreign(config, u.UserHome, u.servers); place != "" {
		u.t.Fatalf("%s\nwas not saved, since %s is not the test's own", config, place)
	}
	u.must(os.WriteFile(filepath.Join(u.Home, "config.toml"), []byte(config), 0o600))
}

func (r *reader) keepDemo(command string) {
	r.laptop.run(command)
	kept, _ := filepath.Glob(filepath.Join(r.laptop.UserHome, "hookledger-demo-*"))
	if len(kept) != 1 {
		r.laptop.t.Fatalf("the demo kept the folders %v", kept)
	}
	r.demoDir = kept[0]
}

// serve starts the server on a free port, and gives the laptop its address and token.
func (r *reader) serve(command string) {
	said, stop := r.server.start(strings.Replace(command, ":7480", anyPort, 1), gatewayListens)
	r.stopServer = stop
	u := r.laptop
	u.servers = append(u.servers, said[1])
	u.swap("ledger.example.com:7480", said[1])
	u.must(os.Rename(filepath.Join(r.server.Dir, "team.token"), filepath.Join(u.Home, "team.token")))
}

const idPattern = `\b[0-9a-f]{8,}\b`

func (r *reader) withRealIDs(text string) string {
	return regexp.MustCompile(idPattern).ReplaceAllStringFunc(text, func(shown string) string {
		if actual, known := r.ids[shown]; known {
			return actual
		}
		return shown
	})
}

// totalsVary matches the commands whose numbers depend on the weekday on which the demo's month ends.
var totalsVary = regexp.MustCompile(`^hookledger (stats|digest|sync|replay)\b`)

// check requires each line that the page shows, and learns the real ids from those lines.
func (r *reader) check(page string, s step, output string) {
	homes := regexp.MustCompile(regexp.QuoteMeta(r.laptop.UserHome) + `(/hookledger-demo-\d+)?`)
	output = homes.ReplaceAllString(output, "/home/dev")
	for _, line := range s.shows {
		line = strings.NewReplacer(r.laptop.swaps...).Replace(line)
		pattern, newIDs := r.linePattern(strings.TrimSpace(line), totalsVary.MatchString(s.command))
		m := pattern.FindStringSubmatch(output)
		if m == nil {
			r.laptop.t.Errorf("%s: %s\nThe page shows:\n%sbut the output is:\n%s", page, s.command, line, output)
			return
		}
		for i, shown := range newIDs {
			r.ids[shown] = m[i+1]
		}
	}
}

// piece cuts a line into what may differ from run to run, and single characters.
var piece = regexp.MustCompile(`(?P<gap>…)|(?P<space> +)|(?P<time>\d{4}-\d\d-\d\d|\d\d:\d\d(?::\d\d)?)` +
	`|(?P<id>` + idPattern + `)|(?P<total>\d[\d.]*[kM]?|[█-▏]+)|.`)

// linePattern matches a shown line with any times and column widths. It captures the ids that are not known yet.
func (r *reader) linePattern(line string, anyTotals bool) (pattern *regexp.Regexp, newIDs []string) {
	var b strings.Builder
	for _, m := range piece.FindAllStringSubmatch(line, -1) {
		is := func(group string) bool { return m[piece.SubexpIndex(group)] != "" }
		switch text := m[0]; {
		case is("gap"):
			b.WriteString(`.*`)
		case is("space"):
			b.WriteString(` +`)
		case is("time"):
			b.WriteString(`[\d:-]+`)
		case is("id") && r.ids[text] == "":
			b.WriteString(`(` + idPattern + `)`)
			newIDs = append(newIDs, text)
		case is("id"):
			b.WriteString(r.ids[text])
		case is("total") && anyTotals:
			b.WriteString(`[\d.kM█-▏]+`)
		default:
			b.WriteString(regexp.QuoteMeta(text))
		}
	}
	return regexp.MustCompile(`(?m)^ *` + b.String() + ` *$`), newIDs
}
