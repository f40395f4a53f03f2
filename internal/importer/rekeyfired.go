package importer

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// firedPriors are a session's stored hook events. They are known again by their
// payloads or, where those are gone, by their ids, times and neighbours.
type firedPriors struct {
	*Rekeyer
	session sessionName

	count  int
	byKey  map[string]*prior // also by the other keys that they have come under
	byKind map[taxonomy.Kind][]*prior
	// inexact holds those that may be the same as an event with no marker.
	inexact map[taxonomy.Kind][]*prior

	begun bool
	last  *prior // that the previous batch ended with
}

func (f *firedPriors) add(p *prior) {
	if f.byKey == nil {
		f.byKey = map[string]*prior{}
		f.byKind = map[taxonomy.Kind][]*prior{}
		f.inexact = map[taxonomy.Kind][]*prior{}
	}
	p.place = f.count
	f.count++
	f.byKey[p.key] = p
	f.byKind[p.kind] = append(f.byKind[p.kind], p)
	if p.marked || !p.hasPayload {
		f.inexact[p.kind] = append(f.inexact[p.kind], p)
	}
}

func (f *firedPriors) rekey(ctx context.Context, events []*event) error {
	if f.count == 0 || len(events) == 0 {
		return nil
	}
	// found[i+1] is what events[i] is. The ends stand for what comes before and after.
	found := make([]*prior, len(events)+2)
	found[0] = f.last
	if !f.begun && len(events) >= f.count {
		found[0] = &prior{place: -1} // the input may well be the whole session
	}
	for i, e := range events {
		if p := f.byKey[e.IdempotencyKey]; p != nil {
			found[i+1] = p
			p.giveKey(e)
		}
	}
	f.dropTaken()
	// Each event that is found may vouch for its neighbours, so go both ways.
	for _, order := range [...]func([]*event) iter.Seq2[int, *event]{slices.All[[]*event], slices.Backward[[]*event]} {
		for i, e := range order(events) {
			if found[i+1] != nil {
				continue
			}
			p, err := f.find(ctx, e, found[i], found[i+2])
			if err != nil {
				return err
			}
			if p != nil {
				f.byKey[strings.Clone(e.IdempotencyKey)] = p
				found[i+1] = p
				p.giveKey(e)
			}
		}
	}
	f.begun, f.last = true, found[len(events)]
	return nil
}

func (f *firedPriors) dropTaken() {
	for _, lists := range [...]map[taxonomy.Kind][]*prior{f.byKind, f.inexact} {
		for kind, list := range lists {
			lists[kind] = slices.DeleteFunc(list, func(p *prior) bool { return p.taken })
		}
	}
}

// find returns the stored event that e is, if any. Its neighbours in the input are
// before and after, where those are known.
func (f *firedPriors) find(ctx context.Context, e *event, before, after *prior) (*prior, error) {
	if p := f.byKey[e.IdempotencyKey]; p != nil { // another revision of it has been found
		return p, nil
	}
	if len(f.byKind[e.Kind]) == 0 {
		return nil, nil
	}
	a := arrivingEvent{event: e, signature: signatureOf(e), marked: needsRedaction(f.Redactor, e), before: before, after: after}
	candidates := f.inexact[e.Kind]
	if a.marked || len(e.Raw) == 0 {
		candidates = f.byKind[e.Kind]
	}
	for _, p := range candidates {
		same, err := f.isSame(ctx, &a, p)
		if same || err != nil {
			return p, err
		}
	}
	return nil, nil
}

// An arrivingEvent is an event of the input, with what is compared of it.
type arrivingEvent struct {
	*event
	signature     signature
	marked        bool   // it is redacted, or today's rules would redact it
	before, after *prior // its neighbours, where they are known
}

// isSame reports whether an arriving event is the stored event p.
func (f *firedPriors) isSame(ctx context.Context, a *arrivingEvent, p *prior) (bool, error) {
	// A home that recorded both knew them to be two.
	if p.taken || p.origin == a.Origin {
		return false, nil
	}
	timed := !a.OccurredAt.Equal(a.CapturedAt)
	if timed && !p.at.Equal(a.OccurredAt) {
		return false, nil
	}
	if p.described && (p.call != a.Data.Tool.CallID || !p.signature.same(&a.signature)) {
		return false, nil
	}
	sameIDs := p.described && p.turn == a.TurnID && p.subagent == a.SubagentID
	evidence := countTrue(
		timed,
		sameIDs && p.turn+p.call != "",
		a.before != nil && p.place == a.before.place+1,
		a.after != nil && p.place == a.after.place-1,
	)
	if !p.hasPayload || len(a.Raw) == 0 {
		// With no content to compare, one piece of evidence could be chance.
		return (sameIDs || !p.described) && evidence+countTrue(a.marked) >= 2, nil
	}
	bothFirst := p.place == 0 && a.before != nil && a.before.place < 0
	onlyFirst := evidence == 1 && bothFirst
	return f.samePayload(ctx, p, a.event, evidence > 0 && !onlyFirst)
}

// samePayload reports whether p's payload is e's, under today's rules. If
// loosely is set, a marker on either side may also stand for plain text on the
// other, as it does once a rule has been withdrawn or narrowed.
func (f *firedPriors) samePayload(ctx context.Context, p *prior, e *event, loosely bool) (bool, error) {
	events, err := f.Ledger.Lookup(ctx, f.session.agent, f.session.id, p.key)
	stored := events[p.key]
	if stored == nil {
		return false, err
	}
	raw := []byte(stored.Raw)
	if stored.Blob.SHA256 != "" {
		raw, _ = f.Ledger.Blob(stored) // one that is gone fails to decode
	}
	ours, theirs := f.plainParts(raw), f.plainParts(e.Raw)
	switch {
	case ours == nil || theirs == nil:
		return loosely, nil
	case len(ours) == 1 && len(theirs) == 1:
		return false, nil // so it is not the rules that make their keys differ
	}
	if slices.Equal(ours, theirs) {
		return true, nil
	}
	return loosely && (covers(ours, theirs) || covers(theirs, ours)), nil
}

// plainParts returns what today's rules leave of a payload, or nil if it cannot be read.
func (f *firedPriors) plainParts(raw []byte) []string {
	payload, err := normalize.Decode(raw)
	if err != nil {
		return nil
	}
	return normalize.PlainParts(rawjson.Canonical(f.Redactor.JSON(payload)))
}

// covers reports whether a text may be the same as another, if each of its markers
// stands for anything. Both are given as the parts between their markers.
func covers(parts, other []string) bool {
	text := strings.Join(other, normalize.MarkerStart)
	last := len(parts) - 1
	for i, part := range parts {
		part = strings.Trim(part, `"`) // a number becomes a string when it is redacted
		var found bool
		switch i {
		case 0:
			text, found = strings.CutPrefix(text, part)
		case last:
			found = strings.HasSuffix(text, part)
		default:
			_, text, found = strings.Cut(text, part)
		}
		if !found {
			return false
		}
	}
	return last > 0
}

func countTrue(conditions ...bool) (n int) {
	for _, holds := range conditions {
		if holds {
			n++
		}
	}
	return n
}
