package skills_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/memorytest"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/model"
	"github.com/hookledger/hookledger/projector/projectortest"
	"github.com/hookledger/hookledger/projector/skills"
	"github.com/hookledger/hookledger/taxonomy"
)

const release = "make generate; make test; make release V=1.2"

type home struct {
	*memorytest.Home
	learner skills.Learner
}

func newHome(t *testing.T) *home {
	h, dir := &home{Home: memorytest.New(t)}, t.TempDir()
	h.learner = skills.Learner{
		Read: func(ctx context.Context, read func(*sql.Tx) error) error {
			r := projector.Runner{Dir: filepath.Join(dir, "state"), Source: h.Source(), Projectors: []projector.Projector{newProjector()}}
			h.Must(r.CatchUp(ctx))
			return r.View(ctx, skills.Name, read)
		},
		Commit: func(_ context.Context, prepare func() ([]adapters.Occurrence, error)) error {
			events, err := prepare()
			h.Record(events...)
			return err
		},
		Rules:     func(string, string) (skills.Rules, bool) { return skills.Rules{}, true },
		Gate:      skills.Gate{Turns: 3, ToolCalls: 6, TurnsBetween: 2, Sessions: 2},
		TriesFile: filepath.Join(dir, "tries"),
	}
	return h
}

func newProjector() projector.Projector {
	return skills.New(skills.Options{Origin: memorytest.Origin, Trusted: []string{"trusted"}})
}

// turn records a turn. Its commands are parted by "; ", and one that starts with ! fails.
func (h *home) turn(session, commands string) {
	draftRecord := func(kind taxonomy.Kind, data envelope.Data) {
		h.Record(adapters.Occurrence{Agent: "claude", Kind: kind, SessionID: session, Project: "shop", Cwd: "/shop", Data: data, Time: h.Now})
	}
	draftRecord(taxonomy.PromptSubmit, envelope.Data{Prompt: "Cut a release: <now>"})
	for command := range strings.SplitSeq(commands, "; ") {
		tool := envelope.Tool{Class: taxonomy.ClassShell, Command: strings.TrimPrefix(command, "!"), Outcome: envelope.OK}
		if tool.Command != command {
			tool.Outcome = envelope.Failed
		}
		draftRecord(taxonomy.ToolAfter, envelope.Data{Tool: tool})
	}
	draftRecord(taxonomy.TurnEnd, envelope.Data{})
}

func (h *home) sessions(commands ...string) {
	for _, c := range commands {
		h.turn("s"+strconv.Itoa(len(h.Events)), c)
	}
}

func (h *home) learn() []skills.Skill {
	h.Helper()
	h.Must(h.learner.Run(h.Context(), h.Now))
	return h.list()
}

func (h *home) list() (all []skills.Skill) {
	h.Must(h.learner.Read(h.Context(), func(tx *sql.Tx) (err error) {
		all, err = skills.List(h.Context(), tx)
		return err
	}))
	return all
}

func TestWhatTheRuleDrafts(t *testing.T) {
	thrice := func(commands string) []string { return []string{commands, commands, commands} }
	for name, c := range map[string]struct {
		sessions []string
		want     string // the commands, or "" for no skill
	}{
		"a recurring sequence": {[]string{release, "ls", release}, release},
		"with other values, looks and a mended failure": {
			[]string{release, "ls", "make generate; cat log; !make test; git status; make test 2>&1 | tail -5; cd /shop && make release V=2.0"},
			"make generate; make test 2>&1 | tail -5; make release V=2.0",
		},
		"a pair in three sessions": {thrice("npm ci; npm run build"), "npm ci; npm run build"},
		"a pair in two":            {[]string{"npm ci; npm test", "ls; ls", "npm ci; npm test"}, ""},
		"one session":              {[]string{release + "; " + release, "ls", "ls"}, ""},
		"a failure":                {thrice("make generate; !make test; make release"), ""},
		"only looking":             {thrice("ls; git status; cat a | grep b"), ""},
		"only git":                 {thrice("git fetch; git rebase main; git push"), ""},
		"a denied command":         {thrice("git reset --hard; make generate; make test"), "make generate; make test"},
		"a secret":                 {thrice("make login TOKEN=ghp_" + strings.Repeat("aB3dE6", 6) + "; make a; make b"), "make a; make b"},
		"too few turns":            {[]string{release, release}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			h.sessions(c.sessions...)
			got, block := h.learn(), "```sh\n"+strings.ReplaceAll(c.want, "; ", "\n")+"\n```"
			if c.want == "" && len(got) > 0 || c.want != "" && (len(got) != 1 || !strings.Contains(got[0].Text, block)) {
				t.Errorf("got %+v, want %q", got, c.want)
			}
		})
	}
}

