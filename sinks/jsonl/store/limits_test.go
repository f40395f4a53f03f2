package store

import (
	"errors"
	"os"
	"testing"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/sinks/sinktest"
)

// stepping returns a clock that moves on by d whenever it is read.
func stepping(d time.Duration) func() time.Time {
	now := time.Now()
	return func() time.Time {
		now = now.Add(d)
		return now
	}
}

// unspooled fires an event, and reports whether it went straight into the ledger.
func unspooled(t *testing.T, s *Store) bool {
	e := sinktest.Sample("s", 1000)
	_, err := s.Record(t.Context(), &e, false)
	if spooled := s.HasSpool(RefOf("generic", "s")); spooled != (err != nil) {
		t.Fatalf("spooled: %v, with %v", spooled, err)
	}
	return err == nil
}

func TestLimitsOfAHooksWaits(t *testing.T) {
	testenv.Wait(t, "Waiting for a session's lock", 700*time.Millisecond, func(t *testing.T, d time.Duration) bool {
		s := New(t.TempDir(), Options{})
		unlock, err := s.Lock(t.Context(), RefOf("generic", "s"), 0)
		if err != nil {
			t.Fatal(err)
		}
		time.AfterFunc(d, unlock)
		defer time.Sleep(d)
		return unspooled(t, s)
	})
	testenv.Wait(t, "Making a lost key index again, in one hook", time.Second, func(t *testing.T, d time.Duration) bool {
		s := New(t.TempDir(), Options{})
		batch := make([]envelope.HookEventEnvelope, 300) // enough for one look at the clock
		for i := range batch {
			batch[i] = sinktest.Sample("s", i+1)
		}
		_, err := s.Append(t.Context(), batch)
		if err = errors.Join(err, os.RemoveAll(s.Path("state"))); err != nil {
			t.Fatal(err)
		}
		s.now = stepping(d)
		return unspooled(t, s)
	})
}
