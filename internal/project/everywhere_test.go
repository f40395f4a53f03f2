package project_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

func TestMemoriesKeepTheirFate(t *testing.T) {
	testenv.Slow(t)
	u := newUser(t)
	u.repo("app", "")
	for _, session := range strings.Fields("a b c") {
		u.teach("app", session)
	}
	u.say("app", "old", "We use npm here.")
	a, b := u.memoryID("a"), u.memoryID("b")
	u.Run("memory", "forget", a)
	u.setRemote("app", shop)
	u.say("app", "new", "We use pnpm here, never npm.")

	live := u.in("app", "recall", "npm or pnpm")
	u.want("after the change", taught(live), "b c")
	if strings.Contains(live, "use npm") || !strings.Contains(live, "use pnpm") {
		t.Errorf("the newer memory has not replaced the older:\n%s", live)
	}
	u.want("why, by the old id", taught(u.Run("memory", "why", b)), "b")
	u.Run("memory", "forget", b[:8])
	u.move("app", "moved")
	u.Git("moved", "remote", "remove", "origin")
	u.want("after the next", taught(u.in("moved", "recall", "anything")), "c")
}

func TestAClearTakesWhatItsProjectHadThen(t *testing.T) {
	testenv.Slow(t)
	u := newUser(t)
	u.repo("clone", shop)
	u.repo("app", "")
	u.teach("clone", "a")
	u.teach("app", "b")
	u.in("app", "memory", "clear", "--apply")
	u.teach("app", "c")
	u.setRemote("app", shop)
	u.want("joined", taught(u.in("app", "recall", "anything")), "a c")
	u.in("app", "memory", "clear", "--apply")
	u.want("cleared", taught(u.in("app", "recall", "anything")), "")
}

func TestPurgeTakesEveryName(t *testing.T) {
	u := newUser(t)
	u.repo("secret-app", "")
	u.repo("kept", other)
	u.teach("secret-app", "a")
	u.teach("kept", "b")
	u.setRemote("secret-app", shop)
	u.in("secret-app", "purge", "--project", ".", "--apply")
	u.want("left", u.column(u.Run("events", "--agent", "claude", "--json"), "session_id"), "b")
	u.want("files that name it", u.filesWith("secret-app"), "")
}

func TestAPurgeOfAPartKeepsTheMove(t *testing.T) {
	testenv.Slow(t)
	u := newUser(t)
	u.repo("app", "")
	u.in("app", "memory", "add", lesson("a"))
	u.say("app", "s", "hello")
	u.setRemote("app", shop)
	u.in("app", "purge", "--project", ".", "--agent", "claude", "--apply")
	u.want("recalled", taught(u.in("app", "recall", "anything")), "a")
}

