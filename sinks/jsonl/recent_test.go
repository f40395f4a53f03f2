package jsonl_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/sinks/sinktest"
	"github.com/hookledger/hookledger/taxonomy"
)

func TestRecentStartsAtAPromptAndGivesEachKeyOnce(t *testing.T) {
	l, err := jsonl.Open(t.TempDir(), jsonl.Options{})
	if err != nil {
		t.Fatal(err)
	}
	start := time.Date(2026, 1, 2, 3, 4, 0, 0, time.UTC)
	var batch []envelope.HookEventEnvelope
	for i := range 6 {
		e := sinktest.Sample("s", i+1)
		e.OccurredAt, e.Kind, e.TurnID = start.Add(time.Duration(i)*time.Minute), taxonomy.PromptSubmit, fmt.Sprint(i)
		if i%2 == 1 { // so large that the first look back does not reach its prompt
			e.Kind, e.Data.Response = taxonomy.TurnEnd, strings.Repeat("a ", 40_000)
		}
		batch = append(batch, e)
	}
	for _, i := range []int{0, 4} {
		revised := batch[i]
		revised.Revision, revised.TurnID = 1, revised.TurnID+"*"
		batch = append(batch, revised)
	}
	if _, err := l.Append(t.Context(), batch); err != nil {
		t.Fatal(err)
	}
	for minute, want := range map[int]string{9: "4* 5 ", 4: "2 3 4* 5 ", 0: "0* 1 2 3 4* 5 "} {
		got := ""
		err := l.Recent(t.Context(), batch[0].Agent, "s", start.Add(time.Duration(minute)*time.Minute), func(e *envelope.HookEventEnvelope) error {
			got += e.TurnID + " "
			return nil
		})
		if got != want || err != nil {
			t.Errorf("before minute %d: got %q, %v; want %q", minute, got, err, want)
		}
	}
}
