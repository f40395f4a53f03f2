package jsonl

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
	"github.com/hookledger/hookledger/taxonomy"
)

func (r *rig) addFinished(batch []event, since time.Time, sessions ...string) (outcomes []sinks.Outcome) {
	r.t.Helper()
	var refs []store.Ref
	for _, session := range sessions {
		refs = append(refs, store.RefOf("generic", session))
	}
	results, err := r.AppendFinished(r.t.Context(), batch, since, refs...)
	r.must(err)
	for _, result := range results {
		outcomes = append(outcomes, result.Outcome)
	}
	return outcomes
}

func TestOnlyANewSessionThatIsOldAndFinishedGoesInCompressed(t *testing.T) {
	r := newRig(t)
	r.add(samples("known", 1, 1)...)
	since := time.Now().Add(time.Hour)
	recent := samples("recent", 1, 1)
	recent[0].OccurredAt = since.Add(time.Second)
	invalid := samples("old", 9, 9)
	invalid[0].ID = ""
	batch := slices.Concat(samples("old", 1, 2), samples("known", 1, 2), samples("open", 1, 1), recent, invalid, samples("old", 2, 3))

	got := r.addFinished(batch, since, "old", "known", "recent")
	const stored, duplicate = sinks.Stored, sinks.Duplicate
	want := []sinks.Outcome{stored, stored, duplicate, stored, stored, stored, sinks.Refused, duplicate, stored}
	if !slices.Equal(got, want) {
		t.Errorf("outcomes = %v, want %v", got, want)
	}
	for _, session := range []string{"old", "known", "open", "recent"} {
		if isPlain := fsx.MayExist(r.live(session)); isPlain == (session == "old") {
			t.Errorf("%s: has a live file = %v", session, isPlain)
		}
	}
	if all, _ := r.read(""); len(all) != 7 {
		t.Errorf("read %d events, want 7", len(all))
	}
	if n := r.add(samples("old", 1, 4)...); n != 1 {
		t.Errorf("of three known events and a new one, %d were stored", n)
	}
	r.wantSound()
}

func TestAnEventTooLargeForALineKeepsItsBlobInAFirstPart(t *testing.T) {
	r := newRig(t)
	batch := samples("s", 1, 3)
	batch[1].Raw, batch[1].Data.Prompt = nil, strings.Repeat("word ", envelope.MaxLine/4)
	r.addFinished(batch, time.Now().Add(time.Hour), "s")
	events := r.events(Query{})
	if len(events) != 3 {
		t.Fatalf("read %d events, want 3", len(events))
	}
	blob, err := r.Blob(&events[1])
	r.must(err)
	if whole, err := envelope.Decode(blob); err != nil || whole.Data.Prompt != batch[1].Data.Prompt {
		t.Errorf("the blob has a prompt of %d bytes, %v", len(whole.Data.Prompt), err)
	}
	r.wantSound()
}

func TestAKillAroundAFirstPartHeals(t *testing.T) {
	kills := map[string]struct{ part, line bool }{"before the part": {}, "before the line": {part: true}, "after the line": {true, true}}
	for moment, wrote := range kills {
		t.Run(moment, func(t *testing.T) {
			r := newRig(t)
			batch := samples("s", 1, 2)
			batch[0].Kind = taxonomy.SessionStart
			r.addFinished(batch, time.Now().Add(time.Hour), "s")
			r.wantListed(1)

			line, err := os.ReadFile(r.store.SessionIndexPath())
			r.must(err)
			r.must(fsx.WriteFile(filepath.Join(r.home, "data", "unlisted", "generic+s"), line))
			if !wrote.line {
				r.must(os.Remove(r.store.SessionIndexPath()))
			}
			if !wrote.part {
				r.must(os.Remove(r.store.PartPath(store.RefOf("generic", "s"), 0, 2) + store.CompressedSuffix))
			}
			r.read("")
			if wrote.part {
				r.wantListed(1)
			} else {
				r.wantListed(0)
			}
			r.addFinished(batch, time.Now().Add(time.Hour), "s")
			r.wantListed(1)
			r.wantSound()
		})
	}
}
