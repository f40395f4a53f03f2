package privacy

import (
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
)

// Carry adds one home's pauses and marks to those of another of the same owner, such
// as a backup or a new laptop, where the same transcripts may be imported. It only
// reads from. A pause that is still going on counts until now.
func Carry(from, to string, now time.Time) error {
	if err := carryPauses(from, to, now); err != nil {
		return err
	}
	files, err := fsx.ReadDir(marksDir(from))
	if err != nil {
		return err
	}
	for _, file := range files {
		if fsx.IsTemp(file.Name()) {
			continue
		}
		if err := carryMarks(filepath.Join(marksDir(from), file.Name()), filepath.Join(marksDir(to), file.Name())); err != nil {
			return err
		}
	}
	return nil
}

func carryPauses(from, to string, now time.Time) error {
	theirs, theirErr := readPauses(from)
	ours, ourErr := readPauses(to)
	if err := errors.Join(theirErr, ourErr); err != nil {
		return err
	}
	changed := false
	for _, p := range endedBy(theirs, now) {
		i := slices.IndexFunc(ours, func(own pause) bool { return own.From.Equal(p.From) })
		switch {
		case i < 0:
			ours, changed = append(ours, p), true
		case !ours[i].Until.IsZero() && ours[i].Until.Before(p.Until):
			ours[i], changed = p, true // it was going on when it was last carried
		}
	}
	if !changed {
		return nil
	}
	return writePauses(to, ours)
}

func carryMarks(from, to string) error {
	theirs, theirErr := readMarks(from)
	ours, ourErr := readMarks(to)
	if err := errors.Join(theirErr, ourErr); err != nil {
		return err
	}
	missing := slices.DeleteFunc(theirs.all, func(one mark) bool { return slices.Contains(ours.all, one) })
	if len(missing) == 0 && fsx.MayExist(to) {
		return nil
	}
	return ours.store(missing...)
}

// HasWithheld reports whether a home has ever been paused, or has marked a session.
func HasWithheld(home string) bool {
	return fsx.MayExist(pausesPath(home)) || fsx.MayExist(marksDir(home))
}

// HoldsWithheld reports whether an event that came from a transcript has anything
// that the gate would now keep out, as it may after Carry. It must see all stored events.
func (g *Gate) HoldsWithheld(stored *event) bool {
	g.noteElsewhere(stored)
	if stored.Via != envelope.ViaHistory || !g.IsOwners(stored) {
		return false
	}
	judged := *stored
	capture := g.Past(&judged, true)
	lostSummary := judged.Data.Message != stored.Data.Message || stored.Data.Title != "" && g.WasActiveInPause(stored)
	switch {
	case capture == hookledger.CaptureOff, lostSummary:
		return true
	case capture == hookledger.CaptureMetadata:
		return !stored.Partial
	}
	// A transcript's times are a little earlier than its hooks'.
	return g.marksOf(stored, stored.SessionID).has(markDropped, folderSubject(stored), endless)
}
