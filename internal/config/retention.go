package config

import (
	"fmt"
	"time"

	"github.com/hookledger/hookledger/internal/when"
)

// Retention erases old events. By default nothing is erased.
type Retention struct {
	MaxAge string `toml:"max_age" json:"max_age,omitempty"`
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
