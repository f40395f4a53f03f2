package syncer_test

import (
	"database/sql"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/syncer"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

func TestReadCurrentOutwaitsAnotherProcess(t *testing.T) {
	m := testenv.New(t)
	m.Hook(turn("s1"), "generic")
	m.Run("sessions")
	m.Hook(turn("s2"), "generic")
	ledger, err := jsonl.Open(m.Home, jsonl.Options{})
	check(t, err)
	s := &syncer.Syncer{
		Home: home.Home{Dir: m.Home, Getenv: func(string) string { return "" }}, Ledger: ledger,
		Projectors: []projector.Projector{sessions.New()}, Warn: func(err error) { t.Error(err) },
	}
	synctest.Test(t, func(t *testing.T) {
		var found []sessions.Heading
		done := make(chan error)
		check(t, projector.Exclusive(t.Context(), s.Home.Projections(), func() error {
			go func() {
				done <- s.ReadCurrent(t.Context(), sessions.Name, func(tx *sql.Tx) (err error) {
					found, err = sessions.HeadingsNamed(t.Context(), tx, "s2")
					return err
				})
			}()
			time.Sleep(15 * time.Second) // longer than Read waits
			return nil
		}))
		check(t, <-done)
		if len(found) != 1 {
			t.Errorf("found %v", found)
		}
	})
}
