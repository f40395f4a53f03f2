package project_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/project"
	"github.com/hookledger/hookledger/internal/testenv"
)

const (
	shop  = "example.com/acme/shop"
	store = "example.com/acme/store"
	other = "example.com/else/other"
)

// A change turns the project in the folder "app" into the same one in the folder that it returns.
type change struct {
	name   string
	before func(*user)
	apply  func(*user) string
	// inLedger says that the ledger alone shows it.
	inLedger bool
}

func changes() []change {
	local := func(u *user) { u.repo("app", "") }
	remote := func(u *user) { u.repo("app", shop) }
	plain := func(u *user) { u.mkdir("app"); time.Sleep(2 * project.ClockSlack) }
	moved := func(u *user) string { u.move("app", "moved"); return "moved" }
	return []change{
		{"gains a remote", local, func(u *user) string { u.setRemote("app", shop); return "app" }, true},
		{"changes its remote", remote, func(u *user) string { u.setRemote("app", store); return "app" }, true},
		{"loses its remote", remote, func(u *user) string { u.Git("app", "remote", "remove", "origin"); return "app" }, true},
		{"becomes a repository with a remote", plain, func(u *user) string { u.repo("app", shop); return "app" }, true},
		{"becomes a repository", plain, func(u *user) string { u.repo("app", ""); return "app" }, true},
		{"a repository moves", local, moved, false},
		{"a plain folder moves", plain, moved, false},
		{"moves and gains a remote", local, func(u *user) string { u.setRemote("app", shop); return moved(u) }, false},
		{"moves and becomes a repository", plain, func(u *user) string { u.repo("app", ""); return moved(u) }, false},
		{"is next seen from a worktree", local, func(u *user) string {
			u.Git("app", "worktree", "add", "-q", "../branch")
			u.setRemote("app", shop)
			return "branch"
		}, true},
	}
}

func TestTheFirstPromptAfterAChangeRecalls(t *testing.T) {
	testenv.Slow(t)
	for _, c := range changes() {
		t.Run(c.name, func(t *testing.T) {
			u := newUser(t)
			c.before(u)
			u.teach("app", "a")
			u.Run("sync")
			dir := c.apply(u)
			u.want("told", taught(u.teach(dir, "b")), "a")
			u.has(dir, "a b")
		})
	}
}

func TestACommandNoticesAChangeBeforeAnyHook(t *testing.T) {
	testenv.Slow(t)
	for _, c := range changes() {
		t.Run(c.name, func(t *testing.T) {
			u := newUser(t)
			c.before(u)
			u.teach("app", "a")
			dir := c.apply(u)
			u.want("recalled", taught(u.in(dir, "recall", "anything")), "a")
			u.has(dir, "a")
		})
	}
}

func TestAChangeFromBeforeTheUpgrade(t *testing.T) {
	testenv.Slow(t)
	for _, c := range changes() {
		if !c.inLedger {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			u := newUser(t)
			u.untracked = true
			c.before(u)
			u.teach("app", "a")
			dir := c.apply(u)
			u.teach(dir, "b")
			u.untracked = false
			u.Run("sync")
			u.want("told", taught(u.teach(dir, "c")), "a b")
			u.has(dir, "a b c")
		})
	}
}

// bothWays runs a test on a home that tracked everything, and on one that the first release filled.
func bothWays(t *testing.T, test func(*user)) {
	for name, untracked := range map[string]bool{"tracked": false, "before the upgrade": true} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			u.untracked = untracked
			test(u)
		})
	}
}

func TestSeveralChangesAndBack(t *testing.T) {
	testenv.Slow(t)
	bothWays(t, func(u *user) {
		u.repo("app", "")
		u.teach("app", "a")
		u.setRemote("app", shop)
		u.teach("app", "b")
		u.setRemote("app", store)
		u.teach("app", "c")
		u.Git("app", "remote", "remove", "origin")
		u.teach("app", "d")
		u.has("app", "a b c d")
		u.move("app", "moved")
		u.has("moved", "a b c d")
		u.want("by an old name", u.column(u.Run("sessions", "--project", shop, "--json"), "session_id"), "a b c d")
	})
}

