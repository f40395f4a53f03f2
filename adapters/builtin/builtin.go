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

// Adapters returns a new registry of the built-in adapters, after any custom
// ones, which so replace a built-in one of the same name. One that does so
// with no History or Traits has those of the host that it replaces.
func Adapters(custom ...*adapters.Adapter) adapters.Registry {
	r := append(make(adapters.Registry, 0, len(custom)+16), custom...)
	for _, a := range [...]*adapters.Adapter{
		claude.New(),
		codex.New(),
		cursor.New(),
		hermes.New(),
		copilot.New(),
		qwen.New(), // before Gemini, which would take some of its payloads
		gemini.New(),
		pi.New(),
		opencode.New(),
		openclaw.New(),
		generic.New(),
	} {
		i := slices.Index(r, r.Get(a.Name))
		if i < 0 {
			r = append(r, a)
			continue
		}
		replacement := *r[i]
		replacement.History = cmp.Or(replacement.History, a.History)
		replacement.Traits = cmp.Or(replacement.Traits, a.Traits)
		r[i] = &replacement
	}
	return r
}
