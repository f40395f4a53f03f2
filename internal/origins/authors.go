// Package origins knows where a home's events come from. A [ReceivedLog] has the
// stream that each came by.
//
// The rest decides which origins are a home's own, and so whose prompts,
// memories and skills count in it: after data/origin.json is lost, in a restored
// backup, and when another home is imported.
//
// It goes by what a home has recorded about itself and, failing that, by the user
// and machine on the events. An event from a stream or a gateway can claim any
// name, so it never counts as evidence. Where there is doubt, nothing is taken.
package origins

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// An author is what the events of one origin say about it.
type author struct {
	origin string
	names  map[Person]bool
	latest Person
	// first and last bound the time in which it recorded events as they happened.
	first, last time.Time
	sessions    map[[2]string]bool // by agent and id
}

// Authors gathers what events say about their origins. The zero value is ready for use.
type Authors struct{ byOrigin map[string]*author }

// See takes an event as evidence.
func (all *Authors) See(e *envelope.HookEventEnvelope) {
	// A colon marks an origin that a gateway or an inbox has given out.
	vouchedFor := e.Gateway.User == "" && !strings.Contains(e.Origin, ":")
	if e.Origin == "" || e.Purged || !vouchedFor {
		return
	}
	a := all.byOrigin[e.Origin]
	if a == nil {
		a = &author{origin: strings.Clone(e.Origin), names: map[Person]bool{}, sessions: map[[2]string]bool{}}
		if all.byOrigin == nil {
			all.byOrigin = map[string]*author{}
		}
		all.byOrigin[a.origin] = a
	}
	// The event's strings are parts of its whole line, which they would keep in memory.
	if !a.sessions[[2]string{e.Agent, e.SessionID}] {
		a.sessions[[2]string{strings.Clone(e.Agent), strings.Clone(e.SessionID)}] = true
	}
	if e.User != "" && a.latest != (Person{e.User, e.Machine}) {
		a.latest = Person{strings.Clone(e.User), strings.Clone(e.Machine)}
		a.names[a.latest] = true
	}
	if e.Via != "" {
		return
	}
	if a.first.IsZero() || e.CapturedAt.Before(a.first) {
		a.first = e.CapturedAt
	}
	if e.CapturedAt.After(a.last) {
		a.last = e.CapturedAt
	}
}

// among returns the authors of those origins that have events.
func (all *Authors) among(origins []string) (found []*author) {
	for _, origin := range origins {
		if a := all.byOrigin[origin]; a != nil {
			found = append(found, a)
		}
	}
	return found
}

func (all *Authors) list() []*author { return all.among(slices.Sorted(maps.Keys(all.byOrigin))) }

// named returns the authors that have recorded under a user's name.
func (all *Authors) named(user string) []*author {
	return slices.DeleteFunc(all.list(), func(a *author) bool { return !a.hasUser(user) })
}

func (a *author) hasUser(user string) bool {
	for name := range a.names {
		if name.User == user {
			return true
		}
	}
	return false
}

// earliestStart returns when the first of some authors began to record, or the zero time.
func earliestStart(authors []*author) (first time.Time) {
	for _, a := range authors {
		if !a.first.IsZero() && (first.IsZero() || a.first.Before(first)) {
			first = a.first
		}
	}
	return first
}

func originsOf(authors []*author) (origins []string) {
	for _, a := range authors {
		origins = append(origins, a.origin)
	}
	return origins
}

// evidenceKinds are the kinds that can give a memory or a skill, or show a home at work.
var evidenceKinds = []taxonomy.Kind{"session", taxonomy.PromptSubmit, taxonomy.TurnEnd, "memory", "skill", "dream"}

// survey reads the authors of a home's events, leaving out what came from a stream.
func survey(ctx context.Context, dir string) (*Authors, error) {
	// A ledger of its own, so that damage is reported once, by whoever reads the events.
	ledger, err := jsonl.Open(dir, jsonl.Options{})
	if err != nil {
		return nil, err
	}
	log := ReadReceived(dir)
	defer log.Close()
	var (
		all   Authors
		batch []sinks.Encoded
	)
	flush := func() error {
		local, err := log.Without(nil, batch)
		for i := range local {
			all.See(&local[i].Head)
		}
		batch = batch[:0]
		return err
	}
	err = ledger.Events(ctx, jsonl.Query{Kinds: evidenceKinds, Original: true}, func(e *envelope.HookEventEnvelope) error {
		batch = append(batch, sinks.Encoded{Head: *e})
		if len(batch) < 256 {
			return nil
		}
		return flush()
	})
	if err != nil {
		return nil, err
	}
	return &all, flush()
}
