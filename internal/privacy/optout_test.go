package privacy_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

const off = "[capture]\nmode = \"off\"\n"

func newRepository(m *testenv.Machine, dir string) {
	m.Git(dir, "init", "-q")
	m.Git(dir, "commit", "-q", "--allow-empty", "-m", "first")
}

func rename(m *testenv.Machine, from, to string) {
	if err := os.Rename(filepath.Join(m.UserHome, from), filepath.Join(m.UserHome, to)); err != nil {
		m.T.Fatal(err)
	}
}

func TestAnOptOutCoversEverythingBelowIt(t *testing.T) {
	testenv.Slow(t)
	m := testenv.New(t)
	for _, dir := range []string{"closed", "closed/vendor/lib", "mono", "notes/repo"} {
		newRepository(m, dir)
	}
	m.Git("closed", "worktree", "add", "-q", ".claude/worktrees/inside")
	m.Git("closed", "worktree", "add", "-q", "../outside")
	m.Git("mono", "worktree", "add", "-q", "../mono-tree")
	m.Git("notes/repo", "worktree", "add", "-q", "../../notes-tree")
	newRepository(m, "outside/nested")
	for _, dir := range []string{"closed", "notes", "mono/hr"} {
		m.Write(dir+"/.hookledger.toml", off)
	}
	m.Write("closed/vendor/lib/.hookledger.toml", "[[veto.rules]]\nname = 'r'\nprogram = 'rm'\nmessage = 'No.'\n")
	m.Write("notes/deep/er/file", "")
	if err := os.Symlink(filepath.Join(m.UserHome, "notes", "deep"), filepath.Join(m.UserHome, "link")); err != nil {
		t.Fatal(err)
	}

	for dir, file := range map[string]string{
		"closed/src": "closed", "closed/vendor/lib": "closed", "closed/.claude/worktrees/inside": "closed",
		"outside/src": "closed", "outside/nested": "closed",
		"notes/deep/er": "notes", "notes-tree": "notes", "link": "notes",
		"mono/hr/pay": "mono/hr", "mono-tree/hr": "mono/hr",
	} {
		s := newSession(m, strings.NewReplacer("/", "-", ".", "").Replace(dir), dir)
		s.turn(private+" in "+dir, private)
		m.Dir = s.cwd
		report := m.Try("doctor").Stdout
		if want := filepath.Join(m.UserHome, file, ".hookledger.toml"); !strings.Contains(report, "because of "+want) {
			t.Errorf("doctor in %s does not name %s:\n%s", dir, want, report)
		}
	}
	newSession(m, "open", "mono-tree/web").turn("beside it", "one")
	m.Run("import")
	wantNothingPrivate(m)
	wantSaid(m, "beside it", "one")
}

func TestACallThatNamesAPathBelowAnOptOutIsLeftOut(t *testing.T) {
	m := testenv.New(t)
	m.Write("mono/hr/.hookledger.toml", off)
	s := newSession(m, "s", "mono")
	s.ask("add it up")
	s.use("Read", fields{"file_path": filepath.Join(s.cwd, "hr", "pay.csv")}, private)
	s.call("cat hr/pay.csv", private)
	s.call("cd hr && cat pay.csv", private)
	var script strings.Builder
	for n := range 1000 {
		fmt.Fprintf(&script, "echo word%d\n", n)
	}
	s.call(script.String()+"cat hr/pay.csv", private)
	s.call("cat three.csv", "3")
	s.answer("done")
	rename(m, "mono/hr", "people")
	m.Run("import")
	wantNothingPrivate(m)
	if calls := m.Events("--kind", "tool.before"); len(calls) != 1 || calls[0].Data.Tool.Command != "cat three.csv" {
		t.Errorf("got %+v", calls)
	}
}

func TestASessionStaysOutOnceItsFolderIsGone(t *testing.T) {
	for name, c := range map[string]struct {
		file, content string
		wired         bool
	}{
		"an opt-out":                  {"old/.hookledger.toml", off, true},
		"an opt-out that import saw":  {"old/.hookledger.toml", off, false},
		"a project excluded by name":  {".hookledger/config.toml", "capture.exclude_projects = ['example.com/acme/payroll']", true},
		"capture that was off in all": {".hookledger/config.toml", off, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := testenv.New(t)
			newRepository(m, "old")
			m.Git("old", "remote", "add", "origin", "git@example.com:acme/payroll")
			m.Write(c.file, c.content)
			s := newSession(m, "s", "old")
			s.wired = c.wired
			s.turn(private, private)
			if !c.wired {
				m.Run("import")
			}
			rename(m, "old", "new")
			m.Write(".hookledger/config.toml", "")
			m.Run("import")
			wantNothingPrivate(m)
		})
	}
}

func TestASessionThatLeavesAnOptOutIsRecordedFromThereOn(t *testing.T) {
	m := testenv.New(t)
	m.Write("notes/.hookledger.toml", off)
	s := newSession(m, "s", "notes")
	s.turn(private, private)
	s.cd("shop")
	s.turn("after", "two")
	s.compact(private)
	rename(m, "notes", "moved")
	m.Run("sync")
	m.Run("import")
	wantNothingPrivate(m)
	wantSaid(m, "after", "two")
	if n := len(m.Events("--kind", "turn.usage")); n != 1 {
		t.Errorf("%d token counts, want that of the recorded turn", n)
	}
}

func TestAForkBringsNoTurnFromBeforeTheOptOutWasRemoved(t *testing.T) {
	m := testenv.New(t)
	m.Write("notes/.hookledger.toml", off)
	s := newSession(m, "s", "notes")
	s.turn(private, private)
	m.Write("notes/.hookledger.toml", "")

	fork := newSession(m, "fork", "notes")
	fork.transcript = strings.ReplaceAll(s.transcript, `"sessionId":"s"`, `"sessionId":"fork"`)
	fork.turn("after", "two")
	m.Run("import")
	wantNothingPrivate(m)
	wantSaid(m, "after", "two")
}

func TestAnOptOutHoldsForEnvelopes(t *testing.T) {
	m, other := testenv.New(t), testenv.New(t)
	s := newSession(other, "s", "shop")
	s.turn(private, private)
	other.Write("shop/.hookledger.toml", off)
	newSession(m, "own", "web").turn("beside it", "one")
	m.Run("import", other.Home)
	m.Run("replay", "--from", "file://"+filepath.ToSlash(other.Home))
	wantNothingPrivate(m)
}

func TestAnOptOutHoldsWhateverItsFolderIsCalled(t *testing.T) {
	m := testenv.New(t)
	s := newSession(m, "s", "shop")
	s.ask("add it up")
	for _, folder := range []string{"clients/1", "2", "-drafts"} {
		m.Write("shop/"+folder+"/.hookledger.toml", off)
		s.call("grep -r total ./"+folder, private)
	}
	wantNothingPrivate(m)
}
