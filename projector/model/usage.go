package model

import (
	"cmp"
	"errors"
	"time"
)

const usageFile = "usage.json"

const (
	firstPause   = time.Minute
	longestPause = time.Hour
	// A host's pauses are long: its quota is the one that the user works with, and each try starts a process.
	firstHostPause   = time.Hour
	longestHostPause = 8 * time.Hour
	// longestLimit bounds a Retry-After, so that one wrong header is not for good.
	longestLimit = 24 * time.Hour
)

// Usage is what the model has cost today, and how it has fared.
type Usage struct {
	// Day is the day in UTC that the counts are for.
	Day string `json:"day"`
	// Record has the counts of all calls, and the failures of a model that is no host.
	Record
	// Hosts has a record for each host that has been asked.
	Hosts map[string]*Record `json:"hosts,omitempty"`
	// Capped says that a call was held back today, and is the cap that did so.
	Capped int `json:"capped,omitempty"`
	// Endpoint names the model that the failures were those of.
	Endpoint string `json:"endpoint,omitempty"`
	// Tuning is for that model too.
	Tuning Tuning `json:"tuning,omitzero"`
}

// A Record is the usage of one model or host.
type Record struct {
	// Tokens and Calls are today's, and include failed calls.
	Tokens int `json:"tokens"`
	Calls  int `json:"calls"`

	// Failures counts the calls since the last good one. Problem is the latest's.
	Failures int       `json:"failures,omitempty"`
	Problem  string    `json:"problem,omitempty"`
	Until    time.Time `json:"until,omitzero"` // no call is made before
	LastGood time.Time `json:"last_good,omitzero"`
	// These say what kind of failure the latest was.
	Limited   bool `json:"limited,omitempty"`
	LoggedOut bool `json:"logged_out,omitempty"`
	NoProgram bool `json:"no_program,omitempty"`
}

// Of returns a host's record, or the model's own for "".
func (u *Usage) Of(host string) *Record {
	if host == "" {
		return &u.Record
	}
	if u.Hosts == nil {
		u.Hosts = map[string]*Record{}
	}
	if u.Hosts[host] == nil {
		u.Hosts[host] = &Record{}
	}
	return u.Hosts[host]
}

// advance starts a new day's counts, and gives another model a clean record.
func (u *Usage) advance(now time.Time, endpoint string) {
	day := now.UTC().Format(time.DateOnly)
	isNewDay, isNewModel := day != u.Day, endpoint != u.Endpoint
	records := []*Record{&u.Record}
	for host := range u.Hosts {
		records = append(records, u.Of(host))
	}
	for _, r := range records {
		if isNewDay {
			r.Tokens, r.Calls = 0, 0
		}
		if isNewModel {
			*r = Record{Tokens: r.Tokens, Calls: r.Calls}
		}
		if r.Until.Sub(now) > longestLimit { // the clock was ahead
			r.Until = time.Time{}
		}
	}
	if isNewDay {
		u.Capped = 0
	}
	if isNewModel {
		u.Tuning = Tuning{}
	}
	u.Day, u.Endpoint = day, endpoint
}

func (u *Usage) charge(host string, calls, tokens int) {
	u.Calls += calls
	u.Tokens += tokens
	if host != "" {
		u.Of(host).Calls += calls
		u.Of(host).Tokens += tokens
	}
}

// recordResult records how a call ended, and starts the pause that a failure calls for.
func (u *Usage) recordResult(host string, now time.Time, err error) {
	r := u.Of(host)
	if err == nil {
		*r = Record{Tokens: r.Tokens, Calls: r.Calls, LastGood: now}
		return
	}
	if r.NoProgram { // those tries never reached the host
		r.Failures = 0
	}
	r.Failures++
	r.Problem = err.Error()
	limit, limited := errors.AsType[*RateLimitError](err)
	r.Limited = limited
	r.LoggedOut = errors.Is(err, ErrLoggedOut)
	r.NoProgram = errors.Is(err, ErrNoProgram)

	var pause time.Duration
	switch {
	case r.NoProgram: // the next sync may have another PATH
	case host != "" && !IsInputError(err):
		pause = doubled(firstHostPause, r.Failures-1, longestHostPause)
	case r.Failures > 1: // one may be chance
		pause = doubled(firstPause, r.Failures-2, longestPause)
	}
	if limited {
		pause = max(pause, min(cmp.Or(max(limit.RetryAfter, 0), firstPause), longestLimit))
	}
	r.Until = now.Add(pause)
}

func doubled(pause time.Duration, times int, most time.Duration) time.Duration {
	return min(pause<<min(times, 10), most)
}

// estimateTokens errs on the high side for prose, and is about right for Chinese.
func estimateTokens(text string) int { return len(text)/3 + 1 }
