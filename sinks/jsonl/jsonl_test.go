package jsonl

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/property"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
	"github.com/hookledger/hookledger/sinks/sinktest"
	"github.com/hookledger/hookledger/taxonomy"
)

type event = envelope.HookEventEnvelope

// A rig is a ledger in a scratch home.
type rig struct {
	*Ledger
	t       *testing.T
	home    string
	damaged []Problem
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, home: t.TempDir()}
	var err error
	r.Ledger, err = Open(r.home, Options{Damaged: r.noteDamage})
	r.must(err)
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) live(session string) string {
	return r.store.SessionPath(store.RefOf("generic", session), store.LiveFile)
}

// add appends, and returns how many were new.
func (r *rig) add(batch ...event) (stored int) {
	r.t.Helper()
	results, err := r.Append(r.t.Context(), batch)
	r.must(err)
	for _, result := range results {
		r.must(result.Reason)
		if result.Outcome == sinks.Stored {
			stored++
		}
	}
	return stored
}

func (r *rig) events(q Query) (all []event) {
	r.t.Helper()
	r.must(r.Events(r.t.Context(), q, func(e *event) error { all = append(all, *e); return nil }))
	return all
}

func (r *rig) read(from sinks.Cursor) (all []event, end sinks.Cursor) {
	r.t.Helper()
	end = from
	r.must(r.Read(r.t.Context(), from, func(batch []event, next sinks.Cursor) error {
		all, end = append(all, batch...), next
		return nil
	}))
	return all, end
}

func (r *rig) compress() {
	r.t.Helper()
	_, err := r.Compress(r.t.Context(), time.Now().Add(time.Hour))
	r.must(err)
}

func (r *rig) wantSound() {
	r.t.Helper()
	if report, err := r.Check(r.t.Context()); err != nil || len(report.Problems) > 0 {
		r.t.Errorf("Check = %v, %v", report.Problems, err)
	}
}

func (r *rig) wantTurns(events []event, want string) {
	r.t.Helper()
	var turns []string
	for _, e := range events {
		turns = append(turns, e.TurnID)
	}
	if got := strings.Join(turns, " "); got != want {
		r.t.Errorf("turns = %.200q, want %q", got, want)
	}
}

func samples(session string, from, to int) (batch []event) {
	for n := from; n <= to; n++ {
		batch = append(batch, sinktest.Sample(session, n))
	}
	return batch
}

// fired is an event as a hook hands it over.
func fired(kind taxonomy.Kind, text string) *event {
	e := sinktest.Sample("s", 1)
	e.Origin, e.Seq, e.Kind, e.TurnID = "", 0, kind, text
	e.IdempotencyKey = envelope.Identity{}.Key(&e)
	return &e
}

func TestLedgerPassesTheSuite(t *testing.T) {
	sinktest.Run(t, func(t *testing.T) sinktest.Backend {
		r := newRig(t)
		return sinktest.Backend{Sink: r, Source: r, DropsRepeats: true}
	})
}

func TestFilePassesTheSuite(t *testing.T) {
	sinktest.Run(t, func(t *testing.T) sinktest.Backend {
		f := NewFile(filepath.Join(t.TempDir(), "new", "events.jsonl"), FileOptions{})
		return sinktest.Backend{Sink: f, Source: f, DropsRepeats: true}
	})
}

// The ledger must count repeats as envelope.Repeats does, whatever happens to
// its files in between.
func TestRepeatCountsMatchTheModel(t *testing.T) {
	testenv.Slow(t)
	property.Check(t, func(rt *rapid.T) {
		r, model := newRig(t), envelope.Repeats{}
		var seq int64
		for _, step := range rapid.SliceOfN(rapid.IntRange(0, 31), 20, 60).Draw(rt, "steps") {
			switch step {
			case 30:
				r.must(os.RemoveAll(filepath.Join(r.home, "state")))
				continue
			case 31:
				r.compress()
				continue
			}
			e := fired([]taxonomy.Kind{taxonomy.PromptSubmit, taxonomy.SessionIdle, taxonomy.ToolBefore}[step%3], fmt.Sprint(step%2))
			repeatable := e.Kind != taxonomy.ToolBefore
			key, isNew := model.Next(e.Kind, e.IdempotencyKey, repeatable)
			outcome, err := r.Record(t.Context(), e, repeatable)
			if isNew {
				seq++
			}
			if err != nil || e.IdempotencyKey != key || (outcome == sinks.Stored) != isNew || isNew && e.Seq != seq {
				rt.Fatalf("Record = %s, %v, seq %d, key %s; want new = %v, seq %d, key %s", outcome, err, e.Seq, e.IdempotencyKey, isNew, seq, key)
			}
		}
	})
}

func TestOnlyHooksSeparateRepeats(t *testing.T) {
	r := newRig(t)
	_, err := r.Record(t.Context(), fired(taxonomy.PromptSubmit, "yes"), true)
	r.must(err)
	history, revision := sinktest.Sample("s", 2), sinktest.Sample("s", 3)
	history.Via, revision.Revision = envelope.ViaHistory, 1
	r.add(history, revision)
	if outcome, err := r.Record(t.Context(), fired(taxonomy.PromptSubmit, "yes"), true); outcome != sinks.Duplicate {
		t.Errorf("Record = %s, %v; want a duplicate", outcome, err)
	}
}

