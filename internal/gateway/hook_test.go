package gateway_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hookledger/hookledger/internal/testenv"
)

const claude = "POST /v1/hooks/claude"

func TestCapturesGiveTheSameEventsAsALocalHook(t *testing.T) {
	testenv.Slow(t)
	s := newServer(t, "[serve]\nrequests_per_second = 100000")
	s.start()
	token, laptop := s.token("dev", "write"), testenv.New(t)
	for _, host := range []string{"claude", "gemini", "pi"} {
		laptop.Run("import", "--agent", host, testenv.CapturePath(host, "events.jsonl"))
		for _, f := range testenv.Capture(t, host) {
			s.want(s.ask("POST /v1/hooks/"+host+"/"+f.Event, token, string(f.Payload)), http.StatusOK, "")
		}
	}
	summary := func(events []event) (all []string) {
		for _, e := range events {
			all = append(all, fmt.Sprint(e.Agent, " ", e.SessionID, " ", e.IdempotencyKey, " ", e.Seq, " ", e.Kind, " ", e.Data.Tool.Command, e.Data.Prompt))
		}
		return slices.Sorted(slices.Values(all))
	}
	s.stop()
	if diff := cmp.Diff(summary(laptop.Events()), summary(s.Events())); diff != "" || len(s.Events()) < 100 {
		t.Error(diff)
	}
	s.Run("check")
	if out := s.Run("replay", "--renormalize"); !strings.Contains(out, "revised 0") {
		t.Error(out)
	}
}

func TestAHookIsJudgedByTheServersConfigAndNotItsMachine(t *testing.T) {
	const config = "[capture]\nexclude_projects = [\"private\"]\n[aliases.users]\nguest = \"dev\"\n"
	s := newServer(t, config)
	s.Git("repo", "init")
	s.Write("repo/.hookledger.toml", "[capture]\nmode = \"off\"")
	s.Dir = filepath.Join(s.UserHome, "repo")
	s.Env = append(s.Env, "HOOKLEDGER_SESSION_ID=the-servers", "TRACEPARENT=00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01")
	s.start()
	token := s.token("mate", "write")
	outcome := func(route, payload string) string {
		return s.ask(route, token, payload).header.Get("Hookledger-Outcome")
	}

	const secret = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
	payload := fmt.Sprintf(`{"prompt":"use %s and %s","userId":"guest","cwd":%q}`, secret, token, s.Dir)
	got := []string{
		outcome("POST /v1/hooks/generic/prompt.submit", payload), outcome("POST /v1/hooks/generic/prompt.submit", payload),
		outcome("POST /v1/hooks/generic/prompt.submit", `{"prompt":"x","cwd":"/src/private"}`),
	}
	if want := []string{"stored", "duplicate", "skipped"}; !slices.Equal(got, want) {
		t.Errorf("outcomes = %v", got)
	}
	if e := s.Events()[0]; e.SessionID != "unknown" || e.Git.Worktree+e.Machine+e.Trace.Link != "" || e.Routing.Owner || e.User != "mate" {
		t.Errorf("got %s", lines(e))
	}

	denied := s.ask(claude, token, shell("git reset --hard"))
	if local := testenv.New(t).Hook(shell("git reset --hard"), "claude"); denied.status != http.StatusOK || denied.body != local || !strings.Contains(local, `"deny"`) {
		t.Errorf("got %d %s, and locally %s", denied.status, denied.body, local)
	}
	if allowed := s.ask("POST /v1/hooks/auto", token, shell("make deploy")); allowed.status != http.StatusOK || allowed.body != "" {
		t.Errorf("got %+v", allowed)
	}

	// A change holds at once, and a broken file changes nothing.
	for _, next := range []string{config + "[redact]\npatterns = ['plan-\\d+']\n[[veto.rules]]\nname = \"deploy\"\nprogram = \"make\"\nmessage = \"ask first\"", "[broken"} {
		s.Write(".hookledger/config.toml", next)
		s.want(s.ask(claude, token, shell(fmt.Sprint("make plan-77", len(next)))), http.StatusOK, "ask first")
	}
	s.stop()
	for _, text := range []string{secret, token, "plan-77"} {
		if found := testenv.FilesWith(t, s.Home, text); len(found) > 0 {
			t.Errorf("%s is in %v", text, found)
		}
	}
}

func TestTheVetoAnswersWhenNothingCanBeStored(t *testing.T) {
	s := newServer(t, "")
	s.start()
	token := s.token("dev", "write")
	blocks := []string{s.Write(".hookledger/sessions/claude", "no folder"), s.Write(".hookledger/data/spool/claude", "no folder")}

	denied := s.ask(claude, token, shell("git reset --hard"))
	s.want(denied, http.StatusOK, `"deny"`)
	if denied.header.Get("Hookledger-Outcome") != "failed" {
		t.Errorf("headers = %v", denied.header)
	}
	failed := s.ask(claude, token, prompt("one"))
	s.want(failed, http.StatusServiceUnavailable, "try again")
	if strings.Contains(failed.body, s.Home) {
		t.Errorf("the client was told of the server's files: %s", failed.body)
	}
	s.want(s.ask("GET /healthz", "", ""), http.StatusServiceUnavailable, "cannot be written")
	s.awaitLog("not a directory")

	for _, path := range blocks {
		if err := os.Remove(path); err != nil {
			t.Fatal(err)
		}
	}
	s.want(s.ask(claude, token, prompt("one")), http.StatusOK, "")
	s.want(s.ask("GET /healthz", "", ""), http.StatusOK, "ok")
}
