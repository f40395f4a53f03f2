package home

import (
	"os"
	"slices"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/privacy"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
	"github.com/hookledger/hookledger/veto"
)

// Options returns what the config says about processing events on this machine.
// A repository's own file is read once, and report is told if it is at fault.
func (s *Settings) Options(report func(error)) hookledger.Options {
	repos := &Repos{Report: report}
	machine, _ := os.Hostname() // an event can do without
	return hookledger.Options{
		Files:    normalize.LocalFiles{},
		User:     s.User,
		Machine:  machine,
		Redactor: s.Redactor(),
		Review: func(e *envelope.HookEventEnvelope, place normalize.Place) hookledger.Capture {
			return s.review(repos, e, place)
		},
		Policy: func(place normalize.Place) veto.Policy {
			policy := s.Policy(place)
			own := repos.At(place).Veto
			policy.Custom, policy.Sets = slices.Concat(policy.Custom, own.Rules), slices.Concat(policy.Sets, own.Sets)
			return policy
		},
	}
}

// review says how much is stored of an event on this machine, and applies the aliases to it.
func (s *Settings) review(repos *Repos, e *envelope.HookEventEnvelope, place normalize.Place) hookledger.Capture {
	if s.optsOut(repos.lookUp, e, place.Dir) {
		return hookledger.CaptureOff
	}
	capture := s.keep(e, s.knownNames(place), place.Dir, place.Main)
	if e.Data.Tool.Dir != "" && place.Dir != "" { // the call may run in another project
		callPlace := repos.locate(callDir(e))
		if repos.OptOut(callPlace.Dir) != "" {
			return hookledger.CaptureOff
		}
		there := *e
		there.Project = callPlace.Project
		capture = privacy.Stricter(capture, s.keep(&there, s.knownNames(callPlace), callPlace.Dir, callPlace.Main))
	}
	if capture != hookledger.CaptureOff {
		s.alias(e)
		s.exempt(e)
	}
	return capture
}

// RemoteOptions returns what the config says about a hook that a user fired on
// another machine. They give it none of this machine's files or environment, but
// for the owner's opt-outs, and no alias can make its sender this home's owner.
func (s *Settings) RemoteOptions(user string) hookledger.Options {
	admission := s.Admission()
	review := func(e *envelope.HookEventEnvelope, _ normalize.Place) hookledger.Capture {
		if admission.isOptedOut(e) {
			return hookledger.CaptureOff
		}
		capture := s.Keep(e)
		e.Project = s.Project(e.Project)
		s.exempt(e)
		return capture
	}
	return hookledger.Options{User: user, Redactor: s.Redactor(), Policy: s.Policy, Review: admission.gate.Live(review, nil)}
}

// Ledger returns the settings for the ledger. damaged may be nil.
func (s *Settings) Ledger(damaged func(error)) store.Options {
	return store.Options{SyncAlways: s.Durability == "always", NoSessionIndex: !s.SessionIndex, Damaged: damaged}
}
