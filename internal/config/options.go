package config

import (
	"os"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/veto"
)

// Options returns what the config says about processing events on this machine.
// A repository's own file is read once, and report is told if it is at fault.
func (c *Config) Options(report func(error)) hookledger.Options {
	repos := &Repos{Report: report}
	machine, _ := os.Hostname() // an event can do without
	return hookledger.Options{
		Files:    normalize.LocalFiles{},
		User:     c.User,
		Machine:  machine,
		Redactor: c.redactor,
		Review: func(e *envelope.HookEventEnvelope, place normalize.Place) hookledger.Capture {
			if c.optsOut(repos, e, place.Dir) {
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
				keep := c.keep(&there, c.knownNames(p), p.Dir, p.Main)
				if keep == hookledger.CaptureOff || repos.OptOut(p.Dir) != "" {
					return hookledger.CaptureOff
				} else if keep == hookledger.CaptureMetadata {
					capture = keep
				}
			}
			c.alias(e)
			c.Memory.exempt(e)
			return capture
		},
		Policy: func(place normalize.Place) veto.Policy {
			policy := c.Policy(place)
			policy.Custom = append(policy.Custom, customRules(repos.At(place).Veto.Rules)...)
			return policy
		},
	}
}
