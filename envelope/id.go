package envelope

import (
	"math/rand/v2"
	"time"
)

// NewID returns a new ULID for a record made at the given time. Package ulid is
// not used, since every hook would pay for seeding its generator at start-up.
func NewID(now time.Time) string {
	const (
		digits     = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
		timeDigits = 10
		maxMillis  = 1<<48 - 1
	)
	var id [26]byte
	millis := min(max(now.UnixMilli(), 0), maxMillis)
	for i := timeDigits - 1; i >= 0; i-- {
		id[i] = digits[millis%32]
		millis /= 32
	}
	for i := timeDigits; i < len(id); i++ {
		id[i] = digits[rand.IntN(32)]
	}
	return string(id[:])
}
