package memory

import (
	"cmp"
	"slices"
	"strings"
)

// A changeLog holds the changes to each pair of memories. A memory's ageing is under its id and "".
type changeLog map[idPair][]*Change

// log adds a change, in the place of an earlier one with its id.
func (l changeLog) log(c *Change) {
	pair := idPairOf(c.Memory, c.Other)
	others := slices.DeleteFunc(l[pair], func(earlier *Change) bool { return earlier.ID == c.ID })
	l[pair] = append(others, c)
}

// applyRecorded applies a change that a dream or a purge has recorded, if it still makes sense.
func (r *replay) applyRecorded(rec *record) {
	m := r.head(rec.id)
	if m == nil || r.keptApart[idPairOf(rec.id, rec.other)] {
		return
	}
	c := NewChange(rec.action(), rec.id, rec.other, rec.by, rec.at)
	c.Key, c.Reason = rec.key, rec.message
	other := r.head(rec.other)
	successor := cmp.Or(other, r.forgotten[rec.other])
	otherIsLive := isLive(other) && other != m
	bothLive := m.Status == Live && otherIsLive
	isReplacedByOther := m.Status == Replaced && m.Successor == rec.other && !m.edited

	switch {
	case c.Action == Age && m.Status == Live:
		m.Aged, m.changedAt = true, rec.at
	case c.Action == Keep && bothLive:
	case c.Action == Merge && bothLive && m.scope() == other.scope():
		r.takeOutOfForce(m, Merged, other.ID, rec)
		c = c.between(m.ID, other.ID)
	case c.Action == Replace && rec.other == Purged && m.isCurrent():
		r.takeOutOfForce(m, Replaced, Purged, rec)
	case c.Action == Replace && isReplacedByOther:
		// The rules have made it already.
	case c.Action == Replace && mayReplace(m, successor):
		r.takeOutOfForce(m, Replaced, successor.ID, rec)
		c = c.between(m.ID, successor.ID)
	default:
		return
	}
	r.log(c)
}

// between returns the change as one between the memories that its own were merged into.
func (c *Change) between(id, other string) *Change {
	c.ID, c.Memory, c.Other = changeID(c.Action, id, other, c.At), id, other
	return c
}

// mayReplace reports whether a recorded replacement holds. Only what was said later and came into
// force replaces, so no chain of replacements leaves nothing. It may have been forgotten since.
func mayReplace(old, newer *Memory) bool {
	if newer == nil || !old.isCurrent() {
		return false
	}
	return newer.Status == Live && newer.said > old.said && newer.scope() == old.scope()
}

// undo takes back the changes to a pair, or a memory's ageing.
func (r *replay) undo(rec *record) {
	pair := idPairOf(rec.id, rec.other)
	var edit *Change
	for _, c := range r.changeLog[pair] {
		if c.Memory == rec.id && c.Edit && !rec.isKept() {
			edit = c
		}
		if c.Undone.IsZero() {
			c.Undone = rec.at
		}
	}
	isPair := rec.other != "" && rec.other != Purged
	if isPair && edit == nil && rec.reason == "" {
		r.keptApart[pair] = true
	}
	m := r.byID[rec.id]
	switch {
	case m == nil:
	case rec.other == "":
		m.Aged = false
	case m.Successor == rec.other:
		r.restore(m, edit, rec)
	case m.Status == Replaced && r.byID[rec.other] == nil && r.forgotten[rec.other] == nil:
		// A purge has erased what had replaced it, and so another memory did.
		r.restore(m, nil, rec)
	}
}

// restore gives a memory back the status that it had. If it was edited, the wording
// that the edit brought leaves force.
func (r *replay) restore(m *Memory, edit *Change, rec *record) {
	latest := r.LatestWording(m)
	wasEdited := m.Edited() && edit != nil
	if wasEdited && !edit.otherWasInForce {
		r.reword(latest, m, rec)
	}
	r.setStatus(m, m.before, rec)
}

// finishChanges gives the store its changes: those that were made, and those that the rules
// would have the next dream make. None is shown that names a forgotten memory, though a
// replacement outlives the memory that replaced.
func (r *replay) finishChanges() {
	for _, p := range r.relations.toSettle {
		proposed := r.propose(p)
		if proposed != nil {
			r.log(proposed)
		}
	}
	for _, changes := range r.changeLog {
		for _, c := range changes {
			needsOther := c.Action == Merge || c.Action == Keep
			if r.byID[c.Memory] != nil && (!needsOther || r.byID[c.Other] != nil) {
				r.Changes = append(r.Changes, c)
			}
		}
	}
	slices.SortFunc(r.Changes, func(a, b *Change) int { return cmp.Or(a.At.Compare(b.At), strings.Compare(a.ID, b.ID)) })
}

// propose returns what the rules would have a dream do about a pair, or nil.
func (r *replay) propose(p pair) *Change {
	older, newer := r.byID[p.older], r.byID[p.newer]
	if !isLive(older) || !isLive(newer) {
		return nil
	}
	ids := idPairOf(older.ID, newer.ID)
	settled := r.keptApart[ids] || slices.ContainsFunc(r.changeLog[ids], r.Holds)
	if settled || older.said > newer.said {
		return nil
	}
	at := newer.last().at
	if !p.same {
		return NewChange(Keep, older.ID, newer.ID, ByRules, at)
	}
	// Keep the wording that the user chose, that is always recalled, or that says more.
	preference := cmp.Or(
		compareBool(older.By == ByUser, newer.By == ByUser),
		compareBool(older.Standing(), newer.Standing()),
		cmp.Compare(len(older.Text), len(newer.Text)),
	)
	if preference > 0 {
		older, newer = newer, older
	}
	return NewChange(Merge, older.ID, newer.ID, ByRules, at)
}

func compareBool(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
