package jsonl

import (
	"os"
	"slices"
	"testing"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/sinktest"
)

func TestReadEncodedAgreesWithRead(t *testing.T) {
	r := newRig(t)
	head := sinktest.Sample("s", 1)
	head.Revision, head.Partial, head.Project, head.Cwd, head.Git.Worktree = 2, true, `a "shop"`, "/w/src", "/w"
	head.User = "dev"
	head.TurnID, head.Trace.ParentSpanID, head.Gateway.Origin = "", "", "server"
	whole := head
	head.Data = envelope.Data{}
	r.add(whole, sinktest.Sample("gone", 1))
	_, err := r.Purge(t.Context(), Selection{Query: Query{Session: "gone"}}, time.Now())
	r.must(err)
	line, _ := whole.MarshalJSON() // a failure shows below
	r.must(os.WriteFile(r.live("s"), slices.Concat(line, []byte("\n"), line[:len(line)-1], []byte("\n")), 0o600))

	var got []sinks.Encoded
	var end sinks.Cursor
	r.must(r.ReadEncoded(t.Context(), "", func(batch []sinks.Encoded, next sinks.Cursor) error {
		got, end = append(got, batch...), next
		return nil
	}))
	if want, _ := r.End(t.Context()); len(got) != 1 || len(r.damaged) != 1 || end != want {
		t.Fatalf("got %d lines and %d damaged, up to %s", len(got), len(r.damaged), end)
	}
	gotHead, _ := got[0].Head.MarshalJSON()
	if wantHead, _ := head.MarshalJSON(); string(gotHead) != string(wantHead) || string(got[0].JSON) != string(line) {
		t.Errorf("head = %s, want %s; JSON = %s", gotHead, wantHead, got[0].JSON)
	}
	has, err := r.Has(t.Context(), []event{sinktest.Sample("s", 1), sinktest.Sample("s", 2), sinktest.Sample("gone", 1)})
	if err != nil || !slices.Equal(has, []bool{true, false, true}) {
		t.Errorf("Has = %v, %v", has, err)
	}
}
