package main

import (
	"encoding/json"
	"path/filepath"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// acme is the adapter for a made-up agent, whose payloads are in testdata.
var acme = &adapters.Adapter{
	Name: "acme",
	Events: []adapters.Event{
		{Name: "opened", Kind: taxonomy.SessionStart},
		{Name: "asked", Kind: taxonomy.PromptSubmit, Translate: func(p normalize.Value, o *adapters.Occurrence) {
			o.Data.Prompt = p.Get("question").Text()
		}},
		{Name: "calling", Kind: taxonomy.ToolBefore, Unique: true, Translate: call},
		{Name: "called", Kind: taxonomy.ToolAfter, Unique: true, Translate: func(p normalize.Value, o *adapters.Occurrence) {
			call(p, o)
			o.Data.Tool.Output = p.Get("output").Text()
			adapters.FinishTool(&o.Data.Tool, p.Get("status"), "")
		}},
		{Name: "answered", Kind: taxonomy.TurnEnd, Translate: func(p normalize.Value, o *adapters.Occurrence) {
			o.Data.Response = p.Get("answer").Text()
		}},
	},
	Noise: []string{"typing"},
	Fields: adapters.Fields{
		Event:   normalize.Sources{"what"},
		Session: normalize.Sources{"chat", "$ACME_CHAT"},
		Turn:    normalize.Sources{"round"},
		Cwd:     normalize.Sources{"folder"},
	},
	Deny:   func(_ *adapters.Occurrence, reason string) []byte { return reply("refuse", reason) },
	Inject: func(_ *adapters.Occurrence, text adapters.Injection) []byte { return reply("context", text.Context) },
	Wiring: func(u adapters.User) adapters.Wiring {
		return adapters.Wiring{File: filepath.Join(u.Path("ACME_HOME", ".acme"), "hooks.json")}
	},
}

func call(p normalize.Value, o *adapters.Occurrence) {
	o.Data.Tool = adapters.Tool(p.Get("tool").String(), p.Get("call").String(), p.Get("args"))
}

func reply(name, text string) []byte {
	b, _ := json.Marshal(map[string]string{name: text}) // only strings
	return b
}
