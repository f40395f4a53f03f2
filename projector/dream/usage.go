package dream

import (
	"cmp"
	"errors"
	"time"

	"github.com/hookledger/hookledger/projector/model"
)

const usageFile = "usage.json"

const (
	firstPause   = time.Minute
	longestPause = time.Hour
	// longestLimit bounds a Retry-After, so that one wrong header is not for good.
	longestLimit = 24 * time.Hour
)

// Usage is what the model has cost today, and how it has fared.
type Usage struct {
	// Day is the day in UTC that the counts are for. They include failed calls.
	Day    string `json:"day"`
	Tokens int    `json:"tokens"`
	Calls  int    `json:"calls"`
	// Capped says that a call was held back today, and is the cap that did so.
	Capped int `json:"capped,omitempty"`

	// Failures counts the calls since the last good one. Problem is the latest's.
	Failures int       `json:"failures,omitempty"`
	Problem  string    `json:"problem,omitempty"`
	Until    time.Time `json:"until,omitzero"` // no call is made before
	Limited  bool      `json:"limited,omitempty"`
	LastGood time.Time `json:"last_good,omitzero"`
	// Endpoint names the model that the failures were those of.
	Endpoint string `json:"endpoint,omitempty"`
}

// advance starts a new day's counts, and gives another model a clean record.
func (u *Usage) advance(now time.Time, endpoint string) {
	if day := now.UTC().Format(time.DateOnly); day != u.Day {
		u.Day, u.Tokens, u.Calls, u.Capped = day, 0, 0, 0
	}
	if u.Endpoint != endpoint {
		*u = Usage{Day: u.Day, Tokens: u.Tokens, Calls: u.Calls, Capped: u.Capped, Endpoint: endpoint}
	}
	if u.Until.Sub(now) > longestLimit { // the clock was ahead
		u.Until = time.Time{}
	}
}

// recordResult records how a call ended. One failure may be chance, so the pauses start
// with the second, unless the model asks for one.
func (u *Usage) recordResult(now time.Time, err error) {
	if err == nil {
		u.Failures, u.Problem = 0, ""
		u.Until, u.Limited = time.Time{}, false
		u.LastGood = now
		return
	}
	var pause time.Duration
	u.Failures++
	if u.Failures > 1 {
		pause = min(firstPause<<min(u.Failures-2, 10), longestPause)
	}
	limit, limited := errors.AsType[*model.RateLimitError](err)
	if limited {
		pause = max(pause, min(cmp.Or(max(limit.RetryAfter, 0), firstPause), longestLimit))
	}
	u.Problem, u.Until, u.Limited = err.Error(), now.Add(pause), limited
}

// estimateTokens errs on the high side for prose, and is about right for Chinese.
func estimateTokens(text string) int { return len(text)/3 + 1 }
