package memory

import (
	"context"
	"errors"
	"fmt"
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

// Change records events, and returns their keys. They take effect at the very
// next prompt, and in the Markdown view.
func (e Editor) Change(ctx context.Context, events ...adapters.Occurrence) (keys []string, err error) {
	if keys, err = e.Record(ctx, events...); err != nil {
		return nil, err
	}
	if err := e.Refresh(ctx); err != nil {
		return keys, fmt.Errorf("it is recorded, but may not have taken effect: %w; run hookledger memory rebuild", err)
	}
	return keys, nil
}

// Forget takes memories back.
func (e Editor) Forget(ctx context.Context, memories ...*Memory) error {
	var events []adapters.Occurrence
	for _, m := range memories {
		events = append(events, m.Forget(e.Now())...)
	}
	_, err := e.Change(ctx, events...)
	return err
}

// Accept approves memories.
func (e Editor) Accept(ctx context.Context, memories ...*Memory) error {
	var events []adapters.Occurrence
	for _, m := range memories {
		if m.Successor != "" {
			return fmt.Errorf("%s is %s; hookledger dream undo %[1]s brings it back", m.ID, m.Status)
		}
		events = append(events, m.Accept(e.Now()))
	}
	_, err := e.Change(ctx, events...)
	return err
}

// TakeBack undoes rulings on a store's memories.
func (e Editor) TakeBack(ctx context.Context, s *Store, rulings ...*Ruling) error {
	var events []adapters.Occurrence
	for _, r := range rulings {
		events = append(events, UndoEvent(s, r, ByUser, e.Now()))
	}
	_, err := e.Change(ctx, events...)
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
		return "", fmt.Errorf("the text has %d bytes, and a memory takes %d; add it in parts", len(text), MaxText)
	}
	return text, nil
}