func TestAWriterKilledAtAnyByte(t *testing.T) {
	testenv.Slow(t)
	r, batch := newRig(t), samples("s", 1, 3)
	r.add(batch[0])
	first, _ := os.ReadFile(r.live("s"))
	indexPath := r.store.IndexPath(store.RefOf("generic", "s"))
	index, _ := os.ReadFile(indexPath)
	second, _ := batch[1].MarshalJSON()
	aside := filepath.Join(filepath.Dir(r.live("s")), store.DamagedFile)

	for cut := 1; cut <= len(second); cut++ {
		r.must(errors.Join(os.WriteFile(r.live("s"), slices.Concat(first, second[:cut]), 0o600), os.WriteFile(indexPath, index, 0o600)))
		r.wantTurns(r.events(Query{}), "t1")
		for _, e := range []event{batch[2], batch[0], batch[1]} {
			e.Kind = taxonomy.PromptSubmit // which is not synced, and so keeps this test quick
			_, err := r.Record(t.Context(), &e, false)
			r.must(err)
		}
		r.wantTurns(r.events(Query{}), "t1 t2 t3")
		if kept, _ := os.ReadFile(aside); string(kept) != string(second[:cut])+"\n" || len(r.damaged) > 0 {
			t.Fatalf("cut at %d: set aside %q; damage: %v", cut, kept, r.damaged)
		}
		r.must(os.Remove(aside))
	}
}

func TestABadIndexCausesNoDuplicatesAndNoLoss(t *testing.T) {
	const n = 600 // several pages
	for name, harm := range map[string]func(old, index []byte) []byte{
		"empty":               func(_, _ []byte) []byte { return nil },
		"stale":               func(old, _ []byte) []byte { return old },
		"cut short":           func(_, index []byte) []byte { return index[:len(index)/2] },
		"garbage":             func(_, index []byte) []byte { return []byte(strings.Repeat("junk", len(index)/4)) },
		"a page is zeroed":    func(_, index []byte) []byte { clear(index[3*4096 : 4*4096]); return index },
		"the pages are stale": func(old, index []byte) []byte { copy(index[4096:], old[4096:]); return index },
		"the header is stale": func(old, index []byte) []byte { copy(index[:4096], old); return index },
	} {
		r := newRig(t)
		path := r.store.IndexPath(store.RefOf("generic", "s"))
		r.add(samples("s", 1, n/2)...)
		old, _ := os.ReadFile(path)
		r.add(samples("s", n/2+1, n)...)
		index, _ := os.ReadFile(path)
		r.must(os.WriteFile(path, harm(old, index), 0o600))
		if stored := r.add(samples("s", 1, n+1)...); stored != 1 {
			t.Errorf("%s: stored %d, want 1", name, stored)
		}
		r.wantSound()
	}

	// An index that is ahead of its ledger must not keep the missing events out.
	r := newRig(t)
	r.add(samples("s", 1, 2)...)
	backup, _ := os.ReadFile(r.live("s"))
	r.add(samples("s", 3, 5)...)
	r.must(os.WriteFile(r.live("s"), backup, 0o600))
	if stored := r.add(samples("s", 1, 5)...); stored != 3 {
		t.Errorf("after a restore: stored %d, want 3", stored)
	}
}

func TestEventsMeetAStuckLock(t *testing.T) {
	r := newRig(t)
	unlock, err := r.store.Lock(t.Context(), store.RefOf("generic", "s"), 0)
	r.must(err)
	for _, kind := range []taxonomy.Kind{taxonomy.PromptSubmit, taxonomy.PromptSubmit, taxonomy.TurnEnd, taxonomy.PromptSubmit} {
		if outcome, err := r.Record(t.Context(), fired(kind, string(kind)), true); outcome != sinks.Stored || err == nil {
			t.Fatalf("Record = %q, %v; want it spooled", outcome, err)
		}
	}
	unlock()
	r.wantTurns(r.events(Query{}), "prompt.submit turn.end prompt.submit")
	r.wantSound()
}

func TestReadersSeeOneEventPerKeyInOrder(t *testing.T) {
	r, batch := newRig(t), samples("s", 1, 4)
	batch[1].OccurredAt = batch[0].OccurredAt.Add(-time.Hour) // the clock jumped
	revised, partial := batch[0], batch[0].MetadataOnly()
	revised.Revision, revised.TurnID, partial.Revision = 1, "t1'", 2
	other := sinktest.Sample("s", 9)
	other.Origin, other.Seq, other.OccurredAt = "other", 1, batch[2].OccurredAt.Add(time.Millisecond)
	r.add(batch[3], batch[2], other, batch[1], partial, revised, batch[0])
	r.add(samples("s2", 100, 101)...)

	r.wantTurns(r.events(Query{}), "t1' t2 t3 t9 t4 t100 t101")
	r.wantTurns(r.events(Query{Session: "s", Original: true}), "t1 t2 t3 t9 t4")
	r.wantTurns(r.events(Query{Last: 3}), "t4 t100 t101")
	r.wantTurns(r.events(Query{Since: batch[2].OccurredAt, Until: batch[3].OccurredAt, Kinds: []taxonomy.Kind{"turn"}}), "t3 t9")
	r.wantTurns(r.events(Query{Kinds: []taxonomy.Kind{"tur"}}), "")
}

