package memory

import (
	"maps"
	"slices"
	"time"

	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/projector/memory/statement"
	"github.com/hookledger/hookledger/taxonomy"
)

// A memory's life is these transitions, applied to the records in order of time.
//
//	What happens                                  From           To
//	a suggestion by the rules or an agent         none           pending
//	  the rules' suggestion again                 out of force   pending
//	said plainly, added, or found by a model      any            live
//	reworded by a model                           pending        one with the model's memory
//	passed over by a model                        pending        lapsed
//	accepted                                      any            live
//	a correction followed in a second session     pending        live
//	a lesson observed in a second session         pending        live
//	a lesson's command works as it is             live, pending  lapsed
//	"remember that", at the next prompt           pending        live
//	a new value comes into force, or an edit      live, pending  replaced
//	a dream finds a duplicate                     live           merged
//	a retraction                                  live, pending  retracted
//	a replacement or merge is undone              out of force   as before
//	forgotten, rejected or cleared                any            none
//
// Only what comes into force replaces another memory.

// A history is the state of one memory that is not shown.
type history struct {
	// said is the order of the mention that gave it its status, and changedAt the time of its last record.
	said      int
	changedAt time.Time
	// cause is the record that last changed its status, and leftForce the order of the last that took it out of force.
	cause     *record
	leftForce int
	// accepted is the order of the user's last accept.
	accepted int
	// before is the status that it had when it was replaced or merged.
	before     Status
	wasInForce bool
	edited     bool
	// typeIsGuessed says that the user added or accepted it in an event that has no type.
	typeIsGuessed bool
	merged        []*Memory // those merged into it
	// suggestions are the mentions since it was last suggested.
	suggestions []*record
	// followedIn is the first session in which the agent followed it as a correction.
	followedIn session
}

// A replay applies records to a store. Its methods for merges, replacements and their
// undoing are in replaychanges.go, and those for lessons in replaylessons.go.
type replay struct {
	*Store
	changeLog
	// meant gives the mentions that each forget names, and takenBack those whose forget has been applied.
	meant     map[*record][]*record
	takenBack map[*record]bool
	// clears are the memory.clear records by scope, and namedByClears the events that they name.
	clears        map[string][]*record
	namedByClears map[namedEvent]bool
	// statedIn gives the memories that an event suggested or asked for.
	statedIn map[string][]*Memory
	// corrections are the memories that an agent has followed, by scope.
	corrections map[string][]*Memory
	lessons     lessonIndex
	// prompted holds what was said at a prompt whose turn has not ended.
	prompted map[promptedRecord]bool
	// suggestedAt gives when the suggestions in an event were first offered.
	suggestedAt map[string]time.Time
	// dismissedAt gives when a model passed over them.
	dismissedAt map[string]time.Time
}

type promptedRecord struct {
	session session
	id      string
}

func newReplay(s *Store) *replay {
	r := &replay{
		Store: s, changeLog: changeLog{}, meant: mentionsOfForgets(s.records), takenBack: map[*record]bool{},
		clears: map[string][]*record{}, namedByClears: namedByClears(s.records),
		statedIn: map[string][]*Memory{}, corrections: map[string][]*Memory{}, lessons: newLessonIndex(),
		prompted: map[promptedRecord]bool{}, suggestedAt: map[string]time.Time{}, dismissedAt: map[string]time.Time{},
	}
	for _, rec := range s.records {
		if rec.kind == taxonomy.MemoryClear {
			s.cleared[rec.scope] = rec.at
			r.clears[rec.scope] = append(r.clears[rec.scope], rec)
		}
	}
	for event := range r.namedByClears {
		s.hiddenKeys[event.key] = true
	}
	return r
}

func (r *replay) apply(rec *record) {
	switch {
	case r.repeatsPrompt(rec):
	case rec.isMention():
		r.mention(rec)
	case rec.tier == statement.Retraction:
		r.retract(rec)
	case rec.tier == confirmation:
		r.confirm(rec)
	case rec.tier == plainWorks:
		r.lapseLessons(rec)
	case rec.kind == taxonomy.MemorySuggest:
		r.noteSuggested(rec)
	case rec.kind == taxonomy.MemoryAccept:
		r.accept(rec)
	case rec.kind == taxonomy.MemoryForget:
		r.forget(rec)
	case rec.kind == taxonomy.DreamUndo:
		r.undo(rec)
	case rec.action() != "":
		r.applyRecorded(rec)
	}
}

