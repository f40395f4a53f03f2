package origins_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/origins"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// A scratchHome is a scratch one, with a user of the given name on this machine.
type scratchHome struct {
	t *testing.T
	home.Home
	me origins.Person
}

func newHome(t *testing.T, user string) *scratchHome {
	h := &scratchHome{t: t, Home: home.Home{Dir: t.TempDir(), Getenv: func(name string) string { return map[string]string{"USER": user}[name] }}}
	h.me = origins.Me(h.Load())
	return h
}

func (h *scratchHome) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

// open is what a new process does.
func (h *scratchHome) open() origins.Home {
	ledger, err := jsonl.Open(h.Dir, jsonl.Options{})
	h.must(err)
	return origins.Home{Home: h.Home, Settings: h.Load(), Ledger: ledger}
}

// prompt returns one that a person's hooks recorded on a day. With no origin it gets that of the home.
func prompt(origin string, by origins.Person, day int) []envelope.HookEventEnvelope {
	at := time.Date(2026, 1, day, 0, 0, 0, 0, time.UTC)
	e := envelope.HookEventEnvelope{
		SchemaVersion: 1, ID: envelope.NewID(at), Origin: origin, Seq: 1, Kind: taxonomy.PromptSubmit, Agent: "claude",
		SessionID: fmt.Sprint("s", day), OccurredAt: at, CapturedAt: at, User: by.User, Machine: by.Machine,
	}
	e.IdempotencyKey = envelope.Identity{EventID: origin + by.User}.Key(&e)
	e.Trace = envelope.NewTrace(&e, "")
	return []envelope.HookEventEnvelope{e}
}

// store appends events, and returns the home's origin.
func (h *scratchHome) store(batch []envelope.HookEventEnvelope) string {
	h.t.Helper()
	ledger := h.open().Ledger
	results, err := ledger.Append(h.t.Context(), batch)
	h.must(err)
	h.must(results[0].Reason)
	origin, err := ledger.Origin(h.t.Context())
	h.must(err)
	return origin
}

func (h *scratchHome) consume(batch []envelope.HookEventEnvelope) {
	log := origins.OpenReceived(h.Dir)
	defer log.Close()
	h.must(log.Add(origins.ReceivedFrom{ID: "team"}, batch))
	h.store(batch)
}

func (h *scratchHome) settle() jsonl.Identity {
	h.t.Helper()
	id, err := h.open().Settle(h.t.Context())
	h.must(err)
	return id
}

func (h *scratchHome) write(name, content string) {
	h.must(os.WriteFile(h.Path(name), []byte(content), 0o600))
}

// asReleased leaves the home with the one file that the first release wrote.
func (h *scratchHome) asReleased(origin string) {
	h.write("data/origin.json", fmt.Sprintf(`{"format":1,"origin":%q}`+"\n", origin))
	h.must(os.RemoveAll(h.Path("data", "origin.copy.json")))
}

var colleague = origins.Person{User: "colleague", Machine: "theirs"}

func TestALostOriginComesBack(t *testing.T) {
	damages := map[string]func(*scratchHome){
		"missing":     func(h *scratchHome) { h.must(os.Remove(h.Path("data", "origin.json"))) },
		"empty":       func(h *scratchHome) { h.write("data/origin.json", "") },
		"zero-filled": func(h *scratchHome) { h.write("data/origin.json", strings.Repeat("\x00", 57)) },
		"garbled":     func(h *scratchHome) { h.write("data/origin.json", `{"format":1,"ori\xff`) },
		"no origin":   func(h *scratchHome) { h.write("data/origin.json", `{}`) },
	}
	for damage, do := range damages {
		for _, c := range []struct {
			name                string
			released, stateless bool
			want                jsonl.Remedy
		}{{"with its copy", false, true, jsonl.FromCopy}, {"released", true, false, jsonl.FromLedger}, {"released, no state", true, true, jsonl.FromLedger}} {
			for _, hookFirst := range []bool{false, true} {
				t.Run(fmt.Sprint(damage, "/", c.name, "/hook first: ", hookFirst), func(t *testing.T) {
					t.Parallel()
					h := newHome(t, "dev")
					origin := h.store(prompt("", h.me, 1))
					h.store(prompt("imported", colleague, 2))
					h.consume(prompt("forged", h.me, 3))
					h.settle()
					if c.released {
						h.asReleased(origin)
					}
					if c.stateless {
						h.must(os.RemoveAll(h.Path("state")))
					}
					do(h)
					want := []string{origin}
					if hookFirst {
						want = slices.Compact(append(want, h.store(prompt("", h.me, 4))))
					}
					for range 2 {
						id := h.settle()
						if !slices.Equal(id.Origins(), want) || id.Repair.How != c.want {
							t.Errorf("got %+v, want the origins %v by way of %s", id, want, c.want)
						}
					}
				})
			}
		}
	}
}

