package memory

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/taxonomy"
)

// notices returns, by scope, the changes to what is in force that still hold and that
// the user did not make by hand, the oldest first.
func (s *Store) notices() map[string][]recall.Notice {
	byScope := map[string][]recall.Notice{}
	add := func(m *Memory, n recall.Notice) {
		n.Keys, n.Global = m.noticeKeys(), m.Global
		n.Agent, n.SessionID = m.cause.saidIn.agent, m.cause.saidIn.id
		byScope[m.scope()] = append(byScope[m.scope()], n)
	}
	predecessors := View{Store: s}.Predecessors()
	for _, m := range slices.Backward(s.Memories) {
		if m.cause == nil || !m.cause.isNews() {
			continue
		}
		successor := s.head(m.Successor)
		switch {
		case m.accepted > m.cause.order: // the user has seen it
		case m.Status == Live:
			n := recall.Notice{Entered: m.subject()}
			for _, old := range predecessors[m.ID] {
				if old.before == Live && old.cause == m.cause {
					n.Replaced = append(n.Replaced, old.subject())
				}
			}
			add(m, n)
		case m.before != Live:
		case m.Status == Retracted:
			add(m, recall.Notice{Retracted: m.subject()})
		case m.Status == Replaced && isLive(successor) && successor.cause != m.cause:
			add(m, recall.Notice{Entered: successor.subject(), Known: true, Replaced: []recall.Subject{m.subject()}})
		}
	}
	return byScope
}

// isNews reports whether the user needs to be told what a record has changed.
func (rec *record) isNews() bool {
	byHand := rec.by == ByUser || rec.kind == taxonomy.MemoryAccept || rec.kind == taxonomy.DreamUndo
	return !byHand && !rec.isKept()
}

func (m *Memory) subject() recall.Subject { return recall.Subject{ID: m.ID, Text: m.Text} }

// noticeKeys names a memory's latest change by its cause and by each later mention, so that
// importing an earlier mention makes no news. They outlast a project's renaming, as an id does not.
func (m *Memory) noticeKeys() []string {
	keyOf := func(rec *record) string { return IDOf(rec.key, string(m.Status), strings.ToLower(m.Text)) }
	keys := []string{keyOf(m.cause)}
	for _, rec := range m.mentions {
		if rec.order > m.cause.order {
			keys = append(keys, keyOf(rec))
		}
	}
	return keys
}

// maxSessions is how many of the latest sessions that said a memory the index names.
const maxSessions = 16

// sessions returns the latest mention in each session that has said the memory as it now stands.
func (m *Memory) sessions() (mentions recall.Mentions) {
	var seen []session
	for _, rec := range slices.Backward(m.mentions) {
		isEdit := rec.by == ByUser && rec.other != ""
		if isEdit || rec.order < m.leftForce || len(seen) == maxSessions {
			break
		}
		if rec.saidIn.agent != taxonomy.Product && !slices.Contains(seen, rec.saidIn) {
			seen = append(seen, rec.saidIn)
			mentions = mentions.Add(rec.saidIn.agent, rec.saidIn.id, rec.at, rec.seq)
		}
	}
	return mentions
}