// repeatsPrompt reports whether a record is from a host that gives the prompt again at the
// turn's end. That is not said anew, and must not reverse what the user did during the turn.
func (r *replay) repeatsPrompt(rec *record) bool {
	said := promptedRecord{rec.session, rec.id}
	if rec.kind == taxonomy.PromptSubmit {
		r.prompted[said] = true
	}
	repeats := rec.kind == taxonomy.TurnEnd && r.prompted[said]
	if repeats {
		delete(r.prompted, said)
	}
	return repeats
}

func (r *replay) mention(rec *record) {
	switch {
	case r.isCleared(rec):
		r.hide(rec)
		return
	case r.takenBack[rec]:
		r.forgetLate(rec)
		return
	case r.isRejected(rec):
		return
	}
	m := r.subjectOf(rec)
	if rec.by == ByAgent && m.Status != Pending {
		return // an agent that repeats a memory does not make it newer, or bring it back
	}
	m.own, m.changedAt = append(m.own, rec), rec.at
	r.noteStated(m, rec)
	m.takeWording(rec)
	r.absorb(m, rec)
	r.lessons.add(m, rec)
	switch {
	case rec.by == ByUser:
		r.add(m, rec)
	case rec.tier == statement.InForce:
		r.state(r.head(m.ID), rec)
	default:
		r.suggest(r.head(m.ID), rec)
	}
}

// noteStated lets the next prompt's "scratch that" or "remember that" find a memory. If a prompt
// only repeats one in passing, those words are about the rest of the prompt.
func (r *replay) noteStated(m *Memory, rec *record) {
	repeatsInPassing := rec.tier == statement.Suggested && isLive(r.head(m.ID))
	if repeatsInPassing {
		return
	}
	for _, key := range rec.sources() {
		r.statedIn[key] = append(r.statedIn[key], m)
	}
}

func (r *replay) isCleared(rec *record) bool {
	takesBack := func(clearRec *record) bool { return !rec.at.After(clearRec.at) && clearRec.reaches(rec) }
	return r.cleared.covers("", rec.at) || slices.ContainsFunc(r.clears[rec.scope], takesBack) || rec.isIn(r.namedByClears)
}

// isRejected reports whether a mention repeats a suggestion that the user has rejected,
// in any words. Only the user's own plain word overrules that.
func (r *replay) isRejected(rec *record) bool {
	lesson := r.lessons.observedBefore(rec)
	if lesson != nil {
		return r.hasNoLesson(lesson)
	}
	if r.rejected[rec.rewordedID()] {
		return true
	}
	ownWord := rec.tier == statement.InForce && rec.by != ByModel
	if ownWord || r.byID[rec.id] != nil {
		return false
	}
	return r.rejected[rec.id] || slices.ContainsFunc(r.relations.same[rec.id], func(id string) bool { return r.rejected[id] })
}

// subjectOf returns the memory that a mention is about, and makes it if there is none.
func (r *replay) subjectOf(rec *record) *Memory {
	lesson := r.lessons.observedBefore(rec)
	if lesson != nil {
		return r.LatestWording(r.byID[lesson.ID])
	}
	m := r.byID[rec.id]
	if m == nil && rec.by != ByUser {
		m = r.byID[r.rewordedAs[rec.id]]
	}
	if m != nil && m.Edited() && rec.by != ByUser {
		latest := r.LatestWording(m)
		if latest.Status == Live && slices.Contains(r.relations.same[m.ID], latest.ID) {
			return latest // the user only put it in other words, and those stand
		}
	}
	isFollowedCorrection := rec.followed && rec.typ != Lesson
	if isFollowedCorrection && (m == nil || m.Status == Pending) {
		for _, earlier := range r.corrections[rec.scope] {
			if r.isFollowed(earlier) && earlier.Type != Lesson && statement.SameCorrection(earlier.Text, rec.text) {
				return earlier
			}
		}
	}
	if m == nil {
		m = &Memory{ID: rec.id, Status: Pending, Global: rec.scope == recall.GlobalScope, Project: recall.ProjectOf(rec.scope)}
		r.byID[rec.id] = m
	}
	return m
}

