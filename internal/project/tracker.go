package project

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/normalize"
)

// lockWait bounds a hook's wait for another that has noticed the same change.
const lockWait = 250 * time.Millisecond

// A Tracker notices that a checkout's project has another name, and records the move.
// It writes only in the home, and starts no process.
type Tracker struct {
	// Home is the home's folder, and UserHome the user's.
	Home, UserHome string
	// Aliased returns a name with the config's aliases applied.
	Aliased func(name string) string
	// Record appends a move to the ledger.
	Record func(context.Context, *Move) error
}

func (t *Tracker) checkouts() Checkouts { return CheckoutsIn(t.Home) }

// Visit notes a place in which events are recorded. If nothing has changed, it
// looks at one folder and reads one small file. An event that is captured at the
// given time, or later, counts as after the change.
func (t *Tracker) Visit(ctx context.Context, place normalize.Place, at time.Time) error {
	if !filepath.IsAbs(place.Dir) {
		return nil
	}
	id := identify(place)
	if id == "" || t.checkouts().byID(id).isAt(place) {
		return nil
	}
	return t.locked(ctx, func() error { return t.update(ctx, id, place, at) })
}

// Exclude notes the names by which the config excludes a place, and nothing else
// of it, so that it stays excluded under another name.
func (t *Tracker) Exclude(ctx context.Context, place normalize.Place, names []string) error {
	s, id := t.checkouts(), identify(place)
	isNoted := func(c *Checkout) bool {
		return c != nil && len(withNames(c.Names(), names...)) == len(c.Names()) && s.read(nameFile(place.Project)) != nil
	}
	if id == "" || isNoted(s.byID(id)) {
		return nil
	}
	return t.locked(ctx, func() error {
		c := s.byID(id)
		if c == nil {
			c = &Checkout{ID: id, isRepository: place.GitDir != "", stamp: stampOf(place)}
		}
		c.Former = withNames(c.Former, names...)
		return s.save(c, place.Project)
	})
}

// Link records a move that was found otherwise than by a visit, and notes the old
// name among those of the place's checkout.
func (t *Tracker) Link(ctx context.Context, move *Move, place normalize.Place) error {
	return t.locked(ctx, func() error {
		if err := t.Record(ctx, move); err != nil {
			return err
		}
		c := t.checkouts().At(place)
		if c == nil {
			return nil
		}
		c.Former = withNames(c.Former, move.From)
		return t.checkouts().save(c, cmp.Or(c.Name, place.Project))
	})
}

func (t *Tracker) locked(ctx context.Context, change func() error) error {
	s := t.checkouts()
	unlock, err := fsx.Lock(ctx, s.path("lock"), lockWait)
	if err != nil {
		return err // the next visit notices the same change
	}
	defer unlock()
	if _, err := os.Stat(filepath.Join(t.Home, "sessions")); errors.Is(err, fs.ErrNotExist) {
		// A new home has no checkouts but those that it will see.
		if err := os.WriteFile(s.SurveyPath(), nil, fsx.FileMode); err != nil {
			return err
		}
	}
	return change()
}

// update records what has changed since a place was last seen. The moves come
// first, so that after a kill the change is noticed again.
func (t *Tracker) update(ctx context.Context, id string, place normalize.Place, at time.Time) error {
	s, age := t.checkouts(), AgeOf(place)
	was := s.byID(id)
	if was.isAt(place) {
		return nil
	}
	isNew := was == nil
	if isNew {
		was = s.predecessor(place, &age)
	}
	now := &Checkout{
		ID: id, Name: place.Project, Dir: Top(place), Former: withNames(was.Names(), s.inheritedNames(place)...), Seen: at,
		isRepository: place.GitDir != "", folderID: statInode(Top(place)).id(), stamp: stampOf(place), since: age.Since(),
	}
	wasNamed := was != nil && was.Name != ""
	if wasNamed && (!isNew || now.isRepository) {
		now.since = was.since
	}

	if err := t.retireHolder(ctx, now, was); err != nil {
		return err
	}
	if err := t.succeed(ctx, now, was); err != nil {
		return err
	}
	justInitialized := isNew && now.isRepository && !age.Cloned
	if justInitialized && now.Dir != t.UserHome {
		if err := t.absorbFolders(ctx, now); err != nil {
			return err
		}
	}
	return s.save(now, now.Name)
}

