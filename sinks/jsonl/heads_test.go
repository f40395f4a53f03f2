package jsonl

import (
	"fmt"
	"slices"
	"testing"

	"github.com/hookledger/hookledger/sinks"
)

func TestManySessionsAreListedInOrderAndAllVisited(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var want []string
	for n := range 3 * sessionsAtOnce {
		session := fmt.Sprintf("s%02d", n)
		r.add(samples(session, 1, 2)...)
		want = append(want, session, session)
	}
	visit := func(from sinks.Cursor) (sessions []string, end sinks.Cursor) {
		end, err := r.VisitHeads(t.Context(), from, func(e *event) { sessions = append(sessions, e.SessionID) })
		r.must(err)
		slices.Sort(sessions)
		return sessions, end
	}
	visited, end := visit("")
	events, endOfRead := r.read("")
	var read []string
	for _, e := range events {
		read = append(read, e.SessionID)
	}
	if !slices.Equal(visited, want) || !slices.Equal(read, want) || end != endOfRead {
		t.Fatalf("visited %v up to %s and read %v up to %s, want %v", visited, end, read, endOfRead, want)
	}
	if visited, next := visit(end); len(visited) > 0 || next != end {
		t.Errorf("with nothing new, visited %v up to %s", visited, next)
	}
	r.add(samples("s01", 3, 3)...)
	if visited, _ := visit(end); !slices.Equal(visited, []string{"s01"}) {
		t.Errorf("after one more event, visited %v", visited)
	}
}

func TestReadHookedLeavesOutOnlyCompressedHistory(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	imported := samples("s", 1, 4)
	for i := range imported {
		imported[i].Via = "transcript"
	}
	r.add(imported[:2]...)
	r.compress()
	r.add(imported[2])
	r.add(samples("s", 5, 5)...)
	r.compress()
	r.add(imported[3])
	var got []int64
	var end sinks.Cursor
	r.must(r.ReadHooked(t.Context(), "", func(batch []event, next sinks.Cursor) error {
		for _, e := range batch {
			got = append(got, e.Seq)
		}
		end = next
		return nil
	}))
	if _, endOfRead := r.read(""); !slices.Equal(got, []int64{3, 5, 4}) || end != endOfRead {
		t.Errorf("read seqs %v up to %s, want 3, 5 and 4 up to %s", got, end, endOfRead)
	}
}
