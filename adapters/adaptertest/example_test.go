package adaptertest_test

import (
	"fmt"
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

var firings = []adaptertest.Firing{{Event: "asked", Payload: []byte(`{"chat":"c7","question":"Which port?"}`)}}

// In your package this is TestAcme.
func testAcme(t *testing.T) {
	adaptertest.Run(t, acme, firings)
}

func Example() {
	// The suite checks what holds for every host. What a firing means is for you to check.
	for _, f := range firings {
		payload, err := normalize.Decode(f.Payload)
		o := acme.Translate(f.Event, payload, func(string) string { return "" })
		fmt.Println(o.Kind, o.SessionID, o.Data.Prompt, err)
	}
	// Output: prompt.submit c7 Which port? <nil>
}
