package jsonl

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
	"github.com/hookledger/hookledger/taxonomy"
)

// maxFamilies bounds the cache. Past it, sessions are looked up again.
const maxFamilies = 1 << 16

type sessionName struct{ agent, id string }

// A family is the sessions of one agent that share a host's id, each with a user
// of its own. The first has the id itself.
type family struct {
	sessionName
	sessions []userSession
	// complete says that the ledger has been searched for the others.
	complete bool
}

// A userSession belongs to whoever has its first event that names a user.
type userSession struct {
	id    string
	owner envelope.Person // with no User, it is nobody's yet
}

// families caches the owner of each session. It also knows of the sessions that are
// about to be written, so that two requests cannot both take one id.
type families struct {
	mu     sync.Mutex
	byName map[sessionName]*family
}

// SeparateUsers gives each event from a team its user's own session. The first
// user to bring a host's id keeps it, and another's events get the id that
// envelope.UserSessionID makes, and a trace to match. Keys never change. An event
// that the ledger has already stays in the session that has it.
//
// The authors in own count as this home's user, whatever name they give.
func (l *Ledger) SeparateUsers(ctx context.Context, batch []envelope.HookEventEnvelope, own []string) error {
	return l.place(ctx, batch, own, true)
}

// Purged reports for each event from a team whether the ledger has a tombstone
// for it. It changes session ids in batch as SeparateUsers does.
func (l *Ledger) Purged(ctx context.Context, batch []envelope.HookEventEnvelope) ([]bool, error) {
	if err := l.place(ctx, batch, nil, false); err != nil {
		return nil, err
	}
	places := map[sessionName][]int{}
	for i := range batch {
		name := sessionName{batch[i].Agent, batch[i].SessionID}
		places[name] = append(places[name], i)
	}
	maps.DeleteFunc(places, func(name sessionName, _ []int) bool {
		at, err := l.PurgedAt(name.agent, name.id)
		return err == nil && at.IsZero()
	})
	purged := make([]bool, len(batch))
	err := l.eachRecord(ctx, batch, places, func(i int, record *envelope.HookEventEnvelope) { purged[i] = record.Purged })
	return purged, err
}

// A placer finds the sessions for one batch.
type placer struct {
	*Ledger
	origin string
	own    []string
	// reserve keeps a new session for its user, whose events are about to be stored.
	reserve bool
}

func (l *Ledger) place(ctx context.Context, batch []envelope.HookEventEnvelope, own []string, reserve bool) error {
	origin, err := l.Origin(ctx)
	if err != nil {
		return err
	}
	p := placer{Ledger: l, origin: origin, own: own, reserve: reserve}
	ids := make([]string, len(batch))
	elsewhere := map[sessionName][]int{} // where else each event may be already
	for i := range batch {
		e := &batch[i]
		id, others, err := p.sessionFor(e, e.SessionID)
		if err != nil {
			return err
		}
		ids[i] = id
		for _, other := range others {
			elsewhere[other] = append(elsewhere[other], i)
		}
		if e.ParentSessionID != "" {
			e.ParentSessionID, _, err = p.sessionFor(e, e.ParentSessionID)
			if err != nil {
				return err
			}
		}
	}
	err = l.eachRecord(ctx, batch, elsewhere, func(i int, record *envelope.HookEventEnvelope) {
		if p.sameEvent(record, &batch[i]) {
			ids[i] = record.SessionID
		}
	})
	for i, id := range ids {
		if e := &batch[i]; e.SessionID != id {
			e.SessionID = id
			e.Trace = envelope.NewTrace(e, e.Trace.Link)
		}
	}
	return err
}

// personOf returns a Person that can be cached: an event's strings share its whole line's memory.
func (p *placer) personOf(e *envelope.HookEventEnvelope) envelope.Person {
	person := e.Person()
	person.Origin = strings.Clone(person.Origin)
	person.User = strings.Clone(person.User)
	person.Stamped = strings.Clone(person.Stamped)
	if slices.Contains(p.own, e.Author()) {
		person.Origin = p.origin
	}
	return person
}

// sameEvent tells a copy or revision of a record from another user's event with
// the same key. An older tombstone names no user, and a purge has to hold.
func (p *placer) sameEvent(record, e *envelope.HookEventEnvelope) bool {
	return record.ID == e.ID || record.User == "" || p.personOf(record).IsSurely(p.personOf(e))
}