// filesWith returns the home's files, other than its settings, that hold a text.
func (u *user) filesWith(text string) (paths []string) {
	u.must(filepath.Walk(u.Home, func(path string, info os.FileInfo, err error) error {
		if err != nil || info.IsDir() || filepath.Ext(path) == ".toml" {
			return err
		}
		content, err := os.ReadFile(path)
		if strings.Contains(string(content), text) {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func TestAnExcludedProjectStaysExcluded(t *testing.T) {
	u := newUser(t)
	u.config(fmt.Sprintf("[capture]\nexclude_projects = [%q, '~/diary']", shop))
	u.repo("secret-app", shop)
	u.mkdir("diary")
	u.teach("secret-app", "a")
	u.teach("diary", "b")
	u.setRemote("secret-app", store)
	u.move("diary", "secret-notes")
	u.teach("secret-app", "c")
	u.mkdir("secret-notes/drafts")
	u.teach("secret-notes/drafts", "d2")
	u.teach("secret-notes", "d")
	u.repo("secret-notes", "")
	u.teach("secret-notes", "e")
	u.repo("secret-clone", store)
	u.teach("secret-clone", "f")
	u.in("secret-app", "sessions", "--project", ".")
	u.want("recorded", u.column(u.Run("events", "--json"), "session_id"), "")
	u.want("files with a name that the config lacks", append(u.filesWith("secret-"), u.filesWith(store)...), "")

	there := *u.Machine
	there.Dir = u.path("secret-app")
	if out := there.Try("doctor").Stdout; !strings.Contains(out, "excluded as "+shop) {
		t.Errorf("doctor does not say why nothing is recorded:\n%s", out)
	}

	u.config("")
	u.teach("secret-app", "a2")
	u.want("once it is no longer excluded", u.column(u.Run("events", "--json"), "session_id"), "a2")
}

func TestMetadataAndVetoRulesFollow(t *testing.T) {
	u := newUser(t)
	u.config(fmt.Sprintf("[capture]\nmetadata_projects = [%q]\n[veto.projects.%[1]q]\ndisabled = ['reset-hard']", shop))
	u.repo("app", shop)
	u.repo("unrelated", other)
	reset := func(dir, session string) string {
		return u.fire(dir, session, "PreToolUse", map[string]any{"tool_name": "Bash", "tool_input": map[string]any{"command": "git reset --hard"}})
	}
	reset("app", "a")
	u.setRemote("app", store)
	for _, session := range []string{"b", "c"} {
		if reply := reset("app", session); reply != "" {
			t.Errorf("the rule is disabled, but the hook said %s", reply)
		}
	}
	u.want("partial", u.column(u.Run("events", "--agent", "claude", "--json"), "partial"), "true")
	if reset("unrelated", "d") == "" {
		t.Error("the rule is disabled in another project too")
	}
}

func TestASinkGetsAProjectUnderEveryName(t *testing.T) {
	testenv.Slow(t)
	u := newUser(t)
	sent := func(sink string) []string {
		there := *u.Machine
		there.Env = append(there.Env[:len(there.Env):len(there.Env)], "HOOKLEDGER_HOME="+u.path(sink))
		return u.column(there.Run("events", "--agent", "claude", "--json"), "session_id")
	}
	const sink = "[[sinks]]\nname = %q\nurl = %q\nsince = '2020-01-01'\nprojects = [%q]\n"
	u.config(fmt.Sprintf(sink, "exact", "file://"+filepath.ToSlash(u.path("exact")), shop) +
		fmt.Sprintf(sink, "pattern", "file://"+filepath.ToSlash(u.path("pattern")), "example.com/acme/*"))
	u.repo("app", "")
	u.repo("private", "")
	u.teach("app", "a")
	u.teach("private", "d")
	u.Run("sync")
	u.setRemote("app", shop)
	u.teach("app", "b")
	u.setRemote("app", other)
	u.teach("app", "c")
	u.Run("sync")
	u.want("listed by name", sent("exact"), "a b c")
	u.want("listed by its organization, which it has left", sent("pattern"), "a b")
}

func TestAPurgeDoesNotEndAnExclusion(t *testing.T) {
	testenv.Slow(t)
	u := newUser(t)
	u.repo("app", shop)
	u.teach("app", "a")
	u.setRemote("app", store)
	u.teach("app", "b")
	u.config(fmt.Sprintf("[capture]\nexclude_projects = [%q]", shop))
	u.in("app", "purge", "--project", ".", "--apply")
	u.teach("app", "c")
	u.want("recorded", u.column(u.Run("events", "--agent", "claude", "--json"), "session_id"), "")
}

func TestASkillFollowsItsProject(t *testing.T) {
	testenv.Slow(t)
	u := newUser(t)
	u.repo("app", "")
	for _, session := range strings.Fields("s1 s2 s3") {
		u.fire("app", session, "UserPromptSubmit", map[string]any{"prompt": "cut a release"})
		for i, command := range []string{"make generate", "make test", "make release"} {
			u.fire("app", session, "PostToolUse", map[string]any{
				"tool_name": "Bash", "tool_use_id": fmt.Sprint(session, i), "tool_input": map[string]any{"command": command},
				"tool_response": map[string]any{"stdout": "ok"},
			})
		}
		u.fire("app", session, "Stop", map[string]any{})
	}
	u.config("[skills]\ndraft = true")
	u.Run("sync")
	ids := u.column(u.Run("skills", "--json"), "id")
	if len(ids) != 1 {
		t.Fatalf("the skills are %v, want one", ids)
	}
	u.setRemote("app", shop)
	listed := u.in("app", "skills", "--project", ".", "--json")
	u.want("ids", u.column(listed, "id"), ids[0])
	if text := u.column(listed, "text")[0]; strings.Count(text, shop) != 2 || strings.Contains(text, u.UserHome) {
		t.Errorf("the skill does not name its project as it is called today:\n%s", text)
	}
	u.Run("sync")
	u.want("after another sync", u.column(u.Run("skills", "--json"), "id"), ids[0])
}

func TestEveryCommandKnowsTheProjectByItsNewName(t *testing.T) {
	testenv.Slow(t)
	commands := [][]string{
		{"show", "last"}, {"handoff", "last"}, {"export", "last"}, {"search", "generated"}, {"memory", "view"}, {"events"},
	}
	for _, command := range commands {
		t.Run(command[0], func(t *testing.T) {
			u := newUser(t)
			u.repo("app", "")
			u.teach("app", "a")
			u.Run("sync")
			u.setRemote("app", shop)
			u.want("lessons", taught(u.Run(append(command, "--project", shop)...)), "a")
		})
	}
}
