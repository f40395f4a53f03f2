package importer

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unique"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// A thread is one agent's side of a session: the main one, or a subagent's.
type thread struct {
	sessionName
	subagent string
}

func threadOf(e *event) thread { return thread{sessionName{e.Agent, e.SessionID}, e.SubagentID} }

// responses tells which threads have counted the tokens of a model's response. It
// serves the hosts whose forks copy records unmarked; see adapters.History.ForksKeepIDs.
type responses struct {
	byID map[uint64][]counted
	// byTime holds those that were stored without their id, by milliseconds.
	byTime map[int64][]countedByKey
	// loadedSince says, by agent, from when on the ledger's are all here.
	loadedSince map[string]time.Time
}

type counted struct {
	thread unique.Handle[thread]
	at     int64
}

// A countedByKey is known by its key, which was made of the response's id.
type countedByKey struct {
	thread    unique.Handle[thread]
	turn, key string
}

// add takes any event, and keeps those that are token counts from a transcript.
func (r *responses) add(e *event) {
	if e.Kind != taxonomy.TurnUsage || e.Via != envelope.ViaHistory {
		return
	}
	if r.byID == nil {
		r.byID, r.byTime = map[uint64][]counted{}, map[int64][]countedByKey{}
	}
	holder, at := unique.Make(threadOf(e)), e.OccurredAt.UnixMilli()
	if e.Data.ResponseID == "" {
		r.byTime[at] = append(r.byTime[at], countedByKey{holder, strings.Clone(e.TurnID), strings.Clone(e.IdempotencyKey)})
		return
	}
	id := xxhash.Sum64String(e.Data.ResponseID)
	r.byID[id] = append(r.byID[id], counted{holder, at})
}

// others returns the other threads that have counted e's response. In another
// session it must have the same time too: some providers only number their responses.
func (r *responses) others(e *event) (others []thread) {
	own, at := threadOf(e), e.OccurredAt.UnixMilli()
	consider := func(other thread, sameTime bool) {
		bothMain := other.subagent == "" && own.subagent == ""
		isFork := sameTime && bothMain && other.agent == own.agent
		if other != own && (isFork || other.sessionName == own.sessionName) {
			others = append(others, other)
		}
	}
	for _, c := range r.byID[xxhash.Sum64String(e.Data.ResponseID)] {
		consider(c.thread.Value(), c.at == at)
	}
	for _, c := range r.byTime[at] {
		other := c.thread.Value()
		there := event{Agent: other.agent, SessionID: other.id, SubagentID: other.subagent, Kind: e.Kind}
		if historyKey(&there, c.turn, e.Data.ResponseID) == c.key {
			consider(other, true)
		}
	}
	return others
}

// loadResponses makes sure that im.responses has the user's stored ones from a time on.
// It reads the ledger at most twice for an agent.
func (im *Importer) loadResponses(ctx context.Context, agent string, since time.Time) error {
	r := &im.responses
	until, loaded := r.loadedSince[agent]
	if loaded && !since.Before(until) {
		return nil
	}
	if loaded {
		since = time.Time{}
	}
	if r.loadedSince == nil {
		r.loadedSince = map[string]time.Time{}
	}
	r.loadedSince[agent] = since
	q := jsonl.Query{Agent: agent, Kinds: []taxonomy.Kind{taxonomy.TurnUsage}, Since: since, Until: until}
	err := im.Ledger.EventsSince(ctx, q, func(e *event) error {
		if im.isUsers(e) {
			r.add(e)
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("read the ledger: %w", err)
	}
	return nil
}

// isUsers reports whether a stored event is the user's own, and not a teammate's.
func (im *Importer) isUsers(e *event) bool { return e.User == im.Options.User && e.Gateway.User == "" }
