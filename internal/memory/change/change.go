// Package change makes the events that change memory, and the ids in them, for
// the memory projector and the workers alike. They are stored, so none may change.
package change

import (
	"cmp"
	"encoding/hex"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/memory/index"
	"github.com/hookledger/hookledger/taxonomy"
)

// MaxTargets keeps an event well inside a line.
const MaxTargets = 5000

// Purged stands for the id of a memory that a purge has erased.
const Purged = "purged"

// Event returns an event of the memory or dream family. With the zero time it is
// dated when it is recorded.
func Event(kind taxonomy.Kind, project string, at time.Time, targets []string, m envelope.Memory) adapters.Occurrence {
	family, _, _ := strings.Cut(string(kind), ".")
	return adapters.Occurrence{
		Agent: taxonomy.Product, Kind: kind, SessionID: family, Project: project, Time: at,
		EventID: cmp.Or(m.ID, ID(index.ScopeOf(project, m.Global))),
		Data:    envelope.Data{Memory: m, Targets: targets[max(len(targets)-MaxTargets, 0):]},
	}
}

// Summary returns the event that gives a session a summary, in the place of the
// one that rules make. The latest counts.
func Summary(project, sessionID, text, by string, sourceKeys []string) adapters.Occurrence {
	o := Event(taxonomy.MemorySummary, project, time.Time{}, sourceKeys, envelope.Memory{Text: Tidy(text), By: by})
	o.SessionID, o.EventID = sessionID, ID(sourceKeys...)
	return o
}

// ID returns a short hash of some fields.
func ID(fields ...string) string {
	h := xxhash.New()
	_, _ = h.WriteString(strings.Join(fields, "\x00")) // a hash does not fail
	return hex.EncodeToString(h.Sum(nil)[:6])
}

// RulingID returns the id of a ruling, which is the same whoever makes it.
func RulingID(action, memory, other string, at time.Time) string {
	if taxonomy.Kind("dream."+action) == taxonomy.DreamAge { // a memory can age more than once
		other = at.UTC().Format(time.DateOnly)
	}
	if other == Purged { // and lose more than one successor
		other = strconv.FormatInt(at.UnixMilli(), 10)
	}
	return ID(action, memory, other)
}
