package privacy

import (
	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// A Review is hookledger.Options.Review: today's rules, which remember nothing.
type Review = func(e *envelope.HookEventEnvelope, place normalize.Place) hookledger.Capture

// Live adds the gate to a review of hooks that are firing now, and remembers
// what either keeps out. isRecorded, which may be nil, says whether the ledger
// has a session.
func (g *Gate) Live(review Review, isRecorded func(agent, session string) bool) Review {
	return func(e *event, place normalize.Place) hookledger.Capture {
		capture := review(e, place)
		if !g.concerns(e) {
			return capture
		}
		m := g.marksOf(e, e.SessionID)
		if capture == hookledger.CaptureOff {
			g.noteExcluded(m, e, place, review)
		}
		if _, paused := Paused(g.Home, e.CapturedAt); paused {
			p, _ := g.pauseDuring(e.CapturedAt, e.CapturedAt)
			g.notePaused(m, e, p)
			return hookledger.CaptureOff
		}
		// Hosts do not say which session a fork comes from.
		mayBeFork := continuesAnother(e) && isRecorded != nil && !isRecorded(e.Agent, e.SessionID)
		if mayBeFork && fsx.MayExist(marksDir(g.Home)) {
			g.remember(m, mark{markForked, noSubject, e.OccurredAt.UnixMilli()})
		}
		return Stricter(capture, g.afterPause(m, e))
	}
}

// noteExcluded remembers an event that the review keeps out, since the review may
// not know it again once its folder has moved or gone.
func (g *Gate) noteExcluded(m *marks, e *event, place normalize.Place, review Review) {
	placeOnly := event{User: e.User, Project: e.Project, Cwd: e.Cwd, Git: e.Git}
	switch {
	case review(&placeOnly, place) == hookledger.CaptureOff:
		g.remember(m, mark{markOff, noSubject, e.OccurredAt.UnixMilli()})
		g.remember(m, mark{markDropped, folderSubject(e), e.OccurredAt.UnixMilli()})
		if beginsTurn(e) && e.TurnID != "" {
			g.remember(m, mark{markOff, hash("turn", e.TurnID), e.OccurredAt.UnixMilli()})
			g.withholdFromForks(e)
		}
	case e.Data.Tool.CallID != "":
		g.remember(m, mark{markDropped, callSubject(e), 0})
	}
}

func folderSubject(e *event) string { return hash("folder", e.Cwd) }

// callSubject names a call with its turn, since some providers reuse call ids.
func callSubject(e *event) string { return hash("call", e.TurnID, e.Data.Tool.CallID) }

func continuesAnother(e *event) bool {
	return e.Kind == taxonomy.SessionStart && (e.Data.Reason == "resume" || e.Data.Reason == "fork")
}

// Stricter returns the capture that keeps less.
func Stricter(a, b hookledger.Capture) hookledger.Capture {
	if a == hookledger.CaptureOff || b == hookledger.CaptureFull {
		return a
	}
	return b
}
