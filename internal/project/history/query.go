package history

import (
	"context"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/project"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// QueryFor returns the query for a project's events, under whatever names they are
// stored. name is what a folder is called today. Project is set even with an error.
func (h Home) QueryFor(ctx context.Context, name string) (jsonl.Query, error) {
	q := jsonl.Query{Project: h.Settings.Project(name)}
	if name == "" {
		return q, nil
	}
	c, err := h.Load(ctx)
	if c.RenamesProjects() {
		q.ProjectOf = c.Names().Of
	}
	return q, err
}

// QueryNamed is QueryFor for a name that the user gave. One that a project has
// given up stands for that project, unless events still count under it.
func (h Home) QueryNamed(ctx context.Context, name string) (jsonl.Query, error) {
	q, err := h.QueryFor(ctx, name)
	if err != nil || q.ProjectOf == nil {
		return q, err
	}
	c, err := h.Load(ctx)
	successor := c.Names().Successor(q.Project)
	if err != nil || successor == "" || successor == q.Project {
		return q, err
	}
	latest, inUse := q, false
	latest.Last = 1
	err = h.Ledger.Events(ctx, latest, func(*envelope.HookEventEnvelope) error {
		inUse = true
		return nil
	})
	if !inUse && err == nil {
		q.Project = successor
	}
	return q, err
}

// QueryIn makes a query for a project fit another home or a backup, whose own moves
// say which of its events are that project's. It writes nothing there.
func (h Home) QueryIn(ctx context.Context, other *jsonl.Ledger, q jsonl.Query) (jsonl.Query, error) {
	if q.Project == "" {
		return q, nil
	}
	moves, err := readMoves(ctx, other)
	if err != nil || len(moves) == 0 {
		return q, err
	}
	history := project.History{Moves: moves}
	for _, m := range moves {
		history.Owners = append(history.Owners, m.Author)
	}
	there, here, wanted := h.Settings.WithHistory(history).Names(), q.ProjectOf, q.Project
	q.ProjectOf = func(e *envelope.HookEventEnvelope) string {
		if name := there.Of(e); name == wanted || here == nil {
			return name
		}
		return here(e)
	}
	return q, nil
}
