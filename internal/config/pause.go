package config

import (
	"time"

	"github.com/hookledger/hookledger/internal/privacy"
)

// Paused reports whether capture is paused, and until when. That time is zero
// for a pause that only a resume ends.
func (h Home) Paused(now time.Time) (until time.Time, paused bool) {
	return privacy.Paused(h.Dir, now)
}
