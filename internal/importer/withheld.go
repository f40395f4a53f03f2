package importer

import (
	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/privacy"
	"github.com/hookledger/hookledger/normalize"
)

// admission keeps out of an import what the home withholds, or withheld when it happened.
func (im *Importer) admission() *home.Admission {
	if im.cachedAdmission == nil {
		im.cachedAdmission = im.Settings.Admission()
		im.cachedAdmission.ReportTo(im.Warn)
	}
	return im.cachedAdmission
}

// reviewFiring is ReviewPast for a recorded firing, which has a time only if its host sent one.
func (im *Importer) reviewFiring(e *event, place normalize.Place) hookledger.Capture {
	hasOwnTime := !e.OccurredAt.Equal(e.CapturedAt)
	capture := im.admission().ReviewPast(e, place, hasOwnTime)
	unplaced := !hasOwnTime && e.TurnID == "" && im.admission().Gate().WasActiveInPause(e)
	if unplaced {
		return privacy.Stricter(capture, hookledger.CaptureMetadata)
	}
	return capture
}

// restrict deals with what the gate cannot judge in a transcript, for want of a time or a folder.
func (im *Importer) restrict(it *item) {
	gate, e, source := im.admission().Gate(), it.e, it.source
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
