package store

import (
	"fmt"
	"os"
	"strings"

	"github.com/hookledger/hookledger/internal/fsx"
)

// A mark is a file that says that a session has lines which the journal does
// not list yet, and from which Position on. It is made and removed under the
// session's lock, and is made before the lines are written.

// TrustPath is a file that exists while the marks and the journal together
// cover every line. It goes when state/ is deleted.
func (s *Store) TrustPath() string { return s.Path("state", "changed", "trusted") }

func (s *Store) markPath(ref Ref) string {
	return s.Path("state", "changed", ref.fileName())
}

// mark marks a session, unless it is marked from an earlier line already.
func (s *Store) mark(ref Ref, from Position) {
	f, err := fsx.Open(s.markPath(ref), os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	if err == nil {
		// If this write is lost, the empty mark stands for the whole session.
		_, _ = fmt.Fprintln(f, from.Line, from.Offset, from.Anchor)
		_ = f.Close()
	} else if !os.IsExist(err) {
		_ = os.Remove(s.TrustPath())
	}
}

// MarkAll marks the whole of a session whose line numbers are about to change.
func (s *Store) MarkAll(ref Ref) error { return fsx.WriteFile(s.markPath(ref), nil) }

// Marked lists the marked sessions.
func (s *Store) Marked() ([]Ref, error) { return listFileRefs(s.Path("state", "changed")) }

// Mark returns where a session is marked from, if it is.
func (s *Store) Mark(ref Ref) (from Position, marked bool) {
	b, err := os.ReadFile(s.markPath(ref))
	_, scanErr := fmt.Sscanln(string(b), &from.Line, &from.Offset, &from.Anchor)
	if scanErr != nil || !strings.HasSuffix(string(b), "\n") {
		from = Position{}
	}
	return from, !isMissing(err)
}

// Unmark removes a session's mark.
func (s *Store) Unmark(ref Ref) error { return fsx.Remove(s.markPath(ref)) }
