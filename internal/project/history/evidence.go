package history

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/project"
)

// linkUse records the move of a use whose folder has another name today, if the
// folder still holds the same project and no move says so yet.
func (h Home) linkUse(ctx context.Context, u *use, all []*use) error {
	since, isSame := u.heldSince()
	if !isSame {
		return nil
	}
	c, err := h.Load(ctx)
	if err != nil {
		return err
	}
	names, top := c.Names(), project.Top(u.place)
	wasRefused := slices.ContainsFunc(names.Moves, func(m project.Move) bool { return m.Shared && m.From == u.name && m.Dir == top })
	isResolved := names.Of(&u.last) != c.Project(u.name)
	if wasRefused || isResolved || c.Project(u.name) == c.Project(u.place.Project) {
		return nil
	}
	move := &project.Move{Move: envelope.Move{From: u.name}, To: u.place.Project, Dir: top, At: time.Now()}
	tracker := h.tracker()
	if filepath.IsAbs(u.name) {
		move.Since = since
	} else {
		move.Shared, move.Until = u.rivals(all, func() bool { return tracker.IsUsedElsewhere(u.name, u.place) })
	}
	return tracker.Link(ctx, move, u.place)
}

// linkGone records the move of a repository that is no longer there to look at, if
// it gained its remote in the middle of a session.
func (h Home) linkGone(ctx context.Context, u *use, all []*use) error {
	hadNoRemote := u.inRepository && u.name == u.dir
	if u.place.Dir != "" || !hadNoRemote || u.last.SessionID == envelope.UnknownSession {
		return nil
	}
	i := slices.IndexFunc(all, func(next *use) bool {
		sameSession := next.dir == u.dir && next.first.SessionID == u.last.SessionID
		return sameSession && !filepath.IsAbs(next.name) && next.first.CapturedAt.After(u.last.CapturedAt)
	})
	if i < 0 {
		return nil
	}
	c, err := h.Load(ctx)
	if err != nil {
		return err
	}
	next, names := &all[i].first, c.Names()
	if names.Of(&u.last) != c.Project(u.name) || names.Of(next) == c.Project(u.name) {
		return nil
	}
	move := &project.Move{Move: envelope.Move{From: u.name, Until: next.CapturedAt}, To: names.Of(next), Dir: u.dir, At: time.Now()}
	return h.tracker().Record(ctx, move)
}

// heldSince reports whether the folder holds today what it held at the end of
// the use, and since when.
func (u *use) heldSince() (since time.Time, isSame bool) {
	age, last := project.AgeOf(u.place), u.last.CapturedAt
	existedThen := func(made time.Time) bool { return !made.IsZero() && made.Add(project.ClockSlack).Before(last) }
	if u.place.GitDir == "" {
		return since, false // a repository is gone, or the name was an alias
	}
	if !u.inRepository {
		becameRepository := u.name == u.place.Dir && !age.Cloned && age.Repository.Add(project.ClockSlack).After(last)
		return age.Folder, becameRepository && existedThen(age.Folder)
	}
	if filepath.IsAbs(u.name) && u.name != u.place.Main {
		return since, false // an alias, or the worktree of a checkout that has moved
	}
	// An older repository may have been moved here. Then its remote was not set since.
	config, err := os.Stat(filepath.Join(u.place.GitDir, "config"))
	changedSince := err == nil && config.ModTime().Add(time.Second).After(last)
	return age.Since(), u.place.Worktree == u.dir && changedSince && existedThen(age.Repository)
}

// rivals looks at the other checkouts that have had the use's remote. shared says
// that one had it at the same time and keeps it. until is when a later one took it.
func (u *use) rivals(all []*use, isUsedElsewhere func() bool) (shared bool, until time.Time) {
	for _, other := range all {
		sameProject := other.place.Project == u.place.Project
		if other.name != u.name || sameProject {
			continue
		}
		start, end := other.first.CapturedAt, other.last.CapturedAt
		switch keepsIt := other.place.Project == u.name; {
		case start.After(u.last.CapturedAt):
			if until.IsZero() || start.Before(until) {
				until = start
			}
		case keepsIt || end.After(u.last.CapturedAt):
			return true, time.Time{}
		}
	}
	return until.IsZero() && isUsedElsewhere(), until
}