// sessionFor returns the id that a session has for e's user, and the other
// sessions in which an earlier copy of e may be.
func (p *placer) sessionFor(e *envelope.HookEventEnvelope, id string) (string, []sessionName, error) {
	if e.User == "" || e.Agent == taxonomy.Product {
		return id, nil, nil
	}
	p.families.mu.Lock()
	defer p.families.mu.Unlock()
	f, err := p.family(sessionName{e.Agent, envelope.HostSessionID(id)})
	if err != nil {
		return "", nil, err
	}
	person, first := p.personOf(e), &f.sessions[0]
	if first.owner.Origin == person.Origin && first.owner.IsSurely(person) {
		return first.id, nil, nil
	}
	ownID := envelope.UserSessionID(f.id, e.User)
	if first.owner.User == "" {
		// Searching for all the others would make every new session slow.
		err = p.add(f, store.RefOf(f.agent, ownID))
	} else {
		err = p.complete(f)
	}
	if err != nil {
		return "", nil, err
	}
	id = f.choose(person, ownID, p.reserve)
	return id, f.othersFor(person, id), nil
}

// choose returns the person's session, which is a new one if there is none.
func (f *family) choose(person envelope.Person, ownID string, reserve bool) string {
	for _, is := range [...]func(envelope.Person) bool{person.IsSurely, person.Is} {
		for _, s := range f.sessions {
			if s.owner.User != "" && is(s.owner) {
				return s.id
			}
		}
	}
	if f.sessions[0].owner.User == "" {
		if reserve {
			f.sessions[0].owner = person
		}
		return f.id
	}
	if reserve && !f.has(ownID) {
		f.sessions = append(f.sessions, userSession{ownID, person})
	}
	return ownID
}

func (f *family) has(id string) bool {
	return slices.ContainsFunc(f.sessions, func(s userSession) bool { return s.id == id })
}

// othersFor lists the sessions besides the chosen one that may hold the person's
// events: the first, in which earlier releases put everyone's, and those that may
// be the same person's under another name.
func (f *family) othersFor(person envelope.Person, chosen string) (others []sessionName) {
	for i, s := range f.sessions {
		sameHome := person.Origin != "" && s.owner.Origin == person.Origin
		otherRoute := (s.owner.Stamped == "") != (person.Stamped == "")
		mayHoldCopy := i == 0 || sameHome || otherRoute
		if s.id != chosen && mayHoldCopy {
			others = append(others, sessionName{f.agent, s.id})
		}
	}
	return others
}

// family returns a family with at least its first session. The lock must be held.
func (p *placer) family(name sessionName) (*family, error) {
	if f := p.families.byName[name]; f != nil && f.sessions[0].owner.User != "" {
		return f, nil
	}
	first, err := p.readOwner(store.RefOf(name.agent, name.id))
	if err != nil {
		return nil, err
	}
	name = sessionName{strings.Clone(name.agent), strings.Clone(name.id)}
	first.id = name.id
	if p.families.byName == nil || len(p.families.byName) >= maxFamilies {
		p.families.byName = map[sessionName]*family{}
	}
	f := &family{sessionName: name, sessions: []userSession{first}}
	p.families.byName[name] = f
	return f, nil
}

// complete finds the rest of a family in the ledger, once.
func (p *placer) complete(f *family) error {
	if f.complete {
		return nil
	}
	refs, err := p.pickSessions(&Query{Agent: f.agent, Session: envelope.UserSessionID(f.id, ""), Prefix: true})
	if err != nil {
		return err
	}
	for _, ref := range refs {
		if err := p.add(f, ref); err != nil {
			return err
		}
	}
	f.complete = true
	return nil
}

// add puts a session in its family, if it has an owner.
func (p *placer) add(f *family, ref store.Ref) error {
	s, err := p.readOwner(ref)
	if s.owner.User != "" && !f.has(s.id) {
		f.sessions = append(f.sessions, s)
	}
	return err
}

// readOwner returns the zero userSession if no line names a user.
func (p *placer) readOwner(ref store.Ref) (found userSession, err error) {
	s, err := p.snapshot(ref)
	if err != nil {
		return found, err
	}
	defer s.close()
	err = s.scan(store.Position{}, func(ln *line) error {
		var e envelope.HookEventEnvelope
		if decode(ln.Text, &e) != nil || e.User == "" {
			return nil //nolint:nilerr // readers report damage
		}
		found = userSession{strings.Clone(e.SessionID), p.personOf(&e)}
		return errStop
	})
	return found, p.skipUnreadable(err)
}

// eachRecord looks in each session for the keys of the events at the given places
// in batch, and visits the records that it finds, tombstones included.
func (l *Ledger) eachRecord(
	ctx context.Context, batch []envelope.HookEventEnvelope, places map[sessionName][]int,
	visit func(i int, record *envelope.HookEventEnvelope),
) error {
	for name, indexes := range places {
		keys := make([]string, len(indexes))
		for n, i := range indexes {
			keys[n] = batch[i].IdempotencyKey
		}
		records, err := l.records(ctx, name.agent, name.id, keys)
		if err != nil {
			return err
		}
		for n, i := range indexes {
			if record := records[keys[n]]; record != nil {
				visit(i, record)
			}
		}
	}
	return nil
}
