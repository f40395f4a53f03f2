package importer_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/hookledger/hookledger/internal/importer"
	"github.com/hookledger/hookledger/internal/testenv"
)

// An upgraded machine has the home of testdata/weakrules, and its input.
type upgraded struct {
	*testenv.Machine
	t *testing.T
}

var (
	firingFiles     = []string{"cursor-firings.jsonl", "firings.jsonl", "purged.jsonl"}
	transcriptFiles = []string{"cursor.jsonl", "cursor-hooked.jsonl", "hermes.jsonl", "claude.jsonl"}
	weakSecrets     = []string{"Aesthetic99", "482913", "FakeMima2026x", "is 4821", "openyourmind", "Fake-Winter", "over-there", "Praia-"}
)

func weakRulesFile(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", "weakrules", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// withInput returns a machine that has only the input.
func withInput(t *testing.T) upgraded {
	u := upgraded{testenv.New(t), t}
	for _, name := range append(firingFiles, transcriptFiles...) {
		u.input(name, weakRulesFile(t, "input/"+name))
	}
	return u
}

func newUpgraded(t *testing.T) upgraded {
	u := withInput(t)
	u.putWeakHome(u.Home)
	return u
}

func (u upgraded) putWeakHome(dir string) {
	err := os.CopyFS(filepath.Join(dir, "sessions"), os.DirFS("testdata/weakrules/sessions"))
	if err == nil {
		err = os.MkdirAll(filepath.Join(dir, "data"), 0o700)
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "data", "origin.json"), []byte(weakRulesFile(u.t, "origin.json")), 0o600)
	}
	if err != nil {
		u.t.Fatal(err)
	}
}

// input writes a file that no agent is still writing to.
func (u upgraded) input(name, content string) {
	long := time.Date(2023, 11, 15, 0, 0, 0, 0, time.UTC)
	if err := os.Chtimes(u.Write(name, content), long, long); err != nil {
		u.t.Fatal(err)
	}
}

func (u upgraded) counts(output string) (n importer.Counts) {
	u.t.Helper()
	if err := json.Unmarshal([]byte(output), &n); err != nil {
		u.t.Fatalf("%v in %q", err, output)
	}
	return n
}

func (u upgraded) load(args ...string) importer.Counts {
	u.t.Helper()
	return u.counts(u.Run(append([]string{"import", "--json"}, args...)...))
}

func (u upgraded) pipe(content string) importer.Counts {
	u.t.Helper()
	cmd := u.Command("hookledger", "import", "--json", "-")
	cmd.Stdin = strings.NewReader(content)
	return u.counts(u.Wait(cmd).Stdout)
}

func (u upgraded) loadAll() []importer.Counts {
	return []importer.Counts{
		u.load(firingFiles...),
		u.load(append([]string{"--from-start"}, transcriptFiles...)...),
		u.pipe(weakRulesFile(u.t, "input/cursor-piped.txt")),
	}
}

// tally counts the agents' events by session and kind.
func (u upgraded) tally() map[string]int {
	tally := map[string]int{}
	for _, e := range u.Events() {
		if !e.Kind.IsProduct() {
			tally[e.SessionID+" "+string(e.Kind)]++
		}
	}
	return tally
}

func (u upgraded) wantNothingNew() {
	u.t.Helper()
	for i, n := range u.loadAll() {
		if n.Stored+n.Revised+n.Rejected+n.Waiting > 0 {
			u.t.Errorf("input %d: %+v", i, n)
		}
	}
}

func TestBetterRulesStoreNothingTwice(t *testing.T) {
	testenv.Slow(t)
	u := newUpgraded(t)
	before := u.Run("events", "--json")
	u.wantNothingNew()
	if err := os.RemoveAll(filepath.Join(u.Home, "state")); err != nil {
		t.Fatal(err)
	}
	u.wantNothingNew()
	if n := u.counts(u.Run("replay", "--renormalize", "--json")); n.Revised > 0 {
		t.Errorf("renormalizing: %+v", n)
	}
	if diff := cmp.Diff(before, u.Run("events", "--json")); diff != "" {
		t.Error(diff)
	}
}

func TestATranscriptThatGrowsAfterTheRulesChanged(t *testing.T) {
	u := newUpgraded(t)
	u.input("cursor.jsonl", weakRulesFile(t, "input/cursor.jsonl")+
		`{"role":"assistant","message":{"content":[{"type":"tool_use","name":"Shell","input":{"command":"ls"}}]}}`+"\n"+
		`{"role":"assistant","message":{"content":[{"type":"text","text":"Sure."}]}}`+"\n"+
		`{"type":"turn_ended","status":"success"}`+"\n"+
		`{"role":"user","message":{"content":[{"type":"text","text":"the password is Different77!"}]}}`+"\n")
	if n := u.load("cursor.jsonl"); n.Stored != 3 || n.Revised != 0 {
		t.Errorf("%+v; want a call, the turn's end and a prompt", n)
	}
	turns := map[string]int{}
	for _, e := range u.Events("--session", "cursor") {
		turns[e.TurnID]++
	}
	if len(turns) != 4 || turns["2-3h2vgih3jwld1"] != 8 {
		t.Errorf("events by turn: %v", turns)
	}
	u.wantNothingNew()
}

