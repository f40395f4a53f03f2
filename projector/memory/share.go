package memory

import (
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/memory/statement"
)

// A Sharing sorts a project's memories by whether its team may be given them.
type Sharing struct {
	// Shared and Private are the texts of those in force. Global ones are in neither.
	Shared, Private []string
	// Withdrawn are the texts of those that were in force, and are no longer.
	Withdrawn []string
}

// Sharing returns what may be shared of a project. The redactor has today's patterns,
// which a memory may predate.
func (s *Store) Sharing(project string, redactor normalize.Redactor) (sharing Sharing) {
	isOwn := func(m *Memory) bool { return !m.Global && m.Project == project }
	for _, m := range s.Memories {
		switch {
		case !isOwn(m) || !m.wasInForce:
		case m.Status != Live:
			sharing.Withdrawn = append(sharing.Withdrawn, m.Text)
		case m.isPersonal() || holdsSecret(m.Text, redactor):
			sharing.Private = append(sharing.Private, m.Text)
		default:
			sharing.Shared = append(sharing.Shared, m.Text)
		}
	}
	for id, m := range s.forgotten {
		if isOwn(m) && m.wasInForce && s.byID[id] == nil {
			sharing.Withdrawn = append(sharing.Withdrawn, m.Text)
		}
	}
	return sharing
}

// isPersonal reports whether a memory may hold only for its owner, or on their machine.
func (m *Memory) isPersonal() bool {
	for word := range strings.FieldsSeq(m.Text) {
		path := strings.TrimLeft(word, "`'\"(")
		if textx.HomeFolder(path) != "" {
			return true
		}
	}
	isUncheckedLesson := m.Type == Lesson && !m.Reviewed
	return m.Type == Preference || isUncheckedLesson || statement.IsPersonal(m.Text)
}

func holdsSecret(text string, redactor normalize.Redactor) bool {
	return strings.Contains(redactor.Text(text), normalize.MarkerStart)
}