func TestAReusedFolderJoinsNothing(t *testing.T) {
	testenv.Slow(t)
	for name, first := range map[string]string{"a remote": shop, "no remote": ""} {
		t.Run(name, func(t *testing.T) {
			bothWays(t, func(u *user) {
				u.repo("work", first)
				u.teach("work", "a")
				u.remove("work")
				u.repo("work", other)
				u.teach("work", "b")
				u.has("work", "b")
				u.setRemote("work", store)
				u.has("work", "b")
			})
		})
	}
}

func TestRepositoriesThatShareAPathInTurn(t *testing.T) {
	testenv.Slow(t)
	u := newUser(t)
	u.repo("work", "")
	u.teach("work", "a")
	u.Run("sync")
	u.move("work", "aside")
	u.repo("work", "")
	u.want("told in the second", taught(u.teach("work", "b")), "")
	u.Run("sync")
	u.setRemote("work", shop)
	u.teach("work", "c")
	u.move("work", "shop")
	u.repo("work", "")
	u.want("told in the third", taught(u.teach("work", "d")), "")
	u.has("work", "d")
	u.has("shop", "b c")
	u.has("aside", "a")
}

func TestAFolderThatIsEmptiedForAClone(t *testing.T) {
	testenv.Slow(t)
	bothWays(t, func(u *user) {
		u.repo("source", "")
		u.mkdir("work")
		u.teach("work", "a")
		u.Git("work", "clone", "-q", u.path("source"), ".")
		u.setRemote("work", other)
		u.teach("work", "b")
		u.has("work", "b")
	})
}

func TestATemplateThatIsStillInUse(t *testing.T) {
	testenv.Slow(t)
	bothWays(t, func(u *user) {
		u.repo("template", shop)
		u.teach("template", "a")
		u.repo("app", shop)
		u.teach("app", "b")
		u.setRemote("app", other)
		u.teach("app", "c")
		u.has("app", "c")
		u.has("template", "a b")

		// The answer stays, once the reason for it is gone.
		u.remove("template")
		u.must(os.RemoveAll(string(project.CheckoutsIn(u.Home))))
		u.has("app", "c")
	})
}

func TestATemplateThatIsClonedAgain(t *testing.T) {
	testenv.Slow(t)
	bothWays(t, func(u *user) {
		u.repo("first", shop)
		u.teach("first", "a")
		u.setRemote("first", store)
		u.teach("first", "b")
		u.repo("second", shop)
		u.teach("second", "c")
		u.has("second", "c")
		u.want("by name", u.column(u.Run("sessions", "--project", shop, "--json"), "session_id"), "c")
		u.setRemote("second", other)
		u.has("second", "c")
		u.has("first", "a b")
	})
}

func TestARenamedRemoteFollowsItsLastClone(t *testing.T) {
	testenv.Slow(t)
	u := newUser(t)
	u.repo("one", shop)
	u.repo("two", shop)
	u.teach("one", "a")
	u.teach("two", "b")
	u.setRemote("one", store)
	u.teach("one", "c")
	u.has("two", "a b")
	u.setRemote("two", store)
	u.want("told", taught(u.teach("two", "d")), "a b c")
	u.has("one", "a b c d")
}

func TestAWrongRemoteCanBeTakenBack(t *testing.T) {
	testenv.Slow(t)
	u := newUser(t)
	u.repo("app", shop)
	u.repo("theirs", other)
	u.teach("app", "a")
	u.teach("theirs", "b")
	u.setRemote("app", other)
	u.has("app", "a b")
	u.setRemote("app", shop)
	u.has("app", "a")
	u.has("theirs", "b")
}

