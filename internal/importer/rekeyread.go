package importer

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters/history"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// readPriors are a session's stored events from transcripts. Most have keys made of
// the host's ids alone. The others have keys made of content, or of an id that was
// made up from content. If that is a turn's id, all of the turn's keys change.
type readPriors struct {
	redactor normalize.Redactor

	byKey  map[string]*prior // also by the other keys that they have come under
	byTime map[kindAt][]*prior
	byKind map[taxonomy.Kind][]*prior
	byTurn map[string][]*prior
	// renamed holds the stored ids of turns, by the ids that they have today.
	renamed map[string]string
}

type kindAt struct {
	kind taxonomy.Kind
	at   int64 // in milliseconds
}

func (r *readPriors) add(p *prior) {
	if r.byKey == nil {
		r.byKey = map[string]*prior{}
		r.byTime = map[kindAt][]*prior{}
		r.byKind = map[taxonomy.Kind][]*prior{}
		r.byTurn = map[string][]*prior{}
		r.renamed = map[string]string{}
	}
	when := kindAt{p.kind, p.at.UnixMilli()}
	r.byKey[p.key] = p
	r.byTime[when] = append(r.byTime[when], p)
	r.byKind[p.kind] = append(r.byKind[p.kind], p)
	r.byTurn[p.turn] = append(r.byTurn[p.turn], p)
}

// rekey gives e the key and the turn of the stored event that it is, if any. A new
// event in a stored turn gets that turn's id.
func (r *readPriors) rekey(e *event, timed bool, eventID string) {
	p, turn := r.byKey[e.IdempotencyKey], e.TurnID
	storedTurn, renamed := r.renamed[turn]
	if renamed {
		e.TurnID = storedTurn
	}
	if p == nil {
		p = r.find(e, timed, renamed)
		if p != nil && p.described && p.turn != e.TurnID {
			r.renamed[strings.Clone(turn)], e.TurnID = p.turn, p.turn
		}
	}
	if p == nil && timed {
		p = r.findInOtherTurn(e, eventID)
	}
	if e.TurnID != turn {
		e.Trace = envelope.NewTrace(e, "")
	}
	if p != nil {
		r.byKey[strings.Clone(e.IdempotencyKey)] = p
		p.giveKey(e)
	}
}

func (r *readPriors) find(e *event, timed, renamed bool) *prior {
	candidates := r.byKind[e.Kind]
	if timed {
		candidates = r.byTime[kindAt{e.Kind, e.OccurredAt.UnixMilli()}]
	}
	signature := signatureOf(e)
	sameIDs := func(p *prior) bool {
		if p.taken || !p.described {
			return false
		}
		return p.kind == e.Kind && p.subagent == e.SubagentID && p.call == e.Data.Tool.CallID
	}
	mayRename := func(p *prior) bool {
		redactedPrompt := e.Kind == taxonomy.PromptSubmit && (signature.masked || p.signature.masked)
		if renamed || !timed && !redactedPrompt {
			return false
		}
		// A host that upgrades its files may give ids to the records that had none.
		return history.IsMadeUp(p.turn) && (timed || history.IsMadeUp(e.TurnID))
	}
	for _, p := range candidates {
		if !sameIDs(p) || !p.signature.same(&signature) {
			continue
		}
		if p.turn == e.TurnID || mayRename(p) {
			return p
		}
	}
	if renamed {
		// Its end or its counts may have grown since, so only the order tells.
		turn := r.byTurn[e.TurnID]
		if i := slices.IndexFunc(turn, sameIDs); i >= 0 {
			return turn[i]
		}
	}
	return r.findPurged(e, timed, candidates)
}

// findInOtherTurn returns the stored event that has e's id and time, but another turn.
// An earlier reader may have missed the prompt before it, and a host may write a record twice.
func (r *readPriors) findInOtherTurn(e *event, eventID string) *prior {
	if eventID == "" {
		return nil
	}
	for _, p := range r.byTime[momentOf(e)] {
		if p.taken || !p.described {
			continue
		}
		// The ends of a turn are numbered, so their ids change with it.
		isSameEnd := endsAgentTurn(e.Kind) && p.subagent == e.SubagentID && p.signature.hash == signatureOf(e).hash
		if isSameEnd || historyKey(e, p.turn, eventID) == p.key {
			return p
		}
	}
	return nil
}

