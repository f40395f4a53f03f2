package privacy

import (
	"time"

	"github.com/hookledger/hookledger"
)

// Past judges an event that happened earlier: a transcript's, a recorded firing,
// or an envelope from elsewhere. It may remove a summary from it.
func (g *Gate) Past(e *event, hasOwnTime bool) hookledger.Capture {
	if !g.concerns(e) || e.Purged {
		return hookledger.CaptureFull
	}
	return g.judgePast(g.marksOf(e, e.SessionID), e, hasOwnTime)
}

// DropFolder remembers that nothing of e's session in e's folder is kept, since
// the folder may move, and take the file that says so with it.
func (g *Gate) DropFolder(e *event) {
	if g.concerns(e) {
		g.remember(g.marksOf(e, e.SessionID), mark{markDropped, folderSubject(e), 0})
	}
}

func (g *Gate) judgePast(m *marks, e *event, hasOwnTime bool) hookledger.Capture {
	if isDropped(m, e) {
		return hookledger.CaptureOff
	}
	if g.isCopied(m, e) {
		g.remember(m, mark{markForked, noSubject, 0})
		return hookledger.CaptureOff
	}
	if !hasOwnTime {
		return judgeUntimed(m, e)
	}
	g.noteElsewhere(e)
	p, paused := g.pauseOver(m, e)
	if paused {
		if g.err == nil {
			g.notePaused(m, e, p)
		}
		return hookledger.CaptureOff
	}
	if e.TurnID != "" && beginsTurn(e) && isWithin(m, e) {
		return hookledger.CaptureOff // the host noted it later than its hook fired
	}
	return g.afterPause(m, e)
}

func isDropped(m *marks, e *event) bool {
	if len(m.all) == 0 {
		return false
	}
	at := e.OccurredAt.UnixMilli()
	return m.has(markDropped, folderSubject(e), at) || m.has(markDropped, callSubject(e), at)
}

// judgeUntimed goes by ids alone. WasActiveInPause says when they are not enough.
func judgeUntimed(m *marks, e *event) hookledger.Capture {
	switch {
	case len(m.all) == 0:
	case isWithin(m, e):
		return hookledger.CaptureOff
	case m.knowsWithheld(endless), m.repeatsPurged(e, endless):
		dropRepeats(e)
	}
	return hookledger.CaptureFull
}

// WasOff reports whether a hook of e's session fired where capture was off. Of
// such a session only the turns that hooks recorded are known to be allowed.
func (g *Gate) WasOff(e *event) bool {
	return g.concerns(e) && g.marksOf(e, e.SessionID).has(markOff, noSubject, endless)
}

// WasActiveInPause reports whether a turn of e's session is known to have met a pause.
func (g *Gate) WasActiveInPause(e *event) bool {
	return g.concerns(e) && len(g.marksOf(e, e.SessionID).spans()) > 0
}

// PausedBetween reports whether capture was paused at any time from start to end.
func (g *Gate) PausedBetween(start, end time.Time) bool {
	if g.Home == "" {
		return false
	}
	_, paused := g.pauseDuring(start, end)
	return paused
}