func TestTheGate(t *testing.T) {
	h := newHome(t)
	h.learner.Gate.ToolCalls = 8
	for i, step := range []struct {
		commands string
		want     int
	}{{release, 0}, {release, 0}, {"ls", 0}, {"a x; b x; c x", 1}, {"a x; b x; c x", 1}, {"ls", 2}} {
		h.sessions(step.commands)
		if len(h.learn()) != step.want {
			t.Fatalf("after turn %d there are %d skills, want %d", i+1, len(h.list()), step.want)
		}
	}
}

func TestWhoseSessionsCount(t *testing.T) {
	for name, change := range map[string]func(*envelope.HookEventEnvelope){
		"another origin's": func(e *envelope.HookEventEnvelope) { e.Origin = "trusted" },
		"a stranger's": func(e *envelope.HookEventEnvelope) {
			e.Routing.Sender = map[bool]string{true: "eve"}[e.Data.Prompt != ""]
		},
		"while it was off": func(e *envelope.HookEventEnvelope) { e.Data.Memory.Exempt = e.Data.Prompt != "" },
		"other projects'":  func(e *envelope.HookEventEnvelope) { e.Project = e.SessionID },
	} {
		h := newHome(t)
		h.sessions(release, release, release)
		for i := range h.Events {
			change(&h.Events[i])
		}
		if got := h.learn(); len(got) > 0 {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestApprovalAndRemoval(t *testing.T) {
	h := newHome(t)
	h.sessions(release, release, release)
	s := h.learn()[0]
	h.Record(s.Approve(h.Now)).Origin = "unknown"
	if h.list()[0].Status != skills.Pending {
		t.Error("an untrusted origin approved a skill")
	}
	h.Record(s.Approve(h.Now)).Origin = "trusted"
	if h.list()[0].Status != skills.Approved {
		t.Error("a trusted origin's approval does not count")
	}
	h.Record(s.Remove(h.Now))
	h.sessions(release+"; make announce", release+"; make announce")
	if got := h.learn(); len(got) > 0 {
		t.Errorf("a removed skill came back: %+v", got)
	}
}

func TestWithAModel(t *testing.T) {
	const good = "```json\n" + `{"name":"../Ship It","description":"Ships: a \"release\"\n---","body":"Run ` + "`make release`" + `."}` + "\n```"
	for name, c := range map[string]struct {
		reply string
		err   error
		by    string
	}{
		"a draft":          {good, nil, "model"},
		"after thinking":   {"<think>I could reply {}, but it is a procedure.</think>" + good, nil, "model"},
		"garbage":          {`{"name": "cut`, nil, "rules"},
		"a refusal":        {"{}", nil, "rules"},
		"a megabyte":       {`{"body":"` + strings.Repeat("x", 1<<20) + `"}`, nil, "rules"},
		"a denied command": {strings.Replace(good, "make release", "git reset --hard", 1), nil, "rules"},
		"a rest":           {"", model.ErrResting, "rules"},
		"an outage":        {"", errors.New("down"), "rules"},
		"a panic":          {"", nil, "rules"},
	} {
		h, calls := newHome(t), 0
		h.learner.Drafter = skills.ByModel(model.Func(func(context.Context, model.Request) (model.Reply, error) {
			calls++
			if name == "a panic" {
				panic(name)
			}
			return model.Reply{Text: c.reply}, c.err
		}))
		h.sessions(release, release, release)
		err := h.learner.Run(t.Context(), h.Now)
		got := h.list()
		if len(got) != 1 || got[0].By != c.by || calls != 1 || (err != nil) != (name == "an outage" || name == "a panic") {
			t.Fatalf("%s: %d calls gave %+v, %v", name, calls, got, err)
		}
		if c.by == "model" && got[0].Name != "shop-ship-it-"+got[0].ID[:6] || !strings.HasPrefix(got[0].Description, "Only for the project shop. ") {
			t.Errorf("%s: got %+v", name, got[0])
		}
	}
}

func TestAModelIsAskedOnceAboutWhatWorkedOnce(t *testing.T) {
	h, calls := newHome(t), 0
	h.learner.Drafter = skills.ByModel(model.Func(func(context.Context, model.Request) (model.Reply, error) {
		calls++
		return model.Reply{Text: "{}"}, nil
	}))
	for _, commands := range []string{release, "pwd"} {
		h.sessions(commands, "ls; ls", "ls")
		if len(h.learn()) > 0 || calls != 1 {
			t.Fatalf("%d calls gave %+v", calls, h.list())
		}
	}
	h.sessions(release, "ls")
	if len(h.learn()) != 1 || calls != 1 {
		t.Errorf("once it recurred, %d calls gave %+v", calls, h.list())
	}
}

func TestValidate(t *testing.T) {
	const good = "---\nname: ship\ndescription: Ships it.\n---\n\nRun `git add go.mod` and make.\n"
	for _, c := range [][3]string{
		{"", "", ""},
		{"---\nname", "name", "front matter"},
		{"name: ship", "name: ship\nallowed-tools: Bash", "front matter"},
		{"name: ship", "name: ../ship", "its name"},
		{"Ships it.", strings.Repeat("x", 1025), "its description"},
		{"and make", strings.Repeat("x ", 5000), "longer than"},
		{"and make", "and\U000e0041 make", "would not see"},
		{"and make", "with ghp_" + strings.Repeat("aB3dE6", 6), "a secret"},
		{"Run `", "Run !`", "without asking"},
		{"go.mod", ".", "veto"},
		{"and make", "and then git reset --hard", "veto"},
		{"and make.", "\n```sh\nmake && git reset \\\n  --hard\n```", "veto"},
	} {
		err := skills.Rules{}.Validate(strings.Replace(good, c[0], c[1], 1))
		if (err == nil) != (c[2] == "") || !strings.Contains(fmt.Sprint(err), c[2]) {
			t.Errorf("with %.40q: got %v, want %q", c[1], err, c[2])
		}
	}
}

func TestContract(t *testing.T) {
	testenv.Slow(t)
	h := newHome(t)
	h.sessions(release, release, "a x; b x; c x", "a x; b x; c x", "d x; e x; f x", "d x; e x; f x")
	drafts := h.learn()
	h.Record(drafts[0].Approve(h.Now), drafts[1].Approve(h.Now), drafts[1].Remove(h.Now))
	projectortest.Run(t, newProjector(), h.Events, func(ctx context.Context, tx *sql.Tx) (string, error) {
		var steps sql.NullString
		err := tx.QueryRowContext(ctx, `SELECT (SELECT group_concat(project || n) FROM turns WHERE n > 0) ||
			group_concat(key || kind || text, char(10) ORDER BY key) FROM steps`).Scan(&steps)
		all, failed := skills.List(ctx, tx)
		return fmt.Sprint(steps.String, all), errors.Join(err, failed)
	})
}
