package memory

import (
	"cmp"
	"encoding/hex"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/taxonomy"
)

// This file makes the events that change memory, and the ids in them, for
// the memory projector and the workers alike. They are stored, so none may change.

// MaxTargets keeps an event well inside a line.
const MaxTargets = 5000

// NewEvent returns an event of the memory or dream family. With the zero time it is
// dated when it is recorded.
func NewEvent(kind taxonomy.Kind, project string, at time.Time, targets []string, m envelope.Memory) adapters.Occurrence {
	family, _, _ := strings.Cut(string(kind), ".")
	return adapters.Occurrence{
		Agent: taxonomy.Product, Kind: kind, SessionID: family, Project: project, Time: at,
		EventID: cmp.Or(m.ID, IDOf(recall.ScopeOf(project, m.Global))),
		Data:    envelope.Data{Memory: m, Targets: targets[max(len(targets)-MaxTargets, 0):]},
	}
}

// SummaryEvent returns the event that gives a session a summary, in the place of the
// one that rules make. The latest counts.
func SummaryEvent(project, sessionID, text, by string, sourceKeys []string) adapters.Occurrence {
	o := NewEvent(taxonomy.MemorySummary, project, time.Time{}, sourceKeys, envelope.Memory{Text: Tidy(text), By: by})
	o.SessionID, o.EventID = sessionID, IDOf(sourceKeys...)
	return o
}

// IDOf returns a short hash of some fields.
func IDOf(fields ...string) string {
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
	return IDOf(action, memory, other)
}
