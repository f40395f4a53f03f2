package sessions

import (
	"slices"
	"strconv"
)

// refold writes the blocks from u.from on, the turns that they touch, and the session.
func (u *update) refold(start state) error {
	turns, err := u.openTurns(start.Session.Turns - len(start.Turns) + 1)
	if err != nil {
		return err
	}
	var old, fresh []work
	if !u.isNew {
		if old, err = u.storedWorks(); err != nil {
			return err
		}
	}
	// Most often facts are only added at the end. What the others gave is then in the tables.
	known := len(u.stored.facts)
	if !u.isNew && (u.from.id != u.stored.id || !slices.Equal(u.facts[:known], u.stored.facts)) {
		known = 0
		u.rollBack(&start)
	}
	s := fold{state: start, agent: u.agent, block: u.findings, settled: turns.put}
	for b, left := u.from, u.facts; len(left) > 0; b.id++ {
		firstStep := s.Session.Steps + 1
		s.block.reset(firstStep)
		n := blockLength(left)
		b.facts, left = left[:n], left[n:]
		known = u.foldBlock(&s, b.facts, known)
		fresh = append(fresh, s.block.works...)
		u.putBlock(&b, firstStep, slotOf(s.Session.ActiveAt.UnixMilli()))
		if len(left) > 0 {
			u.putKeys(b.facts)
			u.buffer = encode(u.buffer[:0], &s.state)
			b.state = string(u.buffer)
		}
	}
	for _, t := range s.Turns {
		turns.put(t)
	}
	turns.dropRest()
	if err := u.putSession(&s.Session); err != nil {
		return err
	}
	return u.replaceShare(s.Session.owner(), old, fresh)
}

// blockLength returns how many of the leading facts make up one block.
func blockLength(facts []*fact) (n int) {
	for bytes := 0; n < len(facts) && n < blockFacts && bytes < blockBytes; n++ {
		bytes += facts[n].size()
	}
	return n
}

// foldBlock folds a block's facts. The denials, files and subagents of the first known
// facts are in the tables already. It returns how many of those are left for later blocks.
func (u *update) foldBlock(s *fold, facts []*fact, known int) int {
	for _, f := range facts {
		if known == 0 && s.denied == nil {
			s.denied = u.putDenial
		}
		s.take(f)
		if known > 0 {
			known--
			if known == 0 {
				s.block.forgetNames()
			}
		}
	}
	return known
}

// rollBack puts the tables back to how they were at a state, but for turns.
func (u *update) rollBack(to *state) {
	for _, table := range [...]string{"facts", "blocks"} {
		u.exec(`DELETE FROM `+table+` WHERE block BETWEEN ? AND ?`, u.from.id, u.lastBlock())
	}
	for _, table := range [...]string{"files", "subagents"} {
		u.exec(`DELETE FROM `+table+` WHERE session = ? AND block >= ?`, u.session, u.from.id)
	}
	u.exec(`DELETE FROM denials WHERE session = ? AND step > ?`, u.session, to.Session.Steps)
	for _, c := range to.Calls {
		u.putDenial(c)
	}
}

func (u *update) putBlock(b *block, firstStep int, latest int64) {
	u.buffer = appendFacts(append(u.buffer[:0], b.state...), b.facts)
	u.exec(`REPLACE INTO facts VALUES (?, ?, ?)`, b.id, u.buffer[:len(b.state)], u.buffer[len(b.state):])
	u.buffer = appendWorks(u.buffer[:0], u.findings.works)
	u.exec(`REPLACE INTO blocks VALUES (?, ?, ?, ?, ?)`, b.id, firstStep, u.findings.reach, latest, u.buffer)
	for file, use := range u.findings.files {
		u.exec(`INSERT INTO files VALUES (?, ?, ?, ?, ?, ?)
			ON CONFLICT DO UPDATE SET reads = reads + excluded.reads, changes = changes + excluded.changes`,
			u.session, file.Path, file.InProject, b.id, use.reads, use.changes)
	}
	for child := range u.findings.subagents {
		u.exec(`INSERT OR IGNORE INTO subagents VALUES (?, ?, ?)`, u.session, child, b.id)
	}
}

func (u *update) putKeys(facts []*fact) {
	pairs := make([][2]int64, len(facts))
	for i, f := range facts {
		pairs[i] = [2]int64{keyHash(f), f.rank}
	}
	slices.SortFunc(pairs, func(a, b [2]int64) int { return slices.Compare(a[:], b[:]) })
	object := append(make([]byte, 0, 48*len(pairs)), '{')
	for _, pair := range pairs {
		object = append(strconv.AppendInt(append(object, '"'), pair[0], 10), '"', ':')
		object = append(strconv.AppendInt(object, pair[1], 10), ',')
	}
	object[len(object)-1] = '}'
	u.exec(`REPLACE INTO keys SELECT ?, key, value FROM json_each(?)`, u.session, string(object))
}

func (u *update) putSession(s *Session) error {
	u.buffer = encode(u.buffer[:0], s)
	started, active := s.StartedAt.UnixMilli(), s.ActiveAt.UnixMilli()
	if !u.isNew && s.scope() == u.old.scope() && s.Parent == u.old.Parent { // which spares two indexes
		u.exec(`UPDATE sessions SET started = ?, active = ?, summary = ? WHERE id = ?`, started, active, u.buffer, u.session)
		return u.err
	}
	scope, err := u.scopeID(s.scope())
	if err != nil {
		return err
	}
	u.exec(`REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?)`, u.session, s.Agent, s.ID, scope, s.Parent, started, active, u.buffer)
	u.leaveScope(u.old.scope())
	return u.err
}
