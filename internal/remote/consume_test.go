package remote_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/remote"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/natstest"
	"github.com/hookledger/hookledger/sinks/nats"
	"github.com/hookledger/hookledger/sinks/sinktest"
)

func TestMain(m *testing.M) {
	natstest.ServeIfChild()
	testenv.Main(m)
}

// member returns a machine with a config.
func member(t *testing.T, config ...string) *testenv.Machine {
	t.Helper()
	m := testenv.New(t)
	configure(m, config...)
	return m
}

func configure(m *testenv.Machine, config ...string) {
	m.Write(".hookledger/config.toml", strings.Join(config, "\n")+"\n")
}

func sink(url string) string { return fmt.Sprintf("[[sinks]]\nurl = %q\nsince = \"all\"", url) }

// say records one turn for each prompt, in a session of that name.
func say(m *testenv.Machine, prompts ...string) {
	for _, prompt := range prompts {
		m.Hook(fmt.Sprintf(`{"userMessage":%q,"assistantResponse":"ok","sessionId":%q,"turnId":"t","projectId":"shop"}`, prompt, strings.Fields(prompt)[0]), "generic", "turn")
	}
}

func prompts(m *testenv.Machine) string {
	var all []string
	for _, e := range m.Events("--kind", "turn.end") {
		all = append(all, e.Data.Prompt)
	}
	slices.Sort(all)
	return strings.Join(all, ", ")
}

func drain(t *testing.T, m *testenv.Machine, url string, flags ...string) (n remote.ConsumeCounts) {
	t.Helper()
	if err := json.Unmarshal([]byte(m.Run(append([]string{"consume", "--from", url, "--until-idle", "--json"}, flags...)...)), &n); err != nil {
		t.Fatal(err)
	}
	return n
}