func (r *replay) isFollowed(m *Memory) bool { return r.byID[m.ID] == m && m.followedIn != session{} }

// takeWording gives a memory the letter case and type of a mention. The latest counts,
// but the user's own goes before any other, and a suggestion's after any other.
func (m *Memory) takeWording(rec *record) {
	isRestated := m.By != ByUser && rec.tier == statement.InForce
	counts := m.Text == "" || rec.by == ByUser || isRestated
	if !counts || rec.id != m.ID {
		return
	}
	if rec.by == ByUser || !m.Reviewed {
		m.Type, m.typeIsGuessed = rec.typ, rec.by == ByUser && rec.reason == untypedReason
	}
	m.Text, m.By = rec.text, rec.by
}

// add applies the user's own memory.add. An edit takes the place of the memory's latest
// wording, whichever wording the user had before them.
func (r *replay) add(m *Memory, rec *record) {
	var wordings []*Memory
	edited := r.byID[r.named(rec.other)]
	if edited != nil {
		wordings = append(wordings, r.LatestWording(edited))
		m.inheritGuess(edited)
	}
	m.said, m.Reviewed = rec.order, true
	r.putInForce(m, rec, wordings...)
}

// state applies a mention that is in force.
func (r *replay) state(m *Memory, rec *record) {
	m.said = rec.order
	r.putInForce(m, rec)
}

// suggest applies a mention that is not in force by itself.
func (r *replay) suggest(m *Memory, rec *record) {
	if m.Status == Live || m.Edited() {
		m.Aged = false
		return
	}
	if m.Status != Pending {
		m.Status, m.Successor, m.Reviewed, m.suggestions = Pending, "", false, nil
	}
	m.said, m.suggestions = rec.order, append(m.suggestions, rec)
	switch {
	case !rec.followed:
	case m.followedIn == session{}:
		m.followedIn = rec.session
		r.corrections[rec.scope] = append(r.corrections[rec.scope], m)
	case m.followedIn != rec.session:
		r.putInForce(m, rec)
	}
}

func (r *replay) accept(rec *record) {
	m := r.head(r.named(rec.id))
	if m == nil {
		return
	}
	if m.Status != Live {
		r.putInForce(m, rec)
	}
	m.Reviewed, m.accepted, m.changedAt = true, rec.order, rec.at
	m.takeAcceptedType(rec)
}

// confirm puts what the previous prompt suggested in force.
func (r *replay) confirm(rec *record) {
	for _, m := range r.saidAtPreviousPrompt(rec) {
		if m.Status == Pending {
			r.putInForce(m, rec)
			r.statedIn[rec.key] = append(r.statedIn[rec.key], m)
		}
	}
}

// retract takes the memories that a retraction names, or else the previous prompt's, out of force.
func (r *replay) retract(rec *record) {
	var meant []*Memory
	if statement.RetractsPrevious(rec.text) {
		meant = r.saidAtPreviousPrompt(rec)
	}
	for _, id := range r.relations.retracts[rec.id] {
		meant = append(meant, r.head(id))
	}
	for _, m := range meant {
		if m != nil && m.isCurrent() {
			r.takeOutOfForce(m, Retracted, "", rec)
		}
	}
}

func (r *replay) saidAtPreviousPrompt(rec *record) (said []*Memory) {
	for _, key := range rec.previous {
		for _, m := range r.statedIn[key] {
			if r.byID[m.ID] == m {
				said = append(said, r.head(m.ID))
			}
		}
	}
	return said
}

// forget removes the memory that a memory.forget names, and what its sources give in other words.
func (r *replay) forget(rec *record) {
	r.remove(r.named(rec.id), rec)
	for _, mention := range r.meant[rec] {
		r.remove(mention.id, rec)
		r.takenBack[mention] = true
	}
}

