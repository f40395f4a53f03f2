package adaptertest_test

import (
	"testing"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/adaptertest"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

var acme = &adapters.Adapter{
	Name:   "acme",
	Fields: adapters.Fields{Session: normalize.Sources{"chat"}},
	Events: []adapters.Event{{Name: "asked", Kind: taxonomy.PromptSubmit, Translate: func(p normalize.Value, o *adapters.Occurrence) {
		o.Data.Prompt = p.Get("question").Text()
	}}},
}

// In your package this is TestAcme.
func testAcme(t *testing.T) {
	adaptertest.Run(t, acme, []adaptertest.Firing{{Event: "asked", Payload: []byte(`{"chat":"c7","question":"Which port?"}`)}})
}

func Example() {
	// go test calls testAcme.
}
