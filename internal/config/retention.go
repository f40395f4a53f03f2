package config

import (
	"fmt"
	"time"

	"github.com/hookledger/hookledger/internal/when"
)

// Retention erases old events. By default nothing is erased.
type Retention struct {
	MaxAge string `toml:"max_age" json:"max_age,omitempty"`
	// CompressAfter is how long a session is idle before it is compressed, or "never".
	CompressAfter string `toml:"compress_after" json:"compress_after"`
}

const (
	defaultCompressAfter = "3d"
	neverCompress        = "never"
)

func (r Retention) check() error {
	_, err := r.Age()
	if err != nil || r.CompressAfter == neverCompress {
		return err
	}
	_, err = when.ParseLength(r.CompressAfter)
	if err != nil {
		return fmt.Errorf("retention.compress_after: %w, or %q", err, neverCompress)
	}
	return nil
}

// IdleSince returns the time since which a session must have been idle to be
// compressed, and false if none is to be.
func (r Retention) IdleSince(now time.Time) (since time.Time, compresses bool) {
	idle, err := when.ParseLength(r.CompressAfter)
	return idle.Before(now), err == nil
}

// Age returns how long events are kept, or 0 for ever.
func (r Retention) Age() (time.Duration, error) {
	if r.MaxAge == "" {
		return 0, nil
	}
	age, err := when.Duration(r.MaxAge)
	if err != nil {
		return 0, fmt.Errorf("retention.max_age: %w", err)
	}
	// "6m" is six minutes, and whoever meant months would lose everything.
	if age < 24*time.Hour {
		return 0, fmt.Errorf("retention.max_age is %q, which is less than a day; write it like 90d or 6mo", r.MaxAge)
	}
	return age, nil
}

// Cutoff returns the time before which events are too old. Months and years are
// the calendar's, as for purge --older-than. Call it only if Age is not 0.
func (r Retention) Cutoff(now time.Time) time.Time {
	age, _ := when.ParseLength(r.MaxAge) // Age has seen it
	return age.Before(now)
}
