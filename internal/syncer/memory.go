package syncer

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/dream"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/projector/sessions"
)

// MemoryOptions returns the options that decide what a home's memory learns.
func MemoryOptions(settings *home.Settings, owners []string) memory.Options {
	return memory.Options{Origins: owners, Headless: settings.Memory.Headless, VetoRules: settings.Veto.AllRules()}
}

// Record appends the product's own events, redacted, and returns their keys.
// The rules on what is captured do not apply: they are about the hosts' events.
func (s *Syncer) Record(ctx context.Context, events ...adapters.Occurrence) (keys []string, err error) {
	batch := make([]envelope.HookEventEnvelope, len(events))
	options := s.Home.Load().Options(s.Warn)
	options.Review = nil
	for i := range events {
		batch[i] = *options.Wrap(&events[i], normalize.Place{})
		keys = append(keys, batch[i].IdempotencyKey)
	}
	results, err := s.Ledger.Append(ctx, batch)
	for _, result := range results {
		err = errors.Join(err, result.Reason)
	}
	return keys, err
}

// Dreamer returns the home's dreamer.
func (s *Syncer) Dreamer(settings config.Memory) *dream.Dreamer {
	return &dream.Dreamer{
		Work: s.dailyWork(),
		Read: func(ctx context.Context, read func(*sql.Tx) error) error { return s.Read(ctx, memory.Name, read) },
		Record: func(ctx context.Context, events []adapters.Occurrence) error {
			_, err := s.Record(ctx, events...)
			return err
		},
		LockDir: s.Home.Path("state", "dream"), ViewDir: s.Home.MemoryView(),
		Gate: dream.Gate{After: time.Duration(settings.DreamHours) * time.Hour, Sessions: settings.DreamSessions},
	}
}

// dailyWork returns where the digests on the view's daily pages come from, or nil without the session index.
func (s *Syncer) dailyWork() *dream.Work {
	if !s.hasProjector(sessions.Name) {
		return nil
	}
	return &dream.Work{
		Read:   func(ctx context.Context, read func(*sql.Tx) error) error { return s.Read(ctx, sessions.Name, read) },
		Ledger: s.Ledger, Settings: s.Home.Load, Zone: time.Local,
	}
}

// dream is the worker that dreams when that is due.
func (s *Syncer) dream(ctx context.Context, settings *home.Settings) (added int, err error) {
	if settings.Memory.Mode != config.MemoryFull || !recall.IsPublished(s.Home.MemoryIndex()) {
		return 0, nil
	}
	report, err := s.Dreamer(settings.Memory).Run(ctx, dream.Request{Now: time.Now()})
	if errors.Is(err, dream.ErrBusy) || report.Store == nil && err == nil {
		return 0, nil
	}
	return len(report.Changes) + 1, err
}

// dateSuggestions is the worker that records when each suggestion was first offered.
func (s *Syncer) dateSuggestions(ctx context.Context, settings *home.Settings) (added int, err error) {
	if settings.Memory.Mode != config.MemoryFull || !s.hasProjector(memory.Name) {
		return 0, nil
	}
	// The search takes longer with each suggestion ever made, so it is not repeated on the same store.
	datedFile := s.Home.Path("state", "dated")
	dated, _ := fsx.ReadSmall(datedFile, 1<<10) // without it, the search is made
	var events []adapters.Occurrence
	var stamp string
	err = s.Read(ctx, memory.Name, func(tx *sql.Tx) (err error) {
		stamp, err = memory.Stamp(ctx, tx)
		if err == nil && stamp != string(dated) {
			events, err = memory.SuggestEvents(ctx, tx, time.Now())
		}
		return err
	})
	if err != nil || stamp == string(dated) {
		return 0, err
	}
	if len(events) == 0 {
		return 0, fsx.WriteFile(datedFile, []byte(stamp))
	}
	_, err = s.Record(ctx, events...)
	return len(events), err
}

func (s *Syncer) hasProjector(name string) bool {
	return slices.ContainsFunc(s.Projectors, func(p projector.Projector) bool { return p.Name() == name })
}

// RefreshMemory brings the index that prompts recall from, and the Markdown
// view, up to date with the ledger.
func (s *Syncer) RefreshMemory(ctx context.Context) error {
	if s.homeIsMissing() {
		return nil
	}
	return errors.Join(s.Redate(ctx), s.Dreamer(config.Memory{}).RefreshView(ctx))
}

// RefreshRecall is RefreshMemory after a change by the user. A skill's description may have
// repeated a memory that is now forgotten, so it refreshes the skills too.
func (s *Syncer) RefreshRecall(ctx context.Context) error {
	return errors.Join(s.RefreshMemory(ctx), s.refreshSkills(ctx))
}