// findPurged returns the tombstone that e may be. Of a purged event only the kind and the time are left.
func (r *readPriors) findPurged(e *event, timed bool, candidates []*prior) *prior {
	i := slices.IndexFunc(candidates, func(p *prior) bool { return !p.taken && !p.described })
	if i < 0 {
		return nil
	}
	if timed && history.IsMadeUp(e.TurnID) || needsRedaction(r.redactor, e) {
		return candidates[i]
	}
	return nil
}

// rekey applies readPriors to an item of the transcript. It reads them only once
// an item is new and yet no later than what is stored, which is rare.
func (st *stream) rekey(ctx context.Context, it *item) error {
	_, known := st.stored[shortKey(it.e)]
	mayBeStored := !known && (!it.timed || !it.e.OccurredAt.After(st.newest))
	since := it.e.OccurredAt.Add(-maxTimeGap)
	if !it.timed {
		since = time.Time{}
	}
	notLoaded := st.priors == nil || since.Before(st.priorsSince)
	if mayBeStored && !st.newest.IsZero() && notLoaded {
		err := st.loadPriors(ctx, since)
		if err != nil {
			return err
		}
	}
	if st.priors != nil {
		st.priors.rekey(it.e, it.timed, it.eventID)
	}
	return nil
}

// see records that the transcript has given a stored event.
func (st *stream) see(e *event) {
	old, known := st.stored[shortKey(e)]
	if !known {
		return
	}
	old.unseen = false
	st.stored[shortKey(e)] = old
	if st.priors != nil && st.priors.byKey[e.IdempotencyKey] != nil {
		st.priors.byKey[e.IdempotencyKey].taken = true
	}
}

// loadPriors adds the stored events from a time on that the transcript has not given.
func (st *stream) loadPriors(ctx context.Context, since time.Time) error {
	if st.priors == nil {
		st.priors = new(readPriors)
	}
	st.priorsSince = since
	add := func(e *event) error {
		if st.stored[shortKey(e)].unseen && st.priors.byKey[e.IdempotencyKey] == nil {
			p := newPrior(e)
			p.describe(e)
			st.priors.add(p)
		}
		return nil
	}
	s := st.session
	if !s.enriching || since.IsZero() {
		st.priorsSince = time.Time{}
		return s.recorded(ctx, add)
	}
	return s.im.Ledger.Recent(ctx, s.agent, s.id, since, add)
}

// keepSessionID moves items to the stored session that they belong to, if theirs
// has an id that changed with the rules.
func (p *pass) keepSessionID(ctx context.Context, items []*item) (err error) {
	if len(p.sessions) == 0 {
		p.storedID, err = p.storedSessionID(ctx, items)
	}
	for _, it := range items {
		if p.storedID != "" && it.e != nil {
			it.e.SessionID = p.storedID
			it.e.Trace = envelope.NewTrace(it.e, "")
		}
	}
	return err
}

// storedSessionID returns the id under which the ledger has the session that some
// items begin. It differs from theirs only if that was made up from a redacted prompt.
func (im *Importer) storedSessionID(ctx context.Context, items []*item) (string, error) {
	i := slices.IndexFunc(items, func(it *item) bool { return it.e != nil && it.e.Kind == taxonomy.PromptSubmit })
	if i < 0 {
		return "", nil
	}
	prompt := items[i].e
	if !isNamedAfter(prompt) || !hasMarker(prompt) {
		return "", nil
	}
	id, exists := "", false
	err := im.Ledger.Events(ctx, jsonl.Query{Agent: prompt.Agent, Kinds: []taxonomy.Kind{taxonomy.PromptSubmit}}, func(e *event) error {
		exists = exists || e.SessionID == prompt.SessionID
		if id == "" && isNamedAfter(e) && im.Options.Redactor.Text(e.Data.Prompt) == prompt.Data.Prompt {
			id = strings.Clone(e.SessionID)
		}
		return nil
	})
	if exists {
		return "", err
	}
	return id, err
}

// isNamedAfter reports whether a prompt's session has no id but the prompt's.
func isNamedAfter(prompt *event) bool {
	return history.IsCounted(prompt.TurnID) && prompt.TurnID == "1-"+prompt.SessionID
}