func TestASessionLargerThanTheWindow(t *testing.T) {
	testenv.Slow(t)
	r, batch := newRig(t), samples("s", 1, 3*maxHeldBytes/400_000/2)
	for i := range batch {
		batch[i].Data.Response = strings.Repeat("x", 400_000)
	}
	revised := batch[0]
	revised.Revision = 1
	r.add(append(slices.Clone(batch), revised)...)
	got := r.events(Query{})
	batch[0] = revised
	if !slices.EqualFunc(got, batch, func(a, b event) bool { return a.ID == b.ID && a.Revision == b.Revision }) {
		t.Errorf("got %d events, or not the right ones; want %d", len(got), len(batch))
	}
}

func TestCursorsSurvive(t *testing.T) {
	r := newRig(t)
	r.add(samples("s", 1, 3)...)
	_, cursor := r.read("")
	for i, upset := range []func(){
		r.compress,
		func() { r.must(os.RemoveAll(filepath.Join(r.home, "state"))) },
		func() {
			_, err := r.Purge(t.Context(), Selection{Text: "prompt 2"}, time.Now())
			r.must(err)
		},
	} {
		n := 4 + 2*i
		r.add(sinktest.Sample("s", n))
		upset()
		r.add(sinktest.Sample("s", n+1))
		var got []event
		got, cursor = r.read(cursor)
		r.wantTurns(got, fmt.Sprintf("t%d t%d", n, n+1))
	}
	all, _ := r.read("")
	r.wantTurns(all, "t1 t3 t4 t5 t6 t7 t8 t9")
}

func TestCheckAndRepair(t *testing.T) {
	r, start := newRig(t), fired(taxonomy.SessionStart, "start")
	r.add(*start, sinktest.Sample("s", 2))
	good, _ := os.ReadFile(r.live("s"))
	stray, _ := sinktest.Sample("elsewhere", 7).MarshalJSON()
	lines := strings.SplitAfter(string(good), "\n")
	bad := []string{"not json\n", strings.Replace(lines[1], `"id":"0`, `"id":"x`, 1), lines[0], string(stray) + "\n", strings.Repeat("y", envelope.MaxLine+1) + "\n", `{"cut`}
	r.must(os.WriteFile(r.live("s"), []byte(lines[0]+lines[1]+strings.Join(bad, "")), 0o600))
	r.must(os.WriteFile(r.store.SessionIndexPath(), []byte("{\n"), 0o600))

	report, err := r.Check(t.Context())
	r.must(err)
	var got []string
	for _, p := range report.Problems {
		got = append(got, fmt.Sprintf("%s:%d: %s", filepath.Base(p.Path), p.Line, p.Message))
	}
	if want := []string{
		"events.jsonl:3: invalid JSON at byte 1", "events.jsonl:4: id must be a ULID", "events.jsonl:5: the event is stored twice",
		"events.jsonl:6: the event belongs to another session", "events.jsonl:7: the line is longer than 512 KiB", "events.jsonl:8: the last line is cut off",
		"session_index.jsonl:1: the line is damaged or repeated", "session_index.jsonl:0: no line for session generic/s",
	}; !slices.Equal(got, want) {
		t.Errorf("problems:\n%s", strings.Join(got, "\n"))
	}

	_, err = r.Repair(t.Context())
	r.must(err)
	r.wantSound()
	r.wantTurns(r.events(Query{}), "start t2 t7")
	aside, _ := os.ReadFile(filepath.Join(filepath.Dir(r.live("s")), store.DamagedFile))
	for _, line := range bad {
		if !strings.Contains(string(aside), line) {
			t.Errorf("%.40q was not set aside", line)
		}
	}
}

func TestAHomeOfANewerFormatIsLeftAlone(t *testing.T) {
	home := t.TempDir()
	origin := filepath.Join(home, "data", "origin.json")
	if err := errors.Join(os.Mkdir(filepath.Dir(origin), 0o700), os.WriteFile(origin, []byte("\ufeff"+`{"origin":"o","format":2}`), 0o600)); err != nil {
		t.Fatal(err)
	}
	_, openErr := Open(home, Options{})
	_, recordErr := store.New(home, store.Options{}).Record(t.Context(), fired(taxonomy.TurnEnd, "t"), true)
	files, _ := fs.Glob(os.DirFS(home), "*/*")
	if !errors.Is(openErr, store.ErrNewerFormat) || !errors.Is(recordErr, store.ErrNewerFormat) || len(files) != 1 {
		t.Errorf("Open: %v; Record: %v; files: %v", openErr, recordErr, files)
	}
}

func (r *rig) noteDamage(err error) {
	p, _ := errors.AsType[Problem](err)
	r.damaged = append(r.damaged, p)
}
