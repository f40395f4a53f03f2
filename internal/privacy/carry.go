package privacy

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/base/fsx"
)

// Carry adds one home's pauses and marks to those of another of the same owner, such
// as a backup or a new laptop, where the same transcripts may be imported. It only
// reads from, and reports whether to lacked any. A pause that is still going on
// counts until now.
func Carry(from, to string, now time.Time) (added bool, err error) {
	pauses, err := carryPauses(from, to, now)
	if err != nil {
		return false, err
	}
	files, err := fsx.ReadDir(marksDir(from))
	if err != nil {
		return false, err
	}
	added = pauses
	for _, file := range files {
		if fsx.IsTemp(file.Name()) {
			continue
		}
		marks, err := carryMarks(filepath.Join(marksDir(from), file.Name()), filepath.Join(marksDir(to), file.Name()))
		if err != nil {
			return false, err
		}
		added = added || marks
	}
	return added, nil
}

func carryPauses(from, to string, now time.Time) (added bool, err error) {
	theirs, theirErr := readPauses(from)
	ours, ourErr := readPauses(to)
	if err := errors.Join(theirErr, ourErr); err != nil {
		return false, err
	}
	for _, p := range endedBy(theirs, now) {
		i := slices.IndexFunc(ours, func(own pause) bool { return own.From.Equal(p.From) })
		switch {
		case i < 0:
			ours, added = append(ours, p), true
		case !ours[i].Until.IsZero() && ours[i].Until.Before(p.Until):
			ours[i], added = p, true // it was going on when it was last carried
		}
	}
	if !added {
		return false, nil
	}
	return true, writePauses(to, ours)
}

func carryMarks(from, to string) (added bool, err error) {
	theirs, theirErr := readMarks(from)
	ours, ourErr := readMarks(to)
	if err := errors.Join(theirErr, ourErr); err != nil {
		return false, err
	}
	missing := slices.DeleteFunc(theirs.all, func(one mark) bool { return slices.Contains(ours.all, one) })
	if _, err := os.Stat(to); err == nil && len(missing) == 0 {
		return false, nil
	}
	return true, ours.store(missing...)
}

// HoldsWithheld reports whether an event that came from a transcript has anything
// that the gate would now keep out, as it may after Carry.
func (g *Gate) HoldsWithheld(stored *event) bool {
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
	// Of such a session the old home has what is allowed.
	return g.WasOff(stored) && isPartOfTurn(stored.Kind)
}
