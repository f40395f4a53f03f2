package curator

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/projector/ruling"
	"github.com/hookledger/hookledger/internal/syncer"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/memory"
)

// An Editor records the user's changes to one home's memory.
type Editor struct {
	// Syncer makes a new one each time, since a first event gives the home its origin.
	Syncer   func() *syncer.Syncer
	Redactor normalize.Redactor
	Now      func() time.Time
}

// Change records events, and returns their keys. They take effect at the very
// next prompt, and in the Markdown view.
func (e Editor) Change(ctx context.Context, events ...adapters.Occurrence) (keys []string, err error) {
	if keys, err = e.Syncer().Record(ctx, events...); err != nil {
		return nil, err
	}
	if err := e.Syncer().RefreshMemory(ctx); err != nil {
		return keys, fmt.Errorf("it is recorded, but may not have taken effect: %w; run hookledger memory rebuild", err)
	}
	return keys, nil
}

// Forget takes memories back.
func (e Editor) Forget(ctx context.Context, named ...*memory.Memory) error {
	var events []adapters.Occurrence
	for _, one := range named {
		events = append(events, one.Forget(e.Now())...)
	}
	_, err := e.Change(ctx, events...)
	return err
}

// Accept approves memories.
func (e Editor) Accept(ctx context.Context, named ...*memory.Memory) error {
	var events []adapters.Occurrence
	for _, one := range named {
		if one.Successor != "" {
			return fmt.Errorf("%s is %s; hookledger dream undo %[1]s brings it back", one.ID, one.Status)
		}
		events = append(events, one.Accept(e.Now()))
	}
	_, err := e.Change(ctx, events...)
	return err
}

// TakeBack undoes rulings on a store's memories.
func (e Editor) TakeBack(ctx context.Context, s *memory.Store, rulings ...*memory.Ruling) error {
	var events []adapters.Occurrence
	for _, r := range rulings {
		events = append(events, ruling.Undo(s, r, memory.ByUser, e.Now()))
	}
	_, err := e.Change(ctx, events...)
	return err
}

// Rewording returns the event that gives a memory another text, type or both.
func (e Editor) Rewording(one *memory.Memory, text string, typ memory.Type) adapters.Occurrence {
	// Secrets go before the text is made one line, since some are known by their lines.
	return one.Edit(e.Redactor.Text(text), typ, e.Now())
}

// Text trims what the user typed for a memory, and checks its length.
func Text(typed string) (string, error) {
	switch text := strings.TrimSpace(typed); {
	case text == "":
		return "", errors.New("the text is empty")
	case len(text) > memory.MaxText:
		return "", fmt.Errorf("the text has %d bytes, and a memory takes %d; add it in parts", len(text), memory.MaxText)
	default:
		return text, nil
	}
}