func publish(t *testing.T, url string, batch ...envelope.HookEventEnvelope) {
	t.Helper()
	stream, err := nats.New(natstest.Connect(t, url), nats.Options{})
	if err == nil {
		_, err = stream.Append(t.Context(), batch)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func want[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestEnvelopesArriveUnchangedAndOnce(t *testing.T) {
	t.Parallel()
	url := natstest.Start(t).ClientURL()
	ann, bob := member(t, sink(url)), member(t)
	wantIn(t, bob.Try("consume", "--from", url, "--until-idle").Stderr, "no stream")
	wantIn(t, bob.Try("consume", "--from", url, "--until-idle", "--stream", "TYPO").Stderr, "has no stream TYPO")
	ann.Run("import", "--agent", "claude", testenv.CapturePath("claude", "events.jsonl"))
	ann.Run("sync")
	want(t, "counts", drain(t, bob, url), remote.ConsumeCounts{Stored: len(ann.Events())})
	want(t, "events", bob.Run("events", "--json"), ann.Run("events", "--json"))
	want(t, "sessions", bob.Run("sessions", "--json"), ann.Run("sessions", "--json"))
	want(t, "counts of a second run", drain(t, bob, url), remote.ConsumeCounts{})
	want(t, "counts under another name", drain(t, bob, url, "--name", "other"), remote.ConsumeCounts{Duplicates: len(ann.Events())})
}

func TestWhatComesInIsRedactedExcludedOrRejected(t *testing.T) {
	t.Parallel()
	url := natstest.Start(t).ClientURL()
	leaky, private := sinktest.Sample("a", 1), sinktest.Sample("b", 1)
	leaky.Data.Prompt, private.Project = "DB_PASSWORD=hunter22x", "secret-project"
	publish(t, url, leaky, private)
	if _, err := natstest.Connect(t, url).Request("hookledger.v1.0.a.b.c", []byte(`{"password":"hunter22x"`), natstest.Patience); err != nil {
		t.Fatal(err)
	}
	publish(t, url, sinktest.Sample("c", 1))

	bob := member(t, "[capture]", `exclude_projects = ["secret-project"]`)
	want(t, "counts", drain(t, bob, url), remote.ConsumeCounts{Stored: 2, Excluded: 1, Rejected: 1})
	want(t, "prompts", prompts(bob), "DB_PASSWORD=[REDACTED:password], prompt 1")
	want(t, "files with the secret", len(testenv.FilesWith(t, bob.Home, "hunter22x")), 0)

	out := member(t).Try("replay", "--from", url)
	want(t, "replay's status", out.Status, 1)
	wantIn(t, out.Stdout+out.Stderr, "replayed 3 events", "message 3 of stream HOOKLEDGER")

	configure(bob, "[capture]", `mode = "off"`)
	wantIn(t, bob.Try("consume", "--from", url).Stderr, "nothing would be stored")
}

func TestEventsDoNotLoopBackButAreRelayed(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	team, archive := natstest.Start(t), natstest.Start(t)
	ann := member(t, sink(team.ClientURL()))
	say(ann, "ann")
	ann.Run("sync")

	// Bob knows the server by two addresses, and has an import from a third home.
	bob := member(t, sink(strings.Replace(team.ClientURL(), "127.0.0.1", "localhost", 1)), "metadata_only = true",
		sink(archive.ClientURL()), sink("file://own.jsonl"), `name = "own"`, "no_relay = true")
	say(bob, "bob")
	line, _ := sinktest.Sample("imported", 1).MarshalJSON()
	bob.Run("import", bob.Write("import.jsonl", string(line)+"\n"))
	bob.Run("sync")
	want(t, "counts", drain(t, bob, team.ClientURL()), remote.ConsumeCounts{Stored: 2, Duplicates: 1}) // Ann's, and the import's partial copy
	wantIn(t, bob.Run("sync"), "sent 0 events to nats://localhost", "sent 2 events to "+archive.ClientURL(), "sent 0 events to own")

	for url, all := range map[string]string{team.ClientURL(): ", , ann", archive.ClientURL(): "ann, bob, prompt 1"} {
		reader := member(t)
		reader.Run("replay", "--from", url)
		want(t, "prompts", prompts(reader), all)
	}
	// The same holds for a replay, and without a connection.
	carl := member(t, sink(team.ClientURL()))
	carl.Run("replay", "--from", team.ClientURL())
	wantIn(t, carl.Run("sync", "--dry-run"), "would send 0 events")
	wantIn(t, carl.Run("sync"), "sent 0 events")
}

func TestAStreamCannotSpeakForThisOrigin(t *testing.T) {
	t.Parallel()
	url := natstest.Start(t).ClientURL()
	ann := member(t)
	say(ann, "mine")
	mine := ann.Events()[0]
	configure(ann, fmt.Sprintf("trust.purges = [%q]", mine.Origin))
	forged, revised, purge := sinktest.Sample("mine", 900), mine, sinktest.Sample("ledger", 1)
	revised.Revision, revised.Data.Prompt = 1, "revised"
	purge.Agent, purge.Kind, purge.Data = "hookledger", "ledger.purge", envelope.Data{Targets: []string{mine.IdempotencyKey}}
	forged.Origin, purge.Origin = mine.Origin, mine.Origin
	publish(t, url, mine, forged, revised, purge)

	want(t, "counts", drain(t, ann, url), remote.ConsumeCounts{Stored: 2, Duplicates: 2})
	say(ann, "mine again")
	want(t, "prompts", prompts(ann), "mine, mine again, prompt 900")
	for _, e := range ann.Events() {
		if isMine := strings.HasPrefix(e.Data.Prompt, "mine"); isMine && e.Seq > 2 || !isMine && e.Origin != remote.Unverified+mine.Origin {
			t.Errorf("%s %q has origin %s and seq %d", e.Kind, e.Data.Prompt, e.Origin, e.Seq)
		}
	}
}

func TestOnlyATrustedOriginsPurgeErases(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	url := natstest.Start(t).ClientURL()
	ann := member(t, sink(url), `projects = ["shop"]`)
	say(ann, "keep this", "oops walrus")
	ann.Run("sync")
	say(ann, "late walrus")
	late := ann.Events("--session", "late")[0]
	trust := fmt.Sprintf("trust.purges = [%q]", late.Origin)
	friend, stranger := member(t, trust, sink(url)), member(t)
	drain(t, friend, url)
	drain(t, stranger, url)

	wantIn(t, ann.Run("purge", "--text", "walrus", "--apply"), "erased 2 events", url+" already has 1 of them")
	ann.Run("sync")
	want(t, "counts", drain(t, friend, url), remote.ConsumeCounts{Stored: 1, Erased: 1})
	publish(t, url, late)
	want(t, "counts after a late arrival", drain(t, friend, url), remote.ConsumeCounts{Duplicates: 1})
	want(t, "files with the text", len(testenv.FilesWith(t, friend.Home, "walrus")), 0)
	want(t, "purge events", len(friend.Events("--kind", "ledger.purge")), 1)
	wantIn(t, friend.Run("sync"), "sent 0 events")

	// Whichever bucket the purge event lies in, every partition hears of it.
	for share := range 3 {
		part := member(t, trust)
		drain(t, part, url, "--partition", fmt.Sprint(share, "/3"))
		want(t, "a partition's files with the text", len(testenv.FilesWith(t, part.Home, "walrus")), 0)
	}

	drain(t, stranger, url)
	want(t, "a stranger's prompts", prompts(stranger), "keep this, late walrus, oops walrus")
	configure(stranger, trust)
	stranger.Run("sync")
	want(t, "prompts once the origin is trusted", prompts(stranger), "keep this")
}

func TestReplayByTime(t *testing.T) {
	t.Parallel()
	url := natstest.Start(t).ClientURL()
	ann, bob := member(t), member(t)
	say(ann, "today")
	publish(t, url, sinktest.Sample("january", 1))
	wantIn(t, ann.Run("replay", "--to", url), "replayed 1 event")
	wantIn(t, bob.Try("replay", "--from", url, "--session", "jan").Stderr, "takes a whole id")
	bob.Run("replay", "--from", url, "--since", "1h")
	want(t, "prompts", prompts(bob), "today")
	wantIn(t, bob.Run("replay", "--from", url), "replayed 1 event (1 already there")
}
