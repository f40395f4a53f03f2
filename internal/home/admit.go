package home

import (
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/privacy"
	"github.com/hookledger/hookledger/normalize"
)

// An Admission is the way into a home for finished envelopes: those of an import,
// a replay, the gateway or a stream. It keeps what it has read of pauses and
// opt-outs, so make one for each batch or command.
type Admission struct {
	settings *Settings
	gate     *privacy.Gate
	repos    Repos
}

// Admission returns a new one for the home that the config was loaded from.
func (s *Settings) Admission() *Admission {
	return &Admission{settings: s, gate: s.Gate()}
}

// Gate returns a new gate for the home that the config was loaded from.
func (s *Settings) Gate() *privacy.Gate { return &privacy.Gate{Home: s.home, Owner: s.User} }

// Admit makes an envelope fit to store: redacted, and with no more content than
// the home keeps. It reports false for one that must stay out. After an error
// that cannot be told, and nothing may be stored or passed over.
func (a *Admission) Admit(e *envelope.HookEventEnvelope) (bool, error) {
	admitted := a.judge(e)
	if admitted {
		a.settings.Redactor().Envelope(e)
	}
	return admitted, a.gate.Err()
}

// Gate returns the gate by which it judges.
func (a *Admission) Gate() *privacy.Gate { return a.gate }

// ReportTo names who is told of a repository's file that is at fault.
func (a *Admission) ReportTo(report func(error)) { a.repos.Report = report }

// ReviewPast is hookledger.Options.Review for what happened on this machine earlier:
// today's rules, and the pauses and marks of that time.
func (a *Admission) ReviewPast(e *envelope.HookEventEnvelope, place normalize.Place, hasOwnTime bool) hookledger.Capture {
	capture := a.settings.review(&a.repos, e, place)
	// A worktree that is gone no longer leads to its main checkout.
	inGoneWorktree := place.Worktree == "" && a.repos.OptOut(place.Main) != ""
	if inGoneWorktree || a.repos.OptOut(place.Dir) != "" {
		capture = hookledger.CaptureOff
		a.gate.DropFolder(e)
	}
	return privacy.Stricter(capture, a.gate.Past(e, hasOwnTime))
}

// AdmitAll is Admit for a batch, on every core.
func (a *Admission) AdmitAll(batch []envelope.HookEventEnvelope) (admitted []bool, err error) {
	admitted = make([]bool, len(batch))
	for i := range batch {
		admitted[i] = a.judge(&batch[i])
	}
	var redactions errgroup.Group
	redactions.SetLimit(runtime.GOMAXPROCS(0))
	const chunk = 64 // events that are worth a goroutine
	for start := 0; start < len(batch); start += chunk {
		redactions.Go(func() error {
			for i := start; i < min(start+chunk, len(batch)); i++ {
				if admitted[i] {
					a.settings.Redactor().Envelope(&batch[i])
				}
			}
			return nil
		})
	}
	_ = redactions.Wait() // none fails
	return admitted, a.gate.Err()
}

func (a *Admission) judge(e *envelope.HookEventEnvelope) bool {
	capture := privacy.Stricter(a.settings.Keep(e), a.gate.Past(e, true))
	if capture == hookledger.CaptureOff || a.isOptedOut(e) {
		return false
	}
	if capture == hookledger.CaptureMetadata && !e.Purged {
		*e = e.MetadataOnly()
	}
	a.settings.exempt(e)
	return true
}

// isOptedOut looks at this machine's folders only for the owner's events. A
// teammate's folder of the same name is another one.
func (a *Admission) isOptedOut(e *envelope.HookEventEnvelope) bool {
	return a.gate.IsOwners(e) && !e.Kind.IsProduct() && a.settings.optsOut(a.repos.lookUpNoShares, e)
}