// forgetLate applies a mention that a clock has dated after its own forget.
// It is no memory, but what it edited stays replaced.
func (r *replay) forgetLate(rec *record) {
	r.hide(rec)
	edited := r.byID[rec.other]
	if edited != nil && rec.by == ByUser && edited.isCurrent() {
		r.takeOutOfForce(edited, Replaced, rec.id, rec)
	}
}

func (r *replay) remove(id string, forget *record) {
	m := r.byID[id]
	wasProposal := m != nil && m.Status == Pending && m.By == ByAgent
	if wasProposal || forget.reason == rejectedReason {
		r.rejected[id] = true
	}
	// If it is said again, that is news, and replaces what it changes.
	maps.DeleteFunc(r.keptApart, func(pair idPair, _ bool) bool { return slices.Contains(pair[:], id) })
	if m == nil {
		return
	}
	r.unmerge(m)
	for _, member := range m.group() {
		delete(r.byID, member.ID)
		r.forgotten[member.ID] = member
		for _, rec := range member.own {
			r.hide(rec)
		}
	}
}

// hide keeps the turns of a mention out of working and episodic memory.
func (r *replay) hide(rec *record) {
	for _, key := range rec.sources() {
		r.hiddenKeys[key] = true
	}
}

// putInForce is the one way into force. The memory replaces what it changes, and its other
// wordings, of which one is in force at a time.
func (r *replay) putInForce(m *Memory, rec *record, wordings ...*Memory) {
	if m.Edited() {
		wordings = append(wordings, r.LatestWording(m))
	}
	for _, old := range wordings {
		r.reword(old, m, rec)
	}
	r.setStatus(m, Live, rec)
	m.wasInForce, m.Aged = true, false
	delete(r.rejected, m.ID)
	for _, old := range r.wouldReplace(m) {
		r.takeOutOfForce(old, Replaced, m.ID, rec)
		r.log(NewChange(Replace, old.ID, m.ID, ByRules, rec.at))
	}
}

// takeOutOfForce is the one way out of force, and out of review, for a memory that stays as history.
func (r *replay) takeOutOfForce(m *Memory, status Status, successor string, rec *record) {
	before := m.Status
	r.setStatus(m, status, rec)
	m.before, m.Successor, m.followedIn = before, successor, session{}
	m.leftForce = rec.order
	if status == Merged {
		into := r.byID[successor]
		into.merged = append(into.merged, m)
		into.Reviewed = into.Reviewed || m.Reviewed
		into.said = max(into.said, m.said)
	}
}

func (r *replay) setStatus(m *Memory, status Status, rec *record) {
	if m.Status != status || rec.by == ByUser {
		m.cause = rec
	}
	r.unmerge(m)
	m.Status, m.Successor, m.edited, m.changedAt = status, "", false, rec.at
}

func (r *replay) unmerge(m *Memory) {
	if m.Status == Merged {
		into := r.byID[m.Successor]
		into.merged = slices.DeleteFunc(into.merged, func(member *Memory) bool { return member == m })
	}
}

// reword puts one wording of a memory in the place of another.
func (r *replay) reword(old, m *Memory, rec *record) {
	if old == m || !old.isCurrent() {
		return
	}
	r.takeOutOfForce(old, Replaced, m.ID, rec)
	old.edited = true
	c := NewChange(Replace, old.ID, m.ID, ByUser, rec.at)
	c.Key, c.Edit, c.otherWasInForce = rec.key, true, m.Status == Live
	r.log(c)
}

// wouldReplace returns the memories that one replaces by coming into force: those in
// force whose value it changes, and the earlier suggestions.
func (s *Store) wouldReplace(m *Memory) (replaced []*Memory) {
	for _, id := range s.relations.replaces[m.ID] {
		old := s.head(id)
		if old == nil || old == m || slices.Contains(replaced, old) {
			continue
		}
		isOutdated := old.Status == Live || old.Suggested() && old.said < m.said
		if isOutdated && !s.keptApart[idPairOf(old.ID, m.ID)] {
			replaced = append(replaced, old)
		}
	}
	return replaced
}
