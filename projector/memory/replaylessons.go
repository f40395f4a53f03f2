package memory

import (
	"cmp"
	"slices"
	"strings"
)

// lessonKeys recognize a lesson. They are hashes, and are the fingerprint of each record that stands for one.
type lessonKeys struct {
	plain   string // the command whose success ends it
	trigger string // the commands at whose failure it is told
	subject string // the same for each observation of it
}

func (k lessonKeys) String() string { return k.plain + " " + k.trigger + " " + k.subject }

// lessonKeys returns the keys in a record. A lesson that someone has typed has none.
func (rec *record) lessonKeys() lessonKeys {
	fields := strings.Fields(rec.fingerprint)
	if rec.typ != Lesson || len(fields) != 3 {
		return lessonKeys{}
	}
	return lessonKeys{fields[0], fields[1], fields[2]}
}

// lessonKeys returns the keys of the observation that gave a lesson its text.
func (m *Memory) lessonKeys() lessonKeys {
	for _, rec := range m.own {
		if keys := rec.lessonKeys(); m.Type == Lesson && keys.subject != "" {
			return keys
		}
	}
	return lessonKeys{}
}

// lessonFingerprint returns what an event about a memory needs to stand for it as a lesson, or "".
func (m *Memory) lessonFingerprint() string {
	if keys := m.lessonKeys(); keys.subject != "" {
		return keys.String()
	}
	return ""
}

// isObservation reports whether a record is a lesson that a session has shown.
func (rec *record) isObservation() bool { return rec.by == ByRules && rec.lessonKeys().subject != "" }

type scopedKey struct{ scope, key string }

// A lessonIndex finds the lessons that a replay has met.
type lessonIndex struct {
	bySubject map[scopedKey]*Memory
	byPlain   map[scopedKey][]*Memory
	// joined gives the lesson of an observation in other words. The user may know it by that
	// id, from before an earlier session was imported.
	joined map[string]string
}

func newLessonIndex() lessonIndex {
	return lessonIndex{bySubject: map[scopedKey]*Memory{}, byPlain: map[scopedKey][]*Memory{}, joined: map[string]string{}}
}

func (l *lessonIndex) add(m *Memory, rec *record) {
	keys := rec.lessonKeys()
	if keys.subject == "" {
		return
	}
	l.bySubject[scopedKey{rec.scope, keys.subject}] = m
	plain := scopedKey{rec.scope, keys.plain}
	if !slices.Contains(l.byPlain[plain], m) {
		l.byPlain[plain] = append(l.byPlain[plain], m)
	}
	if rec.id != m.ID {
		l.joined[rec.id] = m.ID
	}
}

// observedBefore returns the lesson that a record observes again, or nil.
func (l *lessonIndex) observedBefore(rec *record) *Memory {
	if !rec.isObservation() {
		return nil
	}
	return l.bySubject[scopedKey{rec.scope, rec.lessonKeys().subject}]
}

// hasNoLesson reports whether the user has forgotten a lesson, or edited it into something else.
// Nobody says a lesson again, so no later observation brings it back.
func (r *replay) hasNoLesson(m *Memory) bool {
	m = r.byID[m.ID]
	return m == nil || r.LatestWording(m).Type != Lesson
}

// named returns the id of the memory that one of the user's events means.
func (r *replay) named(id string) string {
	if r.byID[id] != nil {
		return id
	}
	return cmp.Or(r.lessons.joined[id], r.rewordedAs[id], id)
}

// lapseLessons takes the lessons whose command has worked as it is out of force, and out of review.
func (r *replay) lapseLessons(rec *record) {
	for plain := range strings.SplitSeq(rec.fingerprint, ",") {
		for _, m := range r.lessons.byPlain[scopedKey{rec.scope, plain}] {
			isCurrent := r.byID[m.ID] == m && (m.Status == Live || m.Status == Pending)
			if isCurrent && m.Type == Lesson {
				r.takeOutOfForce(m, Lapsed, "", rec)
			}
		}
	}
}