// retireHolder frees a path that names another project, which has left or is
// gone. That one gets a name of its own, and takes it along if it turns up again.
func (t *Tracker) retireHolder(ctx context.Context, now, was *Checkout) error {
	s := t.checkouts()
	holder := s.holder(now.Name)
	if !now.isNamedByPath() || holder == nil {
		return nil
	}
	if was != nil && was.ID == holder.ID {
		return nil
	}
	retired := *holder
	retired.Seen = now.Seen
	retired.Name = holder.Name + " (until " + now.Seen.UTC().Format("2006-01-02 15:04:05.000") + ")"
	if err := t.Record(ctx, holder.moveTo(&retired)); err != nil {
		return err
	}
	return s.save(&retired, retired.Name)
}

// succeed gives the events of a checkout, as it was, to what it is now.
func (t *Tracker) succeed(ctx context.Context, now, was *Checkout) error {
	if was == nil {
		return nil
	}
	for _, move := range t.movesBetween(was, now) {
		if err := t.Record(ctx, move); err != nil {
			return err
		}
	}
	// A plain folder whose path another has taken may yet turn up elsewhere.
	if was.ID == now.ID || !was.isRepository && !now.isRepository {
		return nil
	}
	return t.checkouts().remove(was)
}

func (t *Tracker) movesBetween(was, now *Checkout) (moves []*Move) {
	if was.Name == "" || was.Name == now.Name {
		return nil
	}
	// Until the survey has run, other clones may be unknown. It then decides.
	_, err := os.Stat(t.checkouts().SurveyPath())
	clonesAreKnown := err == nil

	move := was.moveTo(now)
	if filepath.IsAbs(was.Name) {
		if holder := t.checkouts().holder(was.Name); holder != nil && holder.ID != was.ID {
			move.Until = holder.Seen
		}
		moves = append(moves, move)
	} else if clonesAreKnown {
		move.Shared = t.isUsedByOthers(was.Name, was.ID, now.ID)
		moves = append(moves, move)
	}

	// The events since an alias was set are stored under it.
	alias := t.Aliased(was.Name)
	if clonesAreKnown && alias != was.Name && alias != t.Aliased(now.Name) {
		from := envelope.Move{From: alias, Shared: t.isUsedByOthers(alias, was.ID, now.ID)}
		moves = append(moves, &Move{Move: from, To: now.Name, Dir: now.Dir, At: now.Seen})
	}
	return moves
}

func (c *Checkout) moveTo(next *Checkout) *Move {
	m := &Move{Move: envelope.Move{From: c.Name}, To: next.Name, Dir: next.Dir, At: next.Seen}
	if c.isNamedByPath() {
		m.Since = c.since
	}
	if c.isNamedByPath() && c.isRepository {
		m.FromWorktree = c.Dir
	}
	return m
}

// IsUsedElsewhere reports whether a checkout on this machine, other than a place's, still has a name.
func (t *Tracker) IsUsedElsewhere(name string, place normalize.Place) bool {
	return t.isUsedByOthers(name, identify(place))
}

func (t *Tracker) isUsedByOthers(name string, ownIDs ...string) bool {
	isName := func(other string) bool { return other == name || t.Aliased(other) == name }
	return slices.ContainsFunc(t.checkouts().All(), func(c *Checkout) bool {
		if slices.Contains(ownIDs, c.ID) || !isName(c.Name) {
			return false
		}
		place := normalize.Locate(normalize.LocalFiles{}, c.Dir)
		return !slices.Contains(ownIDs, identify(place)) && isName(place.Project)
	})
}

// absorbFolders gives a new repository the plain folders that it was made above.
func (t *Tracker) absorbFolders(ctx context.Context, repository *Checkout) error {
	for _, c := range t.checkouts().All() {
		isPlainFolder := !c.isRepository && c.isNamedByPath()
		if !isPlainFolder || !isWithin(c.Dir, repository.Dir) || statInode(c.Dir).id() != c.ID {
			continue
		}
		if identify(normalize.Locate(normalize.LocalFiles{}, c.Dir)) != repository.ID {
			continue // it has a repository of its own
		}
		if err := t.succeed(ctx, repository, c); err != nil {
			return err
		}
	}
	return nil
}
