package memory

import (
	"encoding/hex"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
)

// The ids that this file makes are stored in events, so none may change.

const idBytes = 6

// IDOf returns a short hash of some fields.
func IDOf(fields ...string) string {
	h := xxhash.New()
	_, _ = h.WriteString(strings.Join(fields, "\x00")) // a hash does not fail
	return hex.EncodeToString(h.Sum(nil)[:idBytes])
}

// changeID returns the id of a change, which is the same whoever makes it.
func changeID(action Action, memory, other string, at time.Time) string {
	if action == Age { // a memory can age more than once
		other = at.UTC().Format(time.DateOnly)
	}
	if other == Purged { // and lose more than one successor
		other = strconv.FormatInt(at.UnixMilli(), 10)
	}
	return IDOf(string(action), memory, other)
}

// idOf disregards letter case, spacing and closing punctuation.
func idOf(scope, text string) string {
	return IDOf(scope, strings.TrimRight(strings.ToLower(text), " .!。！"))
}
