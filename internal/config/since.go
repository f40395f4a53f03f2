package config

import (
	"fmt"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/when"
)

// SinceAll is the since that leaves nothing out.
const SinceAll = "all"

// Since is "all" or a time.
type Since struct{ Text string }

func sinceOf(value any) Since {
	switch since := value.(type) {
	case nil:
		return Since{}
	case time.Time:
		return Since{since.Format(time.RFC3339Nano)}
	default:
		return Since{strings.TrimSpace(fmt.Sprint(since))}
	}
}

// Time returns the time meant by someone who wrote s at the given one. It is
// zero for "all".
func (s Since) Time(written time.Time) (time.Time, error) {
	if strings.EqualFold(s.Text, SinceAll) {
		return time.Time{}, nil
	}
	span, err := when.Parse(s.Text, written)
	return span.Start, err
}

// Corrected returns the time that s meant, given the one that the first release
// stored for it. That release read "last 3 days" as 13 days, by putting a 1 for
// "last", so the time at which s was written can be worked out. Any other
// stored time stands.
func (s Since) Corrected(stored, now time.Time) time.Time {
	words := strings.Fields(strings.ToLower(s.Text))
	hasCount := len(words) > 1 && words[0] == "last" && strings.ContainsAny(words[1][:1], "0123456789")
	if !hasCount {
		return stored
	}
	misread, err := when.Duration("1" + strings.Join(words[1:], " "))
	written := stored.Add(misread).In(now.Location())
	if err != nil || written.After(now) {
		return stored
	}
	meant, err := s.Time(written)
	if err != nil {
		return stored
	}
	return meant
}
