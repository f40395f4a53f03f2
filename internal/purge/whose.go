package purge

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/envelope"
)

// Whose tells the events that another home's purges name from other users'
// identical ones, which have the same keys. The zero value spares nothing.
//
// A key in a purge stands for the event of the purge's own user. For anyone else's
// event that it erased, a purge has that event's mark among its targets too.
type Whose struct {
	// Own holds the authors that are this home's user, whatever name they give.
	Own []string

	namers map[string][]namer // by key or mark
}

// A namer is the user whose event a key stands for.
type namer struct {
	envelope.Person
	// own says that the key also stands for the event of this home's user.
	own bool
}

// AddRecord notes the targets of a ledger.purge event.
func (w *Whose) AddRecord(record *event) {
	n := namer{Person: record.Person(), own: slices.Contains(w.Own, record.Author())}
	for _, target := range record.Data.Targets {
		w.add(target, n)
	}
}

// addCopied notes a key that is purged in a home which the user asked to copy.
func (w *Whose) addCopied(key string, by *event) {
	w.add(key, namer{Person: by.Person(), own: true})
}

func (w *Whose) add(key string, n namer) {
	if w.namers == nil {
		w.namers = map[string][]namer{}
	}
	key = strings.Clone(key)
	w.namers[key] = append(w.namers[key], n)
}

// Spares reports whether e has a key that is named, and yet is another user's event.
func (w *Whose) Spares(e *event) bool {
	namers := w.namers[e.IdempotencyKey]
	if len(namers) == 0 || e.User == "" || w.namers[mark(e)] != nil {
		return false
	}
	person, isOwn := e.Person(), slices.Contains(w.Own, e.Author())
	return !slices.ContainsFunc(namers, func(n namer) bool {
		// Its own home's event may come back under a teammate's token.
		sameHome := n.Origin != "" && n.Origin == person.Origin
		sameOwner := n.Is(person) || n.own && isOwn
		return n.User == "" || sameHome || sameOwner
	})
}

// mark names one user's event of a key, by what every copy of it has. It looks like a key.
func mark(e *event) string {
	person := e.Person()
	sum := sha256.Sum256([]byte(e.IdempotencyKey + cmp.Or(person.Origin, person.Stamped)))
	return hex.EncodeToString(sum[:16])
}

// marksOfOthers returns, by key, the marks of the planned events that are not this
// home's user's. It must run before they are erased.
func (h *Home) marksOfOthers(ctx context.Context, p *Plan) (map[string][]string, error) {
	namesNoKeys := p.request.followed != nil || p.request.byAgeAlone()
	if namesNoKeys || len(p.Erased) == 0 {
		return nil, nil
	}
	origin, err := h.Ledger.Origin(ctx)
	if err != nil {
		return nil, err
	}
	self := (&event{Origin: origin, User: h.Options.User}).Person()
	marks := map[string][]string{}
	for _, session := range p.Erased {
		for keys := range slices.Chunk(session.Keys, 256) {
			events, err := h.Ledger.Lookup(ctx, session.Agent, session.SessionID, keys...)
			if err != nil {
				return nil, err
			}
			for key, e := range events {
				if e.User != "" && !self.Is(e.Person()) {
					key = strings.Clone(key)
					marks[key] = append(marks[key], mark(e))
				}
			}
		}
	}
	return marks, nil
}

// targetsOf yields the number of keys, and the targets, for each ledger.purge event.
// A key and its marks stay together.
func targetsOf(keys []string, marks map[string][]string) iter.Seq2[int, []string] {
	return func(yield func(int, []string) bool) {
		var targets []string
		count := 0
		for i, key := range keys {
			targets = append(append(targets, key), marks[key]...)
			count++
			if len(targets) < keysPerEvent && i < len(keys)-1 {
				continue
			}
			if !yield(count, targets) {
				return
			}
			targets, count = nil, 0
		}
	}
}

// Sparing returns a request from Following that leaves other users' identical events.
func (r Request) Sparing(whose Whose) Request {
	r.followed = new(*r.followed)
	r.followed.whose = whose
	return r
}
