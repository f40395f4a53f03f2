package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/normalize"
)

// An Editor records the user's changes to one home's memory.
type Editor struct {
	// Record stores events, and returns their keys.
	Record func(context.Context, ...adapters.Occurrence) ([]string, error)
	// Refresh makes what is recorded take effect.
	Refresh  func(context.Context) error
	Redactor normalize.Redactor
	Now      func() time.Time
}

// Apply records events, and returns their keys. They take effect at the very
// next prompt, and in the Markdown view.
func (e Editor) Apply(ctx context.Context, events ...adapters.Occurrence) (keys []string, err error) {
	keys, err = e.Record(ctx, events...)
	if err != nil {
		return nil, err
	}
	if err := e.Refresh(ctx); err != nil {
		return keys, fmt.Errorf("it is recorded, but may not have taken effect: %w; run hookledger memory rebuild", err)
	}
	return keys, nil
}

// Forget takes memories of a store back, and rejects those that are suggestions. Their duplicates
// go too, though a suggestion takes nothing in force with it. It returns all that went.
func (e Editor) Forget(ctx context.Context, s *Store, memories ...*Memory) (gone []*Memory, err error) {
	var events []adapters.Occurrence
	for _, named := range memories {
		for _, m := range s.GoesWith(named) {
			if slices.Contains(gone, m) {
				continue
			}
			gone = append(gone, m)
			if named.Suggested() {
				events = append(events, m.Reject(e.Now())...)
			} else {
				events = append(events, m.Forget(e.Now())...)
			}
		}
	}
	_, err = e.Apply(ctx, events...)
	return gone, err
}

// GoesWith returns what forgetting a memory takes back: itself, or the one that it is merged into, and
// the duplicates. A global one is among them, or the project's agents would still be told the same.
func (s *Store) GoesWith(named *Memory) []*Memory {
	head := s.head(named.ID)
	gone := []*Memory{head}
	for i := 0; i < len(gone); i++ {
		for _, duplicate := range slices.Concat(s.Duplicates(gone[i]), s.globalCopies(gone[i])) {
			goesAlong := head.Status == Live || head.Suggested() && duplicate.Suggested()
			if goesAlong && !slices.Contains(gone, duplicate) {
				gone = append(gone, duplicate)
			}
		}
	}
	return gone
}

// ErrSuperseded says that a memory cannot be accepted, because another has taken its place.
var ErrSuperseded = errors.New("another memory has replaced it")

// Accept puts memories in force, or confirms them. It goes by the order in which they were
// said, so of two values the later stays.
func (e Editor) Accept(ctx context.Context, memories ...*Memory) error {
	var events []adapters.Occurrence
	at := e.Now()
	for _, m := range slices.SortedFunc(slices.Values(memories), func(a, b *Memory) int { return cmp.Compare(a.said, b.said) }) {
		if m.Successor != "" {
			return fmt.Errorf("%s is %s: %w; hookledger dream undo %[1]s brings it back", m.ID, m.Status, ErrSuperseded)
		}
		event := m.Accept(at)
		events = append(events, event)
		at = event.Time // among events of one time, the order of recording counts
	}
	_, err := e.Apply(ctx, events...)
	return err
}

// Undo takes back changes to a store's memories.
func (e Editor) Undo(ctx context.Context, s *Store, changes ...*Change) error {
	var events []adapters.Occurrence
	for _, c := range changes {
		events = append(events, UndoEvent(s, c, ByUser, e.Now()))
	}
	_, err := e.Apply(ctx, events...)
	return err
}

// Rewording returns the event that gives a memory another text, type or both.
func (e Editor) Rewording(m *Memory, text string, typ Type) adapters.Occurrence {
	// Redact before the text is made one line, since some secrets are recognised by their lines.
	return m.Edit(e.Redactor.Text(text), typ, e.Now())
}

// CheckText trims what the user typed for a memory, and checks its length.
func CheckText(typed string) (string, error) {
	text := strings.TrimSpace(typed)
	if text == "" {
		return "", errors.New("the text is empty")
	}
	if len(text) > MaxText {
		return "", fmt.Errorf("the text has %d bytes, and a memory holds at most %d; add it in parts", len(text), MaxText)
	}
	return text, nil
}
