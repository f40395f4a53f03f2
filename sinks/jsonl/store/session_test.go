package store

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/sinktest"
)

func TestHooksShareOutALongIndexingAndLoseNothing(t *testing.T) {
	const stored, fromHook = 1000, 5
	s := New(t.TempDir(), Options{})
	var batch []envelope.HookEventEnvelope
	for n := 1; n <= stored; n++ {
		batch = append(batch, sinktest.Sample("s", n))
	}
	_, err := s.Append(t.Context(), batch)
	if err = errors.Join(err, os.RemoveAll(s.Path("state"))); err != nil {
		t.Fatal(err)
	}
	s.now = stepping(2 * hookIndexTimeout)
	spooled := 0
	for n := 1; n <= fromHook; n++ {
		e := sinktest.Sample("s", stored+n)
		outcome, err := s.Record(t.Context(), &e, false)
		if errors.Is(err, errIndexing) {
			spooled++
		} else if err != nil || outcome != sinks.Stored {
			t.Fatalf("Record = %s, %v", outcome, err)
		}
	}
	live, _ := os.ReadFile(s.SessionPath(RefOf("generic", "s"), LiveFile))
	if lines := strings.Count(string(live), "\n"); spooled != stored/256 || lines != stored+fromHook {
		t.Errorf("%d events were spooled, and there are %d lines", spooled, lines)
	}
}
