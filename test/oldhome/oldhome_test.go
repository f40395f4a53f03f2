// Package oldhome holds every version to the homes that earlier ones wrote. The
// script "write" adds one to testdata.
package oldhome

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// A row has those fields of the listings that every version must give alike.
type row struct {
	ID         string   `json:"id"`
	Key        string   `json:"idempotency_key"`
	SessionID  string   `json:"session_id"`
	TurnID     string   `json:"turn_id"`
	Agent      string   `json:"agent"`
	Project    string   `json:"project"`
	User       string   `json:"user"`
	Turns      int      `json:"turns"`
	Type       string   `json:"type"`
	Text       string   `json:"text"`
	SourceKeys []string `json:"source_keys"`
}

// An oldHome is a copy of one, on a scratch machine.
type oldHome struct {
	*testenv.Machine
	dir string // in testdata
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// read returns a file that the old version left beside its home.
func (h oldHome) read(name string) string {
	content, err := os.ReadFile(filepath.Join(h.dir, name))
	check(h.T, err)
	if strings.HasSuffix(name, ".gz") {
		z, err := gzip.NewReader(bytes.NewReader(content))
		check(h.T, err)
		content, err = io.ReadAll(z)
		check(h.T, err)
	}
	return string(content)
}

// parse reads JSON Lines, of which there must be some.
func parse[T any](t testing.TB, lines string) (all []T) {
	t.Helper()
	for line := range strings.Lines(lines) {
		all = append(all, *new(T))
		check(t, json.Unmarshal([]byte(line), &all[len(all)-1]))
	}
	if len(all) == 0 {
		t.Fatal("there are no lines")
	}
	return all
}

func TestOldHomesOpenWhole(t *testing.T) {
	dirs, err := os.ReadDir("testdata")
	check(t, err)
	for _, dir := range dirs {
		for _, state := range []string{"with state", "without"} {
			t.Run(dir.Name()+"/"+state, func(t *testing.T) {
				t.Parallel()
				h := oldHome{testenv.New(t), filepath.Join("testdata", dir.Name())}
				check(t, os.CopyFS(h.Home, os.DirFS(filepath.Join(h.dir, "home"))))
				if state == "without" {
					check(t, os.RemoveAll(filepath.Join(h.Home, "state")))
				}
				h.wantTheSameAnswers()
				h.wantItsBlob()
				h.wantRepeatsDropped()
				h.wantItToGoOn()
				h.wantOnlyWhatIsNewSent()
				h.Run("check")
			})
		}
	}
}

func (h oldHome) wantTheSameAnswers() {
	if diff := cmp.Diff(parse[any](h.T, h.read("events.jsonl.gz")), parse[any](h.T, h.Run("events", "--json"))); diff != "" {
		h.T.Errorf("events (-then +now):\n%.5000s", diff)
	}
	for file, command := range map[string]string{
		"sessions.jsonl": "sessions", "search.jsonl": "search --limit 1 invoice rounding", "memories.jsonl": "memory list --all", "tokens.jsonl": "token list",
	} {
		then, now := parse[row](h.T, h.read(file)), parse[row](h.T, h.Run(strings.Fields(command+" --json")...))
		if file == "search.jsonl" && then[0].User == "" {
			then[0].User = "dev" // the first release left the field out of a hit
		}
		if diff := cmp.Diff(then, now); diff != "" {
			h.T.Errorf("%s (-then +now):\n%s", command, diff)
		}
	}
}

func (h oldHome) wantItsBlob() {
	events := h.Events()
	i := slices.IndexFunc(events, func(e envelope.HookEventEnvelope) bool { return e.Blob.SHA256 != "" })
	if i < 0 {
		h.T.Fatal("no event has a blob")
	}
	ledger, err := jsonl.Open(h.Home, jsonl.Options{})
	check(h.T, err)
	if blob, err := ledger.Blob(&events[i]); err != nil || bytes.Count(blob, []byte("a line of the log")) != 40_000 {
		h.T.Errorf("the blob has %d bytes: %v", len(blob), err)
	}
}

// The firings are of compressed, live, spooled and purged events.
func (h oldHome) wantRepeatsDropped() {
	type firing struct {
		Agent string `json:"agent"`
		testenv.Firing
	}
	stored := func() int { return len(h.Events("--kind", "prompt,tool,turn")) }
	before := stored()
	for _, f := range parse[firing](h.T, h.read("again.jsonl")) {
		h.Hook(string(f.Payload), f.Agent, f.Event)
	}
	if after := stored(); after != before {
		h.T.Errorf("firing again made %d events of %d", after, before)
	}
}

func (h oldHome) wantItToGoOn() {
	h.Hook(`{"session_id":"packed","prompt_id":"new","prompt":"Now the zeppelin."}`, "claude", "UserPromptSubmit")
	events := h.Events("--agent", "claude", "--session", "packed")
	if last, earlier := events[len(events)-1], events[len(events)-2]; last.TurnID != "new" || last.Origin != earlier.Origin || last.Seq != earlier.Seq+1 {
		h.T.Errorf("turn %s has seq %d of %s, after %d of %s", last.TurnID, last.Seq, last.Origin, earlier.Seq, earlier.Origin)
	}
	if hit := parse[row](h.T, h.Run("search", "--json", "zeppelin"))[0]; hit.TurnID != "new" {
		h.T.Errorf("search found %+v", hit)
	}
	if reply := h.Hook(`{"session_id":"another","source":"startup"}`, "claude", "SessionStart"); !strings.Contains(reply, "Never edit generated files") {
		h.T.Errorf("a new session was told %q", reply)
	}
}

// The sink is a file, which was taken away. So all that is in it now was sent now.
func (h oldHome) wantOnlyWhatIsNewSent() {
	h.Run("sync")
	now, err := os.ReadFile(filepath.Join(h.Home, "sent.jsonl"))
	check(h.T, err)
	times := map[string]int{}
	for _, sent := range parse[row](h.T, h.read("sent.jsonl")+string(now)) {
		times[sent.Key]++
	}
	for _, e := range h.Events() {
		if times[e.IdempotencyKey] != 1 {
			h.T.Errorf("the %s in session %s was sent %d times", e.Kind, e.SessionID, times[e.IdempotencyKey])
		}
	}
}
