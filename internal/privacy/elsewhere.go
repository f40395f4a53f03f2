package privacy

import "slices"

// A pause is one machine's, and its owner may go on working on another. A transcript
// does not say where it was written, so only a hook's event can show that.

// noteElsewhere remembers the pauses during which a hook recorded e on another machine.
func (g *Gate) noteElsewhere(e *event) {
	wasRecordedByHook := e.Via == "" && e.Origin != "" && e.Machine != ""
	if !wasRecordedByHook || !g.concerns(e) || !g.IsOwners(e) {
		return
	}
	for _, p := range g.allPauses() {
		isOtherMachine := p.Machine != "" && p.Machine != e.Machine
		if isOtherMachine && p.overlaps(e.OccurredAt, e.OccurredAt) {
			g.remember(g.marksOf(e, e.SessionID), mark{markElsewhere, p.subject(), 0})
		}
	}
}

// pauseOver returns the latest pause that keeps e out. m holds the marks on its session.
func (g *Gate) pauseOver(m *marks, e *event) (pause, bool) {
	if !g.IsOwners(e) {
		return pause{}, false
	}
	for _, p := range slices.Backward(g.allPauses()) {
		if p.overlaps(e.OccurredAt, e.OccurredAt) && !m.ranElsewhere(p) {
			return p, true
		}
	}
	return pause{}, false
}

// ranElsewhere is false for a session that was on both machines during a pause.
func (m *marks) ranElsewhere(p pause) bool {
	return m.has(markElsewhere, p.subject(), endless) && !m.has(markActive, p.subject(), endless)
}
