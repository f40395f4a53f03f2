package jsonl

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
	"github.com/hookledger/hookledger/taxonomy"
)

// A Query picks events. The zero Query picks them all.
type Query struct {
	Agent   string
	Session string
	// Prefix says that Session, if no session has that id, is the start of ids.
	// That costs a look at every session.
	Prefix bool
	// Kinds are kinds, or families of them such as "tool".
	Kinds   []taxonomy.Kind
	Project string
	// ProjectOf, which may be nil, returns the project that an event counts under.
	// It gets no more than the head of a line: see sinks.Encoded.
	ProjectOf func(*envelope.HookEventEnvelope) string
	// FiredIn, if set, picks only what the hooks of the home with that origin recorded.
	FiredIn string
	// Since and Until bound occurred_at. Until itself is left out.
	Since, Until time.Time
	// Last keeps only so many events from the end. 0 keeps all.
	Last int
	// Original picks each key's lowest full revision in place of its highest.
	Original bool
}

// Matches reports whether q picks e, ignoring Prefix, Last and Original.
// [Ledger.SessionID] makes a whole id of a prefix.
func (q *Query) Matches(e *envelope.HookEventEnvelope) bool {
	switch {
	case q.Agent != "" && q.Agent != e.Agent,
		q.Session != "" && q.Session != e.SessionID,
		q.Project != "" && q.Project != q.projectOf(e):
		return false
	}
	return q.matchesHead(e.Kind, e.OccurredAt) && q.matchesSource(e.Origin, e.Via)
}

func (q *Query) matchesSource(origin, via string) bool {
	return q.FiredIn == "" || q.FiredIn == origin && via == ""
}

func (q *Query) projectOf(e *envelope.HookEventEnvelope) string {
	if q.ProjectOf == nil {
		return e.Project
	}
	return q.ProjectOf(e)
}

func (q *Query) matchesHead(kind taxonomy.Kind, at time.Time) bool {
	if !q.inPeriod(at) {
		return false
	}
	return len(q.Kinds) == 0 || slices.ContainsFunc(q.Kinds, kind.In)
}

func (q *Query) inPeriod(at time.Time) bool {
	return !at.Before(q.Since) && (q.Until.IsZero() || at.Before(q.Until))
}

// Events visits the events that q picks: one for each key, the highest full
// revision. Sessions come one after another, the most recently active last, and
// each in its own order.
func (l *Ledger) Events(ctx context.Context, q Query, visit func(*envelope.HookEventEnvelope) error) error {
	return l.lines(ctx, q, decoding(visit))
}

func decoding(visit func(*envelope.HookEventEnvelope) error) lineVisitor {
	return func(text []byte, damaged func(error)) error {
		var e envelope.HookEventEnvelope
		if err := decode(text, &e); err != nil {
			damaged(err)
			return nil
		}
		return visit(&e)
	}
}

// WriteEvents writes what Events would visit as JSON Lines, exactly as it is
// stored, and several times faster.
func (l *Ledger) WriteEvents(ctx context.Context, q Query, w io.Writer) error {
	return l.lines(ctx, q, func(text []byte, _ func(error)) error {
		_, err := w.Write(append(text, '\n'))
		return err
	})
}

// A lineVisitor takes a line, and a way to report it as damaged.
type lineVisitor func(text []byte, damaged func(error)) error

func (l *Ledger) lines(ctx context.Context, q Query, visit lineVisitor) error {
	_ = l.store.DrainSpool(ctx) // a home that cannot be written can still be read
	refs, err := l.pickSessions(&q)
	if err != nil {
		return err
	}
	skip := 0
	if q.Last > 0 {
		refs, skip, err = l.lastSessions(&q, refs)
		if err != nil {
			return err
		}
	}
	o := orderer{ledger: l, query: &q}
	for _, ref := range refs {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := o.read(ref, func(text []byte, damaged func(error)) error {
			skip--
			if skip >= 0 {
				return nil
			}
			return visit(text, damaged)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// lastSessions returns the sessions that hold the last q.Last events, and how many
// events of the first of them come before those.
func (l *Ledger) lastSessions(q *Query, refs []store.Ref) (last []store.Ref, skip int, err error) {
	first, count := len(refs), 0
	countLine := func([]byte, func(error)) error {
		count++
		return nil
	}
	counter := orderer{ledger: l.quiet(), query: q} // the reading that follows reports damage
	for first > 0 && count < q.Last {
		first--
		if err := counter.read(refs[first], countLine); err != nil {
			return nil, 0, err
		}
	}
	return refs[first:], max(count-q.Last, 0), nil
}

// quiet returns a view of the ledger that reports no damage.
func (l *Ledger) quiet() *Ledger { return &Ledger{store: l.store, damaged: func(error) {}} }

// pickSessions returns the sessions that q can match, the most recently active last.
func (l *Ledger) pickSessions(q *Query) ([]store.Ref, error) {
	refs, err := l.store.Find(q.Agent, q.Session)
	if err != nil {
		return nil, err
	}
	if q.Session != "" && len(refs) == 0 && q.Prefix {
		refs, err = l.store.Find(q.Agent, "")
		if err != nil {
			return nil, err
		}
		refs = slices.DeleteFunc(refs, func(ref store.Ref) bool {
			return !ref.MayStartWith(q.Session) || !strings.HasPrefix(l.sessionID(ref), q.Session)
		})
	}
	if len(refs) > 1 {
		l.sortByActivity(refs)
	}
	return refs, nil
}

// SessionID returns the whole id for which q.Session stands, or q.Session itself
// if no session's id starts with it. It fails if several do.
func (l *Ledger) SessionID(ctx context.Context, q Query) (string, error) {
	if err := ctx.Err(); err != nil || q.Session == "" {
		return "", err
	}
	refs, err := l.pickSessions(&q)
	var ids []string
	for _, ref := range refs {
		if id := l.sessionID(ref); id != "" && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	if len(ids) > 1 {
		return "", fmt.Errorf("%d sessions start with %q; give more of the id", len(ids), q.Session)
	}
	return cmp.Or(append(ids, q.Session)...), err
}

// sessionID reads a session's id from its first good line or, if damage has left
// none, from its folder's name. Errors are left for whoever reads the session.
func (l *Ledger) sessionID(ref store.Ref) string {
	var e envelope.HookEventEnvelope
	if s, err := l.snapshot(ref); err == nil {
		defer s.close()
		_ = s.scan(store.Position{}, func(ln *line) error {
			if decode(ln.Text, &e) == nil {
				return errStop
			}
			return nil
		})
	}
	if e.SessionID == "" && store.RefOf(ref.Agent, ref.Folder) == ref {
		return ref.Folder
	}
	return e.SessionID
}
