package gateway_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/natstest"
	"github.com/hookledger/hookledger/sinks/sinktest"
	"github.com/hookledger/hookledger/taxonomy"
)

// laptop returns a machine that forwards to each URL with a token.
func laptop(t *testing.T, token string, urls ...string) *testenv.Machine {
	m, config := testenv.New(t), ""
	for _, url := range urls {
		config += fmt.Sprintf("[[sinks]]\nurl = %q\nsince = \"all\"\ntoken_file = \"team.token\"\n", url)
	}
	m.Write(".hookledger/team.token", token)
	m.Write(".hookledger/config.toml", config)
	return m
}

func unstamped(events []event) string {
	for i := range events {
		events[i].Gateway = envelope.Stamp{}
	}
	return lines(events...)
}

func TestAnEventIsTheSameEverywhereAndThereOnce(t *testing.T) {
	testenv.Slow(t)
	s := newServer(t, "")
	token := s.token("dev", "write,nats")
	s.start("--nats-listen", "127.0.0.1:0")
	ann, bob := laptop(t, token, s.url+"/v1/events"), laptop(t, s.token("bob", "write,nats"), s.url)
	ann.Run("import", "--agent", "codex", testenv.CapturePath("codex", "events.jsonl"))
	ann.Run("sync")
	ann.Run("replay", "--to", s.natsURL, "--token-file", ann.Home+"/team.token")
	sent := ann.Events("--agent", "codex")
	if stamp := s.Events()[0].Gateway; stamp.User != "dev" || !strings.Contains(s.Run("token", "list"), stamp.TokenID+"  dev") {
		t.Errorf("the stamp is %+v", stamp)
	}
	if id := sent[0].SessionID; s.Run("show", id) != ann.Run("show", id) {
		t.Errorf("show %s differs on the server", id)
	}

	// Homes that consume the stream double nothing, and offering it all back adds nothing.
	for _, m := range []*testenv.Machine{ann, bob} {
		m.Run("consume", "--until-idle", "--from", s.natsURL, "--token-file", m.Home+"/team.token")
		m.Run("sync")
	}
	s.stop()
	for name, m := range map[string]*testenv.Machine{"the server": s.Machine, "the sender": ann, "a teammate": bob} {
		if diff := cmp.Diff(unstamped(sent), unstamped(m.Events("--agent", "codex"))); diff != "" {
			t.Errorf("%s: %.2000s", name, diff)
		}
	}
}

func TestOnlyItsUserCanReplaceAnEvent(t *testing.T) {
	s := newServer(t, "")
	s.Hook(prompt("the owner's"), "claude")
	streamed := sinktest.Sample("streamed", 1)
	streamed.User = "First"
	s.Run("import", s.Write("streamed.jsonl", lines(streamed)))
	s.start()
	first, second, owner := s.token("first", "write"), s.token("second", "write"), s.token("dev", "write")
	full, whole := sinktest.Sample("s", 1), sinktest.Sample("s", 2)
	s.want(s.ask(batch, first, lines(full, whole.MetadataOnly())), http.StatusOK, `[{"outcome":"stored"},{"outcome":"stored"}]`)
	before := lines(s.Events()...)
	revision := func(e event) event {
		e.Revision, e.Data.Prompt, e.User = 1, "revised", "first"
		return e
	}

	owners := revision(s.Events("--agent", "claude")[0])
	for _, e := range []event{revision(full), whole, revision(streamed), owners} {
		s.want(s.ask(batch, second, lines(e)), http.StatusUnprocessableEntity, "not this user's")
	}
	s.want(s.ask(batch, owner, lines(owners)), http.StatusUnprocessableEntity, "not this user's")
	s.want(s.ask(batch, second, lines(full, full.MetadataOnly())), http.StatusOK, `[{"outcome":"duplicate"},{"outcome":"duplicate"}]`)
	if diff := cmp.Diff(before, lines(s.Events()...)); diff != "" {
		t.Error(diff)
	}

	later := sinktest.Sample("s", 3)
	got := s.ask(batch, first, lines(revision(full), whole, revision(streamed), later, revision(later)))
	if all := lines(s.Events()...); strings.Count(got.body, "stored") != 5 || strings.Count(all, "revised") != 3 || strings.Contains(all, "partial") {
		t.Errorf("got %s, and the ledger has %s", got.body, all)
	}
}

