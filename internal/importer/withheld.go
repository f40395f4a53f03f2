package importer

import (
	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/privacy"
	"github.com/hookledger/hookledger/normalize"
)

// A guard keeps out of an import what the home withheld when it happened.
type guard struct {
	gate      *privacy.Gate
	repos     home.Repos
	admission *home.Admission
}

func (im *Importer) guard() *guard {
	if im.cachedGuard == nil {
		im.cachedGuard = &guard{gate: im.Settings.Gate(), admission: im.Settings.Admission()}
	}
	return im.cachedGuard
}

// review is im.Options.Review together with the home's pauses and marks.
func (im *Importer) review(e *event, place normalize.Place, hasOwnTime bool) hookledger.Capture {
	g := im.guard()
	capture := hookledger.CaptureFull
	if im.Options.Review != nil {
		capture = im.Options.Review(e, place)
	}
	if capture == hookledger.CaptureOff && g.repos.OptOut(place.Dir) != "" {
		g.gate.DropFolder(e)
	}
	return privacy.Stricter(capture, g.gate.Past(e, hasOwnTime))
}

// reviewFiring is review for a recorded firing, which has a time only if its host sent one.
func (im *Importer) reviewFiring(e *event, place normalize.Place) hookledger.Capture {
	hasOwnTime := !e.OccurredAt.Equal(e.CapturedAt)
	capture := im.review(e, place, hasOwnTime)
	unplaced := !hasOwnTime && e.TurnID == "" && im.guard().gate.WasActiveInPause(e)
	if unplaced {
		return privacy.Stricter(capture, hookledger.CaptureMetadata)
	}
	return capture
}

// restrict deals with what the gate cannot judge in a transcript, for want of a time or a folder.
func (im *Importer) restrict(it *item) {
	gate, e, source := im.guard().gate, it.e, it.source
	it.hookedOnly = gate.WasOff(e)
	if it.timed && e.Data.Title == "" {
		return
	}
	start := source.Start
	if start.IsZero() {
		start = source.Modified
	}
	if gate.WasActiveInPause(e) || gate.PausedBetween(start, source.Modified) {
		e.Data.Title = "" // which the host writes later than the event that has it
		it.hookedOnly = it.hookedOnly || !it.timed
	}
}
