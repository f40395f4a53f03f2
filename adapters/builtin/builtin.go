// Package builtin lists the adapters that come with hookledger.
package builtin

import (
	"cmp"
	"slices"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/claude"
	"github.com/hookledger/hookledger/adapters/codex"
	"github.com/hookledger/hookledger/adapters/copilot"
	"github.com/hookledger/hookledger/adapters/cursor"
	"github.com/hookledger/hookledger/adapters/gemini"
	"github.com/hookledger/hookledger/adapters/generic"
	"github.com/hookledger/hookledger/adapters/hermes"
	"github.com/hookledger/hookledger/adapters/openclaw"
	"github.com/hookledger/hookledger/adapters/opencode"
	"github.com/hookledger/hookledger/adapters/pi"
	"github.com/hookledger/hookledger/adapters/qwen"
)

// hosts lists the built-in adapters, in the order in which they are asked to
// recognize a payload. The names are those of the adapters' Name and Borrows.
var hosts = [...]struct {
	name    string
	borrows string
	new     func() *adapters.Adapter
}{
	{name: "claude", new: claude.New},
	{name: "codex", new: codex.New},
	{name: "cursor", new: cursor.New, borrows: "claude"},
	{name: "hermes", new: hermes.New},
	{name: "copilot", new: copilot.New, borrows: "claude"},
	{name: "qwen", new: qwen.New}, // before Gemini, which would take some of its payloads
	{name: "gemini", new: gemini.New},
	{name: "pi", new: pi.New},
	{name: "opencode", new: opencode.New},
	{name: "openclaw", new: openclaw.New},
	{name: "generic", new: generic.New},
}

// For returns the adapters that a hook which is wired for an agent can need, since
// making the others would slow it. For a name that is no host's, that is all of them.
func For(agent string) adapters.Registry {
	var r adapters.Registry
	for _, h := range hosts {
		borrowsItsHooks := h.borrows != "" && h.borrows == agent
		if h.name == agent || borrowsItsHooks {
			r = append(r, h.new())
		}
	}
	if r == nil {
		return Adapters()
	}
	return r
}

// Adapters returns a new registry of the built-in adapters, after any custom
// ones, which so replace a built-in one of the same name. One that does so
// with no History, Model, Terminal or Traits has those of the host that it replaces.
func Adapters(custom ...*adapters.Adapter) adapters.Registry {
	r := append(make(adapters.Registry, 0, len(custom)+16), custom...)
	for _, h := range hosts {
		a := h.new()
		i := slices.Index(r, r.Get(a.Name))
		if i < 0 {
			r = append(r, a)
			continue
		}
		replacement := *r[i]
		replacement.History = cmp.Or(replacement.History, a.History)
		replacement.Model = cmp.Or(replacement.Model, a.Model)
		replacement.Terminal = cmp.Or(replacement.Terminal, a.Terminal)
		replacement.Traits = cmp.Or(replacement.Traits, a.Traits)
		r[i] = &replacement
	}
	return r
}
