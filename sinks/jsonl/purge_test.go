package jsonl

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
	"github.com/hookledger/hookledger/sinks/sinktest"
	"github.com/hookledger/hookledger/taxonomy"
)

func TestCompressedSessionsStillWork(t *testing.T) {
	r := newRig(t)
	r.add(samples("s", 1, 3)...)
	busy := sinktest.Sample("busy", 9)
	busy.OccurredAt = time.Now()
	r.add(busy)
	done, err := r.Compress(t.Context(), time.Now().Add(-time.Hour))
	if _, statErr := os.Stat(r.live("s")); err != nil || done.Sessions != 1 || done.After >= done.Before || statErr == nil {
		t.Fatalf("Compress = %+v, %v", done, err)
	}
	if stored := r.add(samples("s", 1, 4)...); stored != 1 {
		t.Errorf("stored %d, want 1", stored)
	}
	r.compress()
	r.wantTurns(r.events(Query{}), "t1 t2 t3 t4 t9")
	r.wantSound()
}

// Each case is what a kill leaves at one step of compressing.
func TestCompressGoesOnAfterAKill(t *testing.T) {
	for _, compressed := range []bool{false, true} {
		r, ref := newRig(t), store.RefOf("generic", "s")
		r.add(samples("s", 1, 2)...)
		lines, _ := os.ReadFile(r.live("s"))
		if compressed {
			r.compress()
		} else {
			r.must(os.Remove(r.live("s")))
		}
		r.must(os.WriteFile(r.store.PartPath(ref, 0, 2), lines, 0o600))
		r.must(os.WriteFile(r.store.SessionPath(ref, ".hookledger-1.tmp"), lines, 0o600))

		if stored := r.add(samples("s", 1, 3)...); stored != 1 {
			t.Errorf("stored %d, want 1", stored)
		}
		r.wantTurns(r.events(Query{}), "t1 t2 t3")
		r.compress()
		r.wantTurns(r.events(Query{}), "t1 t2 t3")
		if left := r.leftovers(ref, false); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	}
}

func TestADamagedPartIsReportedAndHidesNothingElse(t *testing.T) {
	r := newRig(t)
	r.add(samples("a", 1, 50)...)
	r.compress()
	r.add(sinktest.Sample("a", 51), sinktest.Sample("b", 52))
	part := r.store.PartPath(store.RefOf("generic", "a"), 0, 50) + store.CompressedSuffix
	info, _ := os.Stat(part)
	r.must(os.Truncate(part, info.Size()-20))
	r.wantTurns(r.events(Query{}), "t51 t52")
	if report, _ := r.Check(t.Context()); len(r.damaged) != 1 || len(report.Problems) != 1 || report.Problems[0].Path != part {
		t.Errorf("readers reported %v, and Check %v", r.damaged, report.Problems)
	}
}

