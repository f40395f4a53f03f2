package home

import (
	"os"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/config"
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
			if s.optsOut(repos, e, place.Dir) {
				return hookledger.CaptureOff
			}
			places := []normalize.Place{place}
			if e.Data.Tool.Dir != "" && place.Dir != "" { // the call may run in another project
				places = append(places, normalize.Locate(normalize.LocalFiles{}, callDir(e)))
			}
			capture := hookledger.CaptureFull
			for i, p := range places {
				there := *e
				if i > 0 {
					there.Project = p.Project
				}
				keep := s.keep(&there, s.knownNames(p), p.Dir, p.Main)
				if keep == hookledger.CaptureOff || repos.OptOut(p.Dir) != "" {
					return hookledger.CaptureOff
				} else if keep == hookledger.CaptureMetadata {
					capture = keep
				}
			}
			s.alias(e)
			s.exempt(e)
			return capture
		},
		Policy: func(place normalize.Place) veto.Policy {
			policy := s.Policy(place)
			policy.Custom = append(policy.Custom, config.CustomRules(repos.At(place).Veto.Rules)...)
			return policy
		},
	}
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
