package history

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/project"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/taxonomy"
)

// saveEvery is how many events a survey reads again, rather than write its cursor.
const saveEvery = 16

// A use is the period in which a folder's events were recorded under one name.
type use struct {
	name, dir    string
	inRepository bool

	// first and last are heads of the events at the period's two ends.
	first, last envelope.HookEventEnvelope
	// place is where dir lies today.
	place normalize.Place
}

// Survey finds the changes of name in events that came without a tracker: from
// the first release, an import or a backup. It also notes their checkouts, so that
// later changes are noticed. Its cost is that of the events since the last survey.
func (h Home) Survey(ctx context.Context) error {
	if !h.exists() {
		return nil
	}
	path := project.CheckoutsIn(h.Dir).SurveyPath()
	saved, err := fsx.ReadSmall(path, 1<<10)
	isFirst := errors.Is(err, fs.ErrNotExist)
	id := h.identity(ctx)
	own := id.Origins() // a trusted home's folders are on another machine

	found, read := uses{}, 0
	cursor, err := h.Ledger.VisitHeads(ctx, sinks.Cursor(saved), func(e *envelope.HookEventEnvelope) {
		read++
		if slices.Contains(own, e.Author()) {
			found.add(e)
		}
	})
	if err != nil {
		return err
	}
	if err := h.link(ctx, found.sorted()); err != nil {
		return err
	}
	if !isFirst && read < saveEvery {
		return nil
	}
	return fsx.WriteFile(path, []byte(cursor))
}

type uses map[[2]string]*use

func (all uses) add(e *envelope.HookEventEnvelope) {
	dir := cmp.Or(e.Git.Worktree, e.Cwd)
	if e.Agent == taxonomy.Product || !filepath.IsAbs(dir) || !isNamedByPlace(e) {
		return
	}
	u := all[[2]string{e.Project, dir}]
	if u == nil {
		u = &use{name: strings.Clone(e.Project), dir: strings.Clone(dir), inRepository: e.Git.Worktree != ""}
		u.first, u.last = u.head(e), u.head(e)
		all[[2]string{u.name, u.dir}] = u
	}
	if e.CapturedAt.Before(u.first.CapturedAt) {
		u.first = u.head(e)
	}
	if e.CapturedAt.After(u.last.CapturedAt) {
		u.last, u.inRepository = u.head(e), e.Git.Worktree != ""
	}
}

// isNamedByPlace reports whether an event's project is a path or a remote, and not
// a name that a caller or an alias chose.
func isNamedByPlace(e *envelope.HookEventEnvelope) bool {
	if filepath.IsAbs(e.Project) {
		return true
	}
	host, _, hasPath := strings.Cut(e.Project, "/")
	mayBeChosen := e.Agent == adapters.Generic && !strings.Contains(host, ".")
	return e.Git.Worktree != "" && hasPath && !mayBeChosen
}

func (u *use) head(e *envelope.HookEventEnvelope) envelope.HookEventEnvelope {
	return envelope.HookEventEnvelope{
		Project: u.name, CapturedAt: e.CapturedAt, Origin: strings.Clone(e.Author()), SessionID: strings.Clone(e.SessionID),
	}
}

// sorted returns the uses in the order in which they ended, each with its place.
func (all uses) sorted() []*use {
	sorted := slices.SortedFunc(maps.Values(all), func(a, b *use) int {
		return cmp.Or(a.last.CapturedAt.Compare(b.last.CapturedAt), cmp.Compare(a.name, b.name), cmp.Compare(a.dir, b.dir))
	})
	for _, u := range sorted {
		if _, err := (normalize.LocalFiles{}).Stat(u.dir); err == nil {
			u.place = normalize.Locate(normalize.LocalFiles{}, u.dir)
		}
	}
	return sorted
}

// link notes the checkouts that are still there, and records the moves that the uses show.
func (h Home) link(ctx context.Context, all []*use) error {
	checkouts := project.CheckoutsIn(h.Dir)
	var renamed []*use
	for _, u := range all {
		if u.place.Dir == "" {
			continue
		}
		known := checkouts.At(u.place)
		wasTracked := known != nil && known.Name != "" && !u.first.CapturedAt.Before(known.Seen.Truncate(time.Millisecond))
		if !wasTracked && u.name != u.place.Project {
			renamed = append(renamed, u)
		}
	}
	for _, u := range all {
		if u.place.Dir == "" || checkouts.At(u.place) != nil {
			continue
		}
		if err := h.visit(ctx, u.place); err != nil {
			return err
		}
	}
	for _, u := range renamed {
		if err := h.linkUse(ctx, u, all); err != nil {
			return err
		}
	}
	for _, u := range all {
		if err := h.linkGone(ctx, u, all); err != nil {
			return err
		}
	}
	return nil
}
