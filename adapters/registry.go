package adapters

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/normalize"
)

// The agent names with a meaning of their own.
const (
	Auto    = "auto"    // work the host out
	Generic = "generic" // what Auto falls back to
)

// AHP is the agent of the events in an Agent Host Protocol stream. It has no adapter.
const AHP = "ahp"

// A Registry is a set of adapters. Where two could claim a firing, the earlier wins.
type Registry []*Adapter

// Get returns the adapter with the given name, in any letter case, or nil.
func (r Registry) Get(name string) *Adapter {
	return r.first(func(a *Adapter) bool { return strings.EqualFold(a.Name, name) })
}

// Names lists the adapters' names.
func (r Registry) Names() []string {
	names := make([]string, len(r))
	for i, a := range r {
		names[i] = a.Name
	}
	return names
}

// Resolve returns the adapter for a firing that was addressed to agent, or nil
// if there is none of that name. A host that runs another's hooks gets its own
// firings back. getenv may be nil.
func (r Registry) Resolve(agent, event string, payload normalize.Value, getenv func(string) string) *Adapter {
	if agent == "" || strings.EqualFold(agent, Auto) {
		return r.detect(event, payload, getenv)
	}
	named := r.Get(agent)
	if named == nil {
		return nil
	}
	if borrower := r.first(func(a *Adapter) bool { return a.Borrows == named.Name && a.recognizes(payload) }); borrower != nil {
		return borrower
	}
	return named
}

// detect trusts the payload over the environment, because an agent started from
// another agent's shell inherits that one's variables.
func (r Registry) detect(event string, payload normalize.Value, getenv func(string) string) *Adapter {
	name := func(a *Adapter) string {
		if event != "" {
			return event
		}
		return a.Fields.Event.Resolve(payload, nil)
	}
	knows := func(a *Adapter) (known, exactly bool) {
		row, spelled := a.lookup(name(a))
		return row.Name != "", row.Name != "" && spelled == name(a)
	}
	inEnvironment := func(a *Adapter) bool {
		return getenv != nil && slices.ContainsFunc(a.Environment, func(v string) bool { return getenv(v) != "" })
	}
	for _, claims := range [...]func(*Adapter) bool{
		func(a *Adapter) bool { return a.recognizes(payload) },
		func(a *Adapter) bool { known, _ := knows(a); return known && inEnvironment(a) },
		func(a *Adapter) bool { _, exactly := knows(a); return exactly },
		inEnvironment,
	} {
		if a := r.first(claims); a != nil {
			return a
		}
	}
	return r.Get(Generic)
}

func (r Registry) first(match func(*Adapter) bool) *Adapter {
	if i := slices.IndexFunc(r, match); i >= 0 {
		return r[i]
	}
	return nil
}

func (a *Adapter) recognizes(payload normalize.Value) bool {
	return a.Recognize != nil && a.Recognize(payload)
}
