package purge

import (
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// A Request says what to erase: the events that meet all of its conditions.
type Request struct {
	// Query's Session is a whole id. Its Until makes a purge by age.
	jsonl.Query
	Text string
	// Secrets, if set, picks the events in which it finds one.
	Secrets *normalize.Redactor
	// Events are idempotency keys or ids.
	Events []string
	// Spared holds the keys of events that stay all the same.
	Spared map[string]bool

	// followed is set where the request repeats another home's purge.
	followed *followed
}

// followed is what is known of another home's purge, besides its keys.
type followed struct {
	byAge bool
	at    time.Time // zero if unknown
	// copies are this home's keys for the purged events, if they are known already.
	copies      []string
	copiesKnown bool
	whose       Whose
}

// Following returns the request to erase what another home's purge erased there.
// It is not recorded, since that home's ledger.purge event is the record.
func Following(keys []string, byAge bool) Request {
	return Request{Events: keys, followed: &followed{byAge: byAge}}
}

// OnlyThese is Following for events that should never have come in. It leaves alone
// the rest of their turns, which another home may have under other keys.
func OnlyThese(keys []string) Request {
	return Request{followed: &followed{copies: keys, copiesKnown: true}}
}

func (r *Request) byContent() bool { return r.Text != "" || r.Secrets != nil }

// byAge reports whether the events go for being old, and not for what they say.
// The memories in force and the user's decisions then stay.
func (r *Request) byAge() bool {
	if r.followed != nil {
		return r.followed.byAge
	}
	return !r.Until.IsZero() && !r.byContent() && len(r.Events) == 0
}

// WholeProject returns the project of which every event goes, or "".
func (r *Request) WholeProject() string {
	picksEvents := r.byContent() || len(r.Events) > 0 || !r.Until.IsZero()
	picksSessions := r.Agent != "" || r.Session != ""
	if picksEvents || picksSessions {
		return ""
	}
	return r.Project
}

// byAgeAlone is housekeeping, which concerns this home only.
func (r *Request) byAgeAlone() bool {
	everywhere := r.Session == "" && r.Project == ""
	return r.followed == nil && r.byAge() && everywhere
}

// mask hides in a memory's text what the request looks for. Such a text is one line.
func (r *Request) mask(text string) string {
	if r.Secrets != nil {
		// A memory may repeat a secret without the name that gave it away.
		return "[PURGED]"
	}
	sought := strings.Join(strings.Fields(r.Text), " ")
	if sought == "" {
		return text
	}
	return strings.ReplaceAll(text, sought, "[PURGED]")
}

// horizon returns the time up to which transcripts may no longer add to the purged sessions.
func (r *Request) horizon(now time.Time) time.Time {
	switch {
	case r.followed != nil && !r.followed.at.IsZero():
		return r.followed.at
	case r.followed == nil && r.byAge():
		return r.Until
	}
	return now
}

// selection picks the events that are asked for, but for those that are spared.
func (r *Request) selection(spared map[string]bool) jsonl.Selection {
	sel := jsonl.Selection{Query: r.Query, Text: r.Text, Secrets: r.Secrets, Spared: spared}
	switch named := setOf(r.Events); {
	case r.followed != nil:
		sel.Match = func(e *event) bool {
			return named[e.IdempotencyKey] && !r.followed.whose.Spares(e) || r.takesAlong(e, named)
		}
	case len(r.Events) > 0:
		sel.Match = func(e *event) bool { return named[e.IdempotencyKey] || named[e.ID] }
	case r.byAge():
		sel.Match = growsOld
	}
	return sel
}

// growsOld is false for what the user has decided. A permit holds a command, and
// so grows old, like the record of an injection.
func growsOld(e *event) bool {
	switch e.Kind {
	case taxonomy.VetoAllowOnce, taxonomy.MemoryInject:
		return true
	case taxonomy.MemoryAdd, taxonomy.DreamMerge, taxonomy.DreamReplace, taxonomy.DreamKeep, taxonomy.DreamAge:
		return e.Data.Memory.By != "user"
	default:
		return !e.Kind.IsProduct()
	}
}

// takesAlong reports whether e has to go with the events of some keys. Age takes
// only what was derived from them.
func (r *Request) takesAlong(e *event, keys map[string]bool) bool {
	by := e.Data.Memory.By
	isDraft := e.Kind == taxonomy.SkillDraft || e.Kind == taxonomy.SkillReject
	derived := isDraft || by != "" && by != "user"
	return IsAbout(e, keys) && (derived || !r.byAge())
}

// IsAbout reports whether e is one of the product's own events about any of
// these. It repeats some of that event, and so has to go with it.
func IsAbout(e *event, keys map[string]bool) bool {
	switch e.Kind {
	case taxonomy.LedgerPurge, taxonomy.MemoryForget, taxonomy.MemoryClear, taxonomy.MemoryAccept, taxonomy.DreamUndo, taxonomy.SkillRemove:
		return false // they hold no text, and a memory's other sources still need them
	default:
	}
	return e.Agent == taxonomy.Product && slices.ContainsFunc(e.Data.Targets, func(key string) bool { return keys[key] })
}

func keysOf(erased []jsonl.Erased) (keys []string) {
	for _, session := range erased {
		keys = append(keys, session.Keys...)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func setOf(keys []string) map[string]bool {
	set := make(map[string]bool, len(keys))
	addAll(set, keys)
	return set
}

func addAll(set map[string]bool, keys []string) {
	for _, key := range keys {
		set[strings.Clone(key)] = true
	}
}

// byKey picks the events of some keys.
func byKey(keys map[string]bool) jsonl.Selection {
	return jsonl.Selection{Match: func(e *event) bool { return keys[e.IdempotencyKey] }}
}