func TestAnOriginThatWasReplacedInSilence(t *testing.T) {
	elsewhere := origins.Person{User: "root", Machine: "elsewhere"}
	for _, c := range []struct {
		name      string
		prepare   func(h *scratchHome)
		stateless bool
		found     bool
	}{
		{"the index proves it under any name", func(h *scratchHome) { h.store(prompt("", colleague, 1)) }, false, true},
		{"the only one with this user and machine", func(h *scratchHome) { h.store(prompt("", h.me, 1)) }, true, true},
		{"a stock name on another machine", func(h *scratchHome) { h.store(prompt("", elsewhere, 1)) }, true, false},
		{"one of two", func(h *scratchHome) { h.store(prompt("", h.me, 1)); h.store(prompt("twin", h.me, 2)) }, true, false},
		{"one that went on afterwards", func(h *scratchHome) { h.store(prompt("", h.me, 20)) }, true, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := newHome(t, "root")
			c.prepare(h)
			want := []string{"replacement", h.settle().Origin}
			if !c.found {
				want = want[:1]
			}
			h.asReleased("replacement")
			h.store(prompt("", h.me, 10))
			if c.stateless {
				h.must(os.RemoveAll(h.Path("state")))
			}
			if id := h.settle(); !slices.Equal(id.Origins(), want) {
				t.Errorf("got %+v, want the origins %v", id, want)
			}
		})
	}
}

func TestWhoseHomeItIs(t *testing.T) {
	const began = 10 // the day of this home's first event
	for _, c := range []struct {
		name, user, theirUser, theirMachine string
		theirLastDay                        int
		answer                              origins.Answer
		mine                                bool
	}{
		{"the laptop before", "dev", "dev", "old", 5, origins.Unsaid, true},
		{"a second home on this machine", "root", "root", "", 20, origins.Unsaid, true},
		{"a colleague", "dev", "colleague", "", 5, origins.Unsaid, false},
		{"a namesake who works at the same time", "dev", "dev", "old", 20, origins.Unsaid, false},
		{"a stock name", "ubuntu", "ubuntu", "old", 5, origins.Unsaid, false},
		{"another name, claimed", "dev", "before", "old", 20, origins.Mine, true},
		{"declined", "dev", "dev", "", 5, origins.NotMine, false},
	} {
		for _, form := range []string{"home", "backup", "released backup"} {
			t.Run(c.name+"/"+form, func(t *testing.T) {
				t.Parallel()
				h, other := newHome(t, c.user), newHome(t, c.theirUser)
				h.store(prompt("", h.me, began))
				owner := other.me
				if c.theirMachine != "" {
					owner.Machine = c.theirMachine
				}
				origin := "theirs"
				if form == "home" {
					origin = other.store(prompt("", owner, c.theirLastDay))
					other.consume(prompt("forged", h.me, 1))
				} else {
					other.store(prompt(origin, owner, c.theirLastDay))
				}
				if form == "backup" {
					other.store(prompt("forged", h.me, 1))
					sources, err := json.Marshal([]origins.Source{{Person: owner, Origins: []string{origin}}})
					h.must(err)
					other.write("data/backup-of.json", string(sources))
				}
				claim, err := h.open().ClaimHome(t.Context(), other.Dir, c.answer)
				h.must(err)
				if c.mine && !slices.Equal(claim.Origins, []string{origin}) || !c.mine && len(claim.Origins) > 0 {
					t.Errorf("got %+v", claim)
				}
			})
		}
	}
}

func TestEventsAloneGiveOneOriginAtMost(t *testing.T) {
	h := newHome(t, "dev")
	stamped := prompt("stamped", h.me, 1)
	stamped[0].Gateway.User = "colleague"
	var authors origins.Authors
	for _, e := range slices.Concat(prompt("own", h.me, 1), prompt("teammate", colleague, 1), prompt("unverified:own", h.me, 1), stamped) {
		authors.See(&e)
	}
	claims := func(answer origins.Answer, want ...string) {
		t.Helper()
		claim, err := h.open().ClaimEvents(t.Context(), &authors, answer)
		if err != nil || !slices.Equal(claim.Origins, want) {
			t.Errorf("got %v, %v; want %v", claim.Origins, err, want)
		}
	}
	claims(origins.Unsaid, "own")
	authors.See(&prompt("second", h.me, 2)[0])
	claims(origins.Unsaid)
	claims(origins.Mine, "own", "second")

	_, err := newHome(t, "third").open().ClaimEvents(t.Context(), &authors, origins.Mine)
	if err == nil || !strings.Contains(err.Error(), `"colleague" and "dev"`) {
		t.Errorf("claiming the events of two other users: %v", err)
	}
}