func TestPurgeLeavesTheTextNowhere(t *testing.T) {
	const text = `zebra "crossing"`
	quoted, _ := json.Marshal(text)
	nested, _ := json.Marshal(string(quoted))
	r, batch := newRig(t), samples("s", 1, 6)
	batch[0].Kind, batch[0].Routing.Model = taxonomy.SessionStart, text
	batch[1].Raw = nested
	batch[2].Raw = json.RawMessage(`[` + string(quoted) + `,"` + strings.Repeat("x", envelope.MaxLine) + `"]`)
	batch[3].Raw = json.RawMessage(`"` + strings.Repeat("y", envelope.MaxLine) + `"`)
	batch[4].Data.Prompt = text
	revised := sinktest.Sample("s", 5) // only its first revision has the text
	revised.Revision = 1
	r.add(batch[:5]...)
	r.compress()
	r.add(batch[5], revised, sinktest.Sample("other", 7))
	live, _ := os.ReadFile(r.live("other"))
	r.must(os.WriteFile(r.live("other"), append(live, "junk "+text+"\ncut "+text...), 0o600))
	r.must(os.WriteFile(filepath.Join(filepath.Dir(r.live("s")), ".hookledger-1.tmp"), []byte(text), 0o600))

	planned, err := r.PlanPurge(t.Context(), Selection{Text: text})
	r.must(err)
	if len(planned) != 1 || len(planned[0].Keys) != 4 || len(testenv.FilesWith(t, r.home, "zebra")) == 0 {
		t.Fatalf("PlanPurge = %+v, or it erased", planned)
	}
	now := time.Now()
	_, err = r.Purge(t.Context(), Selection{Text: text}, now)
	r.must(err)
	r.must(os.RemoveAll(filepath.Join(r.home, "state")))
	again := batch[4]
	again.Revision = 2
	if stored := r.add(append(batch, again, again.MetadataOnly())...); stored != 0 {
		t.Errorf("%d purged events came back", stored)
	}
	if files := testenv.FilesWith(t, r.home, "zebra"); len(files) > 0 {
		t.Errorf("the text is still in %v", files)
	}
	r.wantTurns(r.events(Query{}), "t4 t6 t7")
	r.wantSound()
	if at, err := r.PurgedAt("generic", "s"); err != nil || !at.Equal(now) {
		t.Errorf("PurgedAt = %v, %v", at, err)
	}
}

func TestACopiedTombstoneErasesNothing(t *testing.T) {
	r, e := newRig(t), sinktest.Sample("s", 1)
	tombstone := e
	tombstone.Purged = true
	r.add(e, tombstone)
	r.wantTurns(r.events(Query{}), "t1")
}

func TestPurgeFindsATextInAnySpellingAndOnlyInContent(t *testing.T) {
	for _, c := range []struct {
		text, raw string
		want      int
	}{
		{`k9&Zq7/mN`, `{"stdout":"{\"w\":\"k9\\u0026Zq7\\/mN\"}"}`, 1},
		{`k9&Zq7/mN`, `{"stdout":"k9\\\\u0026Zq7\\\\\\/mN"}`, 1},
		{`k9&Zq7/mN`, `{"stdout":"k9\\u0026Zq7\\/mM"}`, 0},
		{`Zq7mN`, `{"stdout":"Z\\u00717mN"}`, 1},
		{`пароль😀`, `{"stdout":"\\u043f\\u0430\\u0440\\u043E\\u043b\\u044c\\ud83d\\ude00"}`, 1},
		{"one\ntwo", `{"stdout":"one\r\ntwo"}`, 1},
		{"one\r\ntwo", `{"stdout":"one\ntwo"}`, 1},
		{"one\ntwo", `{"stdout":"[\"one\\r\\ntwo\"]"}`, 1},
		{"one\ntwo", `{"stdout":"onetwo"}`, 0},
		{`C:\new\u`, `{"stdout":"C:\\new\\u"}`, 1},
		{`one\ntwo`, `{"stdout":"one\ntwo"}`, 1}, // as events --json shows it
		{"caf\xe9s", `{"stdout":"caf\ufffds"}`, 1},
		{"90210417", `{"pin":90210417}`, 1},
		{"Zq7mN", `{"tokens":{"Zq7mN":true}}`, 1},
		{"schema_version", `{}`, 0},
		{"session", `{"session_id":"s"}`, 0},
	} {
		for _, padding := range []int{0, envelope.MaxLine} { // in the line, and in a blob
			r, e := newRig(t), sinktest.Sample("s", 1)
			e.Raw = json.RawMessage(`[` + c.raw + `,"` + strings.Repeat(" ", padding) + `"]`)
			r.add(e)
			if plan, err := r.PlanPurge(t.Context(), Selection{Text: c.text}); err != nil || len(plan) != c.want {
				t.Errorf("%q in %s, padded by %d: PlanPurge = %v, %v", c.text, c.raw, padding, plan, err)
			}
		}
	}
}
