package remote

import (
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/home"
)

func TestASinceThatTheFirstReleaseMisreadIsCorrectedOnce(t *testing.T) {
	const day = 24 * time.Hour
	written := time.Now().Add(-40 * day).Truncate(time.Millisecond)
	for _, c := range []struct {
		since        string
		stored, want time.Time
	}{
		{"last 3 days", written.Add(-13 * day), written.AddDate(0, 0, -3)},
		{"Last 12h", written.Add(-112 * time.Hour), written.Add(-12 * time.Hour)},
		{"last week", written.Add(-7 * day), written.Add(-7 * day)},
		{"3d", written.Add(-3 * day), written.Add(-3 * day)},
	} {
		settings := &home.Settings{Config: config.Default()}
		s := state{Cursor: "far", Selection: selection{Since: c.since, From: c.stored, Capture: settings.Capture}}
		for range 2 {
			if _, err := s.follow(settings, &config.Sink{Since: c.since}, time.Now()); err != nil {
				t.Fatal(err)
			}
			if !s.Selection.From.Equal(c.want) || s.Cursor != "far" {
				t.Errorf("%q is from %v at cursor %q; want %v", c.since, s.Selection.From, s.Cursor, c.want)
			}
		}
	}
}
