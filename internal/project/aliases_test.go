package project_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

func aliases(pairs ...string) string {
	text := "[aliases.projects]\n"
	for i := 0; i < len(pairs); i += 2 {
		text += fmt.Sprintf("%q = %q\n", pairs[i], pairs[i+1])
	}
	return text
}

func TestAnAliasAppliesToThePastUntilItIsRemoved(t *testing.T) {
	u := newUser(t)
	u.repo("local", "")
	u.repo("fork", store)
	u.repo("app", shop)
	u.teach("local", "a")
	u.teach("fork", "b")
	u.Run("sync")

	u.config(aliases("~/local", store, store, shop))
	u.want("told before any sync", taught(u.teach("app", "c")), "a b")
	u.teach("fork", "d")
	u.has("app", "a b c d")
	u.has("local", "a b c d")
	u.want("told after one", taught(u.say("app", "", "hello")), "a b c d")
	u.Run("purge", "--session", "unknown", "--apply")

	u.config("")
	u.has("local", "a")
	u.has("fork", "b")
	u.has("app", "c d")
}

func TestWhatWasForgottenUnderAnAliasStaysForgotten(t *testing.T) {
	testenv.Slow(t)
	u := newUser(t)
	u.repo("fork", store)
	u.teach("fork", "a")
	u.teach("fork", "b")
	u.config(aliases(store, shop))
	u.Run("memory", "forget", u.memoryID("a"))
	u.config("")
	u.want("after forget", taught(u.in("fork", "recall", "anything")), "b")
	u.config(aliases(store, shop))
	u.in("fork", "memory", "clear", "--apply")
	u.config("")
	u.want("after clear", taught(u.in("fork", "recall", "anything")), "")
}

func TestAnAliasedProjectGainsARemote(t *testing.T) {
	testenv.Slow(t)
	u := newUser(t)
	u.repo("app", "")
	u.teach("app", "a")
	u.config(aliases("~/app", "shop"))
	u.teach("app", "b")
	u.Run("sync")
	u.setRemote("app", shop)
	u.want("told", taught(u.teach("app", "c")), "a b")
	u.has("app", "a b c")
}

func TestAUsersAliasAppliesToThePast(t *testing.T) {
	u := newUser(t)
	u.Hook(fmt.Sprintf(`{"event":"prompt.submit","sessionId":"a","projectId":"chat","platform":"telegram","userId":"123","prompt":%q}`, lesson("a")), "generic")
	check := func(sender, memories string) {
		t.Helper()
		u.want("sender", u.column(u.Run("sessions", "--json"), "sender"), sender)
		u.want("memories", taught(u.Run("recall", "--project", "chat", "anything")), memories)
	}
	check("123", "")
	u.config("[aliases.users]\n'telegram:123' = 'phone'\nphone = 'dev'")
	check("dev", "a")
	u.config("")
	check("123", "")
}

func TestACycleIsAnErrorThatCostsNoExclusion(t *testing.T) {
	u := newUser(t)
	u.repo("app", shop)
	u.repo("private", other)
	text := fmt.Sprintf("[capture]\nexclude_projects = [%q]\n", other) + aliases(shop, store, store, shop)
	u.config(text)
	u.Write(".hookledger/data/config.last-good.toml", text) // the first release took it
	out := u.Try("config", "check")
	if want := "aliases.projects has a cycle, " + shop + " -> " + store + " -> " + shop; out.Status == 0 || !strings.Contains(out.Stdout+out.Stderr, want) {
		t.Errorf("config check gave %+v, want %q", out, want)
	}
	u.teach("app", "a")
	u.teach("private", "b")
	u.want("recorded", u.column(u.Run("events", "--json"), "project"), shop)
}