func TestCopies(t *testing.T) {
	testenv.Slow(t)
	if runtime.GOOS == "windows" {
		t.Skip("it copies with cp")
	}
	u := newUser(t)
	copyTo := func(from, to, flags string) { u.must(exec.Command("cp", flags, u.path(from), u.path(to)).Run()) }
	u.repo("app", "")
	u.teach("app", "a")
	copyTo("app", "copy", "-pR")
	u.teach("copy", "b")
	u.has("copy", "b")

	copyTo("copy", "other-disk", "-pR") // as mv does between disks
	u.remove("copy")
	u.has("other-disk", "b")

	copyTo("app", "saved", "-pR")
	u.remove("app")
	copyTo("saved", "app", "-pR")
	u.has("app", "a")
}

func TestARepositoryMadeAboveFolders(t *testing.T) {
	testenv.Slow(t)
	u := newUser(t)
	u.mkdir("app/docs")
	u.repo("app/vendored", "")
	u.teach("app/docs", "a")
	u.teach("app/vendored", "b")
	u.repo("app", "")
	u.has("app", "a")
	u.has("app/vendored", "b")
}

func TestTheLedgerAloneHasTheAnswer(t *testing.T) {
	u := newUser(t)
	u.repo("app", "")
	u.teach("app", "a")
	u.move("app", "moved")
	u.setRemote("moved", shop)
	u.teach("moved", "b")
	u.remove("moved")
	u.remove(".hookledger/state")
	u.remove(".hookledger/data/checkouts")
	u.Run("rebuild")
	u.want("projects", u.column(u.Run("sessions", "--json"), "project"), shop)

	backup, part := u.path("backup"), u.path("part")
	u.Run("replay", "--to", backup)
	u.remove(".hookledger")
	u.Run("replay", "--from", backup, "--project", shop, "--to", part)
	u.Env = append(u.Env, "HOOKLEDGER_HOME="+part)
	u.want("one project of a backup", u.column(u.Run("events", "--agent", "claude", "--json"), "session_id"), "a b")
	u.Env = append(u.Env, "HOOKLEDGER_HOME="+backup)
	u.want("projects in the backup", u.column(u.Run("sessions", "--json"), "project"), shop)
}

func TestATeammateWithTheSamePathJoinsNothing(t *testing.T) {
	testenv.Slow(t)
	u := newUser(t)
	theirs := &user{Machine: new(*u.Machine)}
	theirs.Env = append(theirs.Env[:len(theirs.Env):len(theirs.Env)], "HOOKLEDGER_HOME="+u.path("their-home"), "USER=kim")
	u.repo("app", "")
	u.teach("app", "a")
	theirs.teach("app", "b")
	u.setRemote("app", other)
	theirs.teach("app", "c")
	u.Git("app", "remote", "remove", "origin")

	u.Run("replay", "--from", u.path("their-home"))
	u.want("their move", u.column(u.Run("sessions", "--project", other, "--json"), "session_id"), "c")
	u.setRemote("app", shop)
	u.want("my move", u.column(u.in("app", "sessions", "--project", ".", "--json"), "session_id"), "a")
}

func TestNothingIsWrittenInTheRepository(t *testing.T) {
	u := newUser(t)
	u.repo("app", shop)
	u.teach("app", "a")
	u.setRemote("app", store)
	list := func() string {
		var all strings.Builder
		u.must(filepath.Walk(u.path("app"), func(path string, info os.FileInfo, err error) error {
			if err == nil {
				all.WriteString(path + info.ModTime().String())
			}
			return err
		}))
		return all.String()
	}
	before := list()
	u.teach("app", "b")
	u.has("app", "a b")
	if list() != before {
		t.Error("the repository's files have changed")
	}
}

func TestARemoteGainedWithinASessionInAFolderThatIsGone(t *testing.T) {
	testenv.Slow(t)
	u := newUser(t)
	u.untracked = true
	u.repo("app", "")
	u.teach("app", "a")
	u.fire("app", "b", "SessionStart", map[string]any{"source": "startup"})
	u.setRemote("app", shop)
	u.teach("app", "b")
	u.remove("app")
	u.repo("clone", shop)
	u.has("clone", "a b")
}