func TestTrustGoesByOriginAndUser(t *testing.T) {
	testenv.Slow(t)
	const turn = `{"sessionId":"%[1]s","projectId":"shop","userId":"dev","userMessage":"Remember that we always use %[1]s.","assistantResponse":"ok"}`
	s, other := newServer(t, ""), testenv.New(t)
	s.Hook(fmt.Sprintf(turn, "pytest"), "generic", "turn")
	other.Hook(fmt.Sprintf(turn, "nose"), "generic", "turn")
	other.Run("memory", "add", "--project", "shop", "Deploy with nose")
	dev, mate := s.token("dev", "write,nats"), s.token("mate", "write")
	s.start("--nats-listen", "127.0.0.1:0")
	home := laptop(t, dev, s.url+"/v1/events/")
	home.Hook(fmt.Sprintf(turn, "docker"), "generic", "turn")
	home.Hook(fmt.Sprintf(turn, "walrus"), "generic", "turn")
	home.Run("sync")
	owners, origin := s.Events("--session", "pytest")[0], home.Events()[0].Origin
	trust := fmt.Sprintf("trust.own = [%q]", origin+"@dev")
	s.Write(".hookledger/config.toml", trust)

	// Claims to the server's origin, even under the owner's name, and to the trusted one.
	for token, claimed := range map[string]string{dev: owners.Origin, mate: origin} {
		purge := sinktest.Sample("ledger", 1)
		purge.Agent, purge.Kind, purge.Data.Targets = taxonomy.Product, taxonomy.LedgerPurge, []string{owners.IdempotencyKey}
		claims := append(other.Events(), purge)
		for i := range claims {
			claims[i].Origin, claims[i].IdempotencyKey = claimed, claimed[:8]+claims[i].IdempotencyKey[8:]
		}
		s.want(s.ask(batch, token, lines(claims...)), http.StatusOK, "stored")
	}
	s.want(s.ask("POST /v1/hooks/generic/turn", dev, fmt.Sprintf(turn, "nose2")), http.StatusOK, "")

	walrus := home.Events("--session", "walrus")[0]
	home.Run("purge", "--text", "walrus", "--apply")
	home.Run("sync")
	walrus.SessionID = "again"
	s.want(s.ask(batch, mate, lines(walrus)), http.StatusOK, "duplicate")
	if got := s.Run("memory", "list", "--project", "shop", "--json"); !strings.Contains(got, "pytest") || !strings.Contains(got, "docker") ||
		strings.Contains(got, "nose") || strings.Contains(lines(s.Events()...), "walrus") {
		t.Errorf("the owner's memories are %s", got)
	}

	// The stamp protects a consumer too, of whose trust the gateway knows nothing.
	reader := testenv.New(t)
	reader.Write(".hookledger/config.toml", trust)
	natstest.Eventually(t, "the purge has reached a consumer", func() bool {
		reader.Run("consume", "--until-idle", "--from", s.natsURL, "--token-file", home.Home+"/team.token")
		return len(reader.Events("--kind", "ledger.purge")) == 3
	})
	if got := reader.Run("memory", "list", "--project", "shop", "--json"); !strings.Contains(got, "docker") || strings.Count(got, "\n") != 1 {
		t.Errorf("a consumer's memories are %s", got)
	}
	s.stop()
}

func TestASinkOfTheServersWithNoRelayGetsWhatTheGatewayTook(t *testing.T) {
	testenv.Slow(t)
	s := newServer(t, "")
	token := s.token("dev", "write,nats")
	s.start("--nats-listen", "127.0.0.1:0")
	s.want(s.ask(batch, token, lines(sinktest.Sample("posted", 1))), http.StatusOK, "stored")
	s.stop()
	// Only a run that did not publish an event looks at it.
	if err := os.RemoveAll(filepath.Join(s.Home, "data", "consumers")); err != nil {
		t.Fatal(err)
	}
	s.start("--nats-listen", "127.0.0.1:0")
	m := laptop(t, token, s.natsURL)
	m.Hook(prompt("streamed"), "claude")
	m.Run("sync")
	natstest.Eventually(t, "both have come round", func() bool { return len(s.Events("--agent", "claude")) == 1 })
	s.stop()
	s.Write(".hookledger/config.toml", "[[sinks]]\nurl = \"file://copy.jsonl\"\nsince = \"all\"\nno_relay = true")
	if out := s.Run("sync", "--dry-run", "--json"); !strings.Contains(out, "posted") || strings.Contains(out, "streamed") {
		t.Errorf("the sink would get %s", out)
	}
}
