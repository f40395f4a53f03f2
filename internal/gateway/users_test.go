package gateway_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/natstest"
	"github.com/hookledger/hookledger/sinks/sinktest"
)

const turnRoute = "POST /v1/hooks/generic/turn"

// turn is a payload with no time or id, so its key is the same for everyone.
func turn(text string) string {
	return fmt.Sprintf(`{"sessionId":"main","userMessage":%q,"assistantResponse":"ok"}`, text)
}

// member returns a laptop whose user has a name.
func member(t *testing.T, name, token string, urls ...string) *testenv.Machine {
	m := laptop(t, token, urls...)
	m.Env = append(m.Env, "USER="+name)
	return m
}

func say(m *testenv.Machine, texts ...string) {
	for _, text := range texts {
		m.Hook(turn(text), "generic", "turn")
	}
	m.Run("sync")
}

// turnsIn lists a home's turns as "SESSION: PROMPT", in order of that text.
func turnsIn(m *testenv.Machine) (turns []string) {
	for _, e := range m.Events("--agent", "generic") {
		turns = append(turns, e.SessionID+": "+e.Data.Prompt)
	}
	slices.Sort(turns)
	return turns
}

func wantTurns(t *testing.T, m *testenv.Machine, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, turnsIn(m)); diff != "" {
		t.Error(diff)
	}
}

func (s *server) awaitTurn(want string) {
	s.t.Helper()
	natstest.Eventually(s.t, "the server has "+want, func() bool { return slices.Contains(turnsIn(s.Machine), want) })
}

func (s *server) consumeInto(m *testenv.Machine, token string) {
	s.t.Helper()
	m.Run("consume", "--until-idle", "--from", s.natsURL, "--token-file", m.Write("nats.token", token))
}

func (s *server) awaitPublished(token string, n int) {
	s.t.Helper()
	natstest.Eventually(s.t, "all is published", func() bool {
		return strings.Contains(s.ask("GET /metrics", token, "").body, fmt.Sprintf("published_total %d\n", n))
	})
}

func TestTwoUsersWithOneSessionIDAreTwoSessions(t *testing.T) {
	testenv.Slow(t)
	s := newServer(t, "")
	alice, bob, lead := s.token("alice", "write"), s.token("bob", "write"), s.token("lead", "read,nats")
	s.start("--nats-listen", "127.0.0.1:0")
	s.want(s.ask(turnRoute, alice, turn("apples")), http.StatusOK, "")
	s.want(s.ask(turnRoute, bob, turn("bananas")), http.StatusOK, "")
	for _, token := range []string{alice, bob, bob} {
		s.want(s.ask(turnRoute, token, turn("continue")), http.StatusOK, "")
	}
	all := []string{"main: apples", "main: continue", "main@user:bob: bananas", "main@user:bob: continue"}
	wantTurns(t, s.Machine, all...)
	if events := s.Events(); events[0].Trace.TraceID == events[3].Trace.TraceID {
		t.Error("the two sessions are one trace")
	}

	for command, want := range map[string]string{
		"sessions --user bob":  "main@user:bob",
		"show main@user:bob":   "bananas",
		"export main@user:bob": "bananas",
		"search bananas":       "main@user:bob",
		"stats --json":         `"sessions":2`,
	} {
		if out := s.Run(strings.Fields(command)...); !strings.Contains(out, want) || strings.Contains(out, "apples") {
			t.Errorf("%s: %s", command, out)
		}
	}
	if out := s.Try("show", "main"); strings.Contains(out.Stdout, "bananas") || !strings.Contains(out.Stderr, "main@user:bob") {
		t.Errorf("show main: %+v", out)
	}
	if out := s.Try("purge", "--session", "main"); !strings.Contains(out.Stderr, "main@user:NAME") {
		t.Errorf("purge --session main: %+v", out)
	}
	s.want(s.ask("GET /sessions/generic/main@user:bob", lead, ""), http.StatusOK, "bananas")

	s.awaitPublished(lead, 4)
	reader := testenv.New(t)
	s.consumeInto(reader, lead)
	wantTurns(t, reader, all...)

	// A session stays its user's when all of it is purged, and after a restart.
	s.stop()
	s.Run("purge", "--session", "main", "--apply")
	s.start()
	s.want(s.ask(turnRoute, s.token("carol", "write"), turn("continue")), http.StatusOK, "")
	s.want(s.ask(turnRoute, alice, turn("continue")), http.StatusOK, "")
	s.want(s.ask(turnRoute, alice, turn("again")), http.StatusOK, "")
	wantTurns(t, s.Machine, "main: again", all[2], all[3], "main@user:carol: continue")
	s.stop()
}

func TestUsersWhoBeginAtOnceAreKeptApart(t *testing.T) {
	s := newServer(t, "")
	var tokens []string
	for n := range 6 {
		tokens = append(tokens, s.token(fmt.Sprint("user", n), "write"))
	}
	s.start()
	var posting sync.WaitGroup
	for _, token := range tokens {
		posting.Go(func() { s.want(s.ask(turnRoute, token, turn("hello")), http.StatusOK, "") })
	}
	posting.Wait()
	if turns := slices.Compact(turnsIn(s.Machine)); len(turns) != len(tokens) {
		t.Errorf("the server has %v", turns)
	}
}

