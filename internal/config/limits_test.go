package config_test

import (
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/testenv"
)

func TestLimitOfPauses(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes hundreds of records")
	}
	testenv.Edge(t, "Pauses that are remembered", func(t *testing.T, n int) bool {
		home, first := config.Home{Dir: t.TempDir()}, time.Date(2026, 1, 2, 3, 0, 0, 0, time.UTC)
		for i := range n {
			from := first.Add(time.Duration(i) * time.Hour)
			if err := home.Pause(from, from.Add(time.Minute)); err != nil {
				t.Fatal(err)
			}
		}
		return home.Pauses().Cover(first)
	})
}