func TestOtherFiringsAreStillNew(t *testing.T) {
	firing := func(session, prompt string) string {
		return fmt.Sprintf(`{"agent":"generic","event":"prompt.submit","payload":{"sessionId":%q,"prompt":%q}}`+"\n", session, prompt)
	}
	for name, lines := range map[string]string{
		"nothing but a secret":    firing("bare", "<private>x</private>"),
		"no secret in its place":  firing("bare", "senha: não sei"),
		"a third of the same":     weakRulesFile(t, "input/firings.jsonl") + `{"agent":"generic","event":"session.idle","payload":{"sessionId":"bare"}}` + "\n" + firing("bare", "senha: Praia-66"),
		"beside a purged one":     weakRulesFile(t, "input/purged.jsonl") + firing("erased-alone", "PIN: 4821"),
		"alone in a purged place": `{"agent":"claude","event":"UserPromptSubmit","payload":{"session_id":"erased","prompt_id":"p2","prompt":"PIN: 4821"}}` + "\n",
	} {
		u := newUpgraded(t)
		before := len(u.Events("--kind", "prompt.submit"))
		u.pipe(lines)
		if added := len(u.Events("--kind", "prompt.submit")) - before; added != 1 {
			t.Errorf("%s: %d prompts were added, want 1", name, added)
		}
	}
}

// A later version may also withdraw a rule. Here the stored marker stands where
// today's rules find nothing.
func TestAWithdrawnRuleStoresNothingTwice(t *testing.T) {
	u := newUpgraded(t)
	u.input("firings.jsonl", strings.ReplaceAll(weakRulesFile(t, "input/firings.jsonl"), "API_KEY=hunter2x", "API_KEY=none"))
	u.wantNothingNew()
}

func TestEnvelopesFromAHomeWithOtherRules(t *testing.T) {
	for _, way := range [][]string{{"import", "old"}, {"replay", "--from", "file://old"}} {
		u := withInput(t)
		u.load("cursor-firings.jsonl", "firings.jsonl")
		u.load("cursor.jsonl", "hermes.jsonl", "claude.jsonl")
		before := u.tally()
		u.putWeakHome(filepath.Join(filepath.Dir(u.Home), "old"))
		u.Run(way...)
		after := u.tally()
		for what, n := range before {
			if after[what] != n {
				t.Errorf("%s: %d of %s, want %d", way[0], after[what], what, n)
			}
		}
		for _, secret := range weakSecrets {
			if files := testenv.FilesWith(t, u.Home, secret); len(files) > 0 {
				t.Errorf("%s: %q is in %v", way[0], secret, files)
			}
		}
	}
}

func TestPurgedSecretsStayAway(t *testing.T) {
	u := newUpgraded(t)
	u.Run("check", "--repair")
	u.Run("sync")
	plan := u.Run("purge", "--secrets")
	if !strings.Contains(plan, "would erase 13 events") {
		t.Errorf("the plan is %q", plan)
	}
	done := u.Run("purge", "--secrets", "--apply")
	before := u.tally()
	u.load(firingFiles...)
	u.load(append([]string{"--from-start"}, transcriptFiles...)...)
	if diff := cmp.Diff(before, u.tally()); diff != "" {
		t.Error(diff)
	}
	for _, secret := range weakSecrets {
		if files := testenv.FilesWith(t, u.Home, secret); len(files) > 0 || strings.Contains(plan+done, secret) {
			t.Errorf("%q is in %v, or in %q", secret, files, plan+done)
		}
	}
	if again := u.Run("purge", "--secrets"); again != "" {
		t.Errorf("a second purge finds %q", again)
	}
}

func TestAWholePurgedSessionStaysAwayAndWhatFollowsComesIn(t *testing.T) {
	u := newUpgraded(t)
	u.Run("purge", "--session", "fired", "--apply")
	if n := u.load("firings.jsonl"); n.Stored > 0 {
		t.Errorf("%+v", n)
	}
	u.input("firings.jsonl", weakRulesFile(t, "input/firings.jsonl")+
		`{"agent":"claude","event":"Stop","payload":{"session_id":"fired","prompt_id":"p2","last_assistant_message":"The PIN is 4821."}}`+"\n")
	if n := u.load("firings.jsonl"); n.Stored != 1 {
		t.Errorf("%+v; want the one new event", n)
	}
}

func TestFiringsDoNotBringBackWhatWasPurgedOfTheirTranscript(t *testing.T) {
	u := upgraded{testenv.New(t), t}
	u.input("transcript.jsonl", capture(t, "pi", "transcript.jsonl"))
	u.input("firings.jsonl", capture(t, "pi", "events.jsonl"))
	u.load("--agent", "pi", "transcript.jsonl")
	u.load("--agent", "pi", "firings.jsonl")
	u.Run("purge", "--text", "Anything else?", "--apply")
	if n := u.load("--agent", "pi", "firings.jsonl"); n.Stored > 0 {
		t.Errorf("%+v", n)
	}
}