func TestLaptopsAreKeptApartByEitherWayIn(t *testing.T) {
	testenv.Slow(t)
	for _, way := range []string{"gateway", "stream", "both"} {
		t.Run(way, func(t *testing.T) {
			s := newServer(t, "")
			aliceToken, bobToken := s.token("alice", "write,nats"), s.token("bob", "write,nats")
			s.start("--nats-listen", "127.0.0.1:0")
			urls := map[string][]string{"gateway": {s.url}, "stream": {s.natsURL}, "both": {s.url, s.natsURL}}[way]
			alice, bob := member(t, "alice", aliceToken, urls...), member(t, "bob", bobToken, urls...)
			say(alice, "apples", "continue")
			s.awaitTurn("main: continue")
			say(bob, "continue", "bananas")
			say(member(t, "bob", bobToken, urls...), "from his other machine")
			for _, url := range urls {
				bob.Run("replay", "--to", url, "--token-file", bob.Home+"/team.token")
			}
			say(bob, "last")
			s.awaitTurn("main@user:bob: last")
			bobs := []string{"bananas", "continue", "from his other machine", "last"}
			want := []string{"main: apples", "main: continue"}
			for _, text := range bobs {
				want = append(want, "main@user:bob: "+text)
			}
			wantTurns(t, s.Machine, want...)
			if key := bob.Events()[1].IdempotencyKey; !strings.Contains(s.Run("purge", "--event", key), "main@user:bob") {
				t.Error("the laptop's key names nothing on the server")
			}

			// On his own laptop, the plain id stays his.
			natstest.Eventually(t, "the laptop has the other machine's turn", func() bool {
				s.consumeInto(bob, bobToken)
				return len(turnsIn(bob)) >= len(want)
			})
			wantTurns(t, bob, "main: bananas", "main: continue", "main: from his other machine", "main: last",
				"main@user:alice: apples", "main@user:alice: continue")
			s.stop()
		})
	}
}

func TestALoginNeedNotBeItsTokensName(t *testing.T) {
	testenv.Slow(t)
	s := newServer(t, "")
	token := s.token("bob", "write,nats")
	s.start("--nats-listen", "127.0.0.1:0")
	s.want(s.ask(turnRoute, s.token("alice", "write"), turn("continue")), http.StatusOK, "")
	bob := member(t, "robert", token, s.url)
	say(bob, "continue")
	bob.Hook(turn("streamed"), "generic", "turn")
	bob.Run("replay", "--to", s.natsURL, "--token-file", bob.Home+"/team.token")
	s.awaitTurn("main@user:bob: streamed")
	bob.Run("sync")
	wantTurns(t, s.Machine, "main: continue", "main@user:bob: continue", "main@user:bob: streamed")
}

func TestASessionThatUsersAlreadyShareStaysWhole(t *testing.T) {
	s := newServer(t, "")
	first, second, later := sinktest.Sample("main", 1), sinktest.Sample("main", 2), sinktest.Sample("main", 3)
	shared := []event{first, second}
	for i, user := range []string{"alice", "bob"} {
		shared[i].User, shared[i].Gateway.User = user, user
	}
	s.Run("import", s.Write("shared.jsonl", lines(shared...)))
	s.start()
	child := sinktest.Sample("child", 4)
	child.ParentSessionID = "main"
	s.want(s.ask(batch, s.token("bob", "write"), lines(second, later, child)), http.StatusOK, `[{"outcome":"duplicate"},{"outcome":"stored"},{"outcome":"stored"}]`)
	wantTurns(t, s.Machine, "child: prompt 4", "main: prompt 1", "main: prompt 2", "main@user:bob: prompt 3")
	if parent := s.Events("--session", "child")[0].ParentSessionID; parent != "main@user:bob" {
		t.Errorf("the subagent's parent is %s", parent)
	}
}

func TestATrustedPurgeLeavesAnotherUsersIdenticalEvent(t *testing.T) {
	testenv.Slow(t)
	s := newServer(t, "")
	aliceToken, bobToken := s.token("alice", "write,nats"), s.token("bob", "write,nats")
	s.start("--nats-listen", "127.0.0.1:0")
	alice, bob := member(t, "alice", aliceToken, s.url), member(t, "bob", bobToken, s.url)
	say(alice, "continue", "apples")
	say(bob, "continue", "go on", "bananas")
	s.Write(".hookledger/config.toml", fmt.Sprintf("trust.purges = [%q]", bob.Events()[0].Origin+"@bob"))

	bob.Run("purge", "--text", "continue", "--apply")
	bob.Run("purge", "--text", "go on", "--apply")
	bob.Run("sync")
	say(alice, "go on")
	wantTurns(t, s.Machine, "main: apples", "main: continue", "main: go on", "main@user:bob: bananas")

	// What he erases from his copy of her session is meant, and is erased.
	natstest.Eventually(t, "he has her turns", func() bool {
		s.consumeInto(bob, bobToken)
		return slices.Contains(turnsIn(bob), "main@user:alice: go on")
	})
	bob.Run("purge", "--text", "apples", "--apply")
	bob.Run("sync")
	wantTurns(t, s.Machine, "main: continue", "main: go on", "main@user:bob: bananas")
	s.stop()
}

func TestAPurgeOfOneUsersSessionLeavesTheOthersInABackup(t *testing.T) {
	testenv.Slow(t)
	s := newServer(t, "")
	s.start()
	for _, user := range []string{"alice", "bob"} {
		s.want(s.ask(turnRoute, s.token(user, "write"), turn("continue")), http.StatusOK, "")
	}
	s.stop()
	backup := testenv.New(t)
	s.Run("replay", "--to", "file://"+backup.Home)
	s.Run("purge", "--session", "main@user:bob", "--apply")
	s.Run("replay", "--to", "file://"+backup.Home)
	wantTurns(t, s.Machine, "main: continue")
	wantTurns(t, backup, "main: continue")

	restored := testenv.New(t)
	restored.Run("import", s.Home)
	wantTurns(t, restored, "main: continue")
}
