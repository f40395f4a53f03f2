// Package history reads from the ledger how projects were renamed, and records
// the changes that no hook was there to see.
package history

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/origins"
	"github.com/hookledger/hookledger/internal/project"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// A Home is an open home. Nothing here creates one.
type Home struct {
	home.Home
	Settings *home.Settings
	Ledger   *jsonl.Ledger
}

func (h Home) exists() bool {
	_, err := os.Stat(h.Dir)
	return err == nil
}

// Load returns the config together with the moves that the owner's homes have
// recorded. Anyone else's count for nothing.
func (h Home) Load(ctx context.Context) (*home.Settings, error) {
	moves, err := readMoves(ctx, h.Ledger)
	if err != nil {
		return h.Settings, err
	}
	if len(moves) == 0 && len(h.Settings.Aliases.Users) == 0 {
		return h.Settings.WithHistory(project.History{}), nil
	}
	id := h.identity(ctx)
	history := project.History{Self: id.Origin, Owners: append(id.Origins(), h.Settings.Trust.Owners()...)}
	history.Moves = slices.DeleteFunc(moves, func(m project.Move) bool { return !slices.Contains(history.Owners, m.Author) })
	return h.Settings.WithHistory(history), nil
}

func readMoves(ctx context.Context, ledger *jsonl.Ledger) (moves []project.Move, err error) {
	query := jsonl.Query{Agent: taxonomy.Product, Session: project.Session, Kinds: []taxonomy.Kind{taxonomy.LedgerMove}}
	err = ledger.Events(ctx, query, func(e *envelope.HookEventEnvelope) error {
		if move, ok := project.MoveOf(e); ok {
			moves = append(moves, move)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the projects' earlier names: %w", err)
	}
	return moves, nil
}

func (h Home) identity(ctx context.Context) jsonl.Identity {
	if !h.exists() {
		return jsonl.Identity{}
	}
	id, _ := origins.Home{Home: h.Home, Settings: h.Settings, Ledger: h.Ledger}.Settle(ctx) // doctor reports it
	return id
}

func (h Home) tracker() *project.Tracker {
	return h.Settings.Tracker(h.Home, func(ctx context.Context, e *envelope.HookEventEnvelope) error {
		results, err := h.Ledger.Append(ctx, []envelope.HookEventEnvelope{*e})
		for _, result := range results {
			err = errors.Join(err, result.Reason)
		}
		return err
	})
}

// Notice records a change of name in a place that a command asks about.
func (h Home) Notice(ctx context.Context, place normalize.Place) error {
	if err := h.Survey(ctx); err != nil || !h.exists() {
		return err
	}
	return h.visit(ctx, place)
}

// NoticeAll is Notice for a command that asks for a project by name, which any known
// checkout may have taken. One that has moved is found if the command runs in it.
func (h Home) NoticeAll(ctx context.Context, workingIn normalize.Place) error {
	err := h.Survey(ctx)
	checkouts := project.CheckoutsIn(h.Dir)
	places := checkouts.Renamed()
	if checkouts.WasRecorded(workingIn) {
		places = append(places, workingIn)
	}
	for _, place := range places {
		err = errors.Join(err, h.visit(ctx, place))
	}
	return err
}

// visit is the tracker's, but follows a place in which nothing may be recorded
// only if something once was.
func (h Home) visit(ctx context.Context, place normalize.Place) error {
	options := h.Settings.Options(func(error) {}) // hooks and doctor report a repository's broken file
	capture := options.Review(&envelope.HookEventEnvelope{Project: place.Project, Cwd: place.Dir}, place)
	if capture == hookledger.CaptureOff && !project.CheckoutsIn(h.Dir).WasRecorded(place) {
		return nil
	}
	return h.tracker().Visit(ctx, place, time.Now())
}
