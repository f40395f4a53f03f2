package generic_test

import (
	"fmt"
	"log"

	"github.com/hookledger/hookledger/adapters/generic"
	"github.com/hookledger/hookledger/normalize"
)

func ExampleNew() {
	payload, err := normalize.Decode([]byte(`{"sessionId":"s1","userMessage":"Which port?","assistantResponse":"3000."}`))
	if err != nil {
		log.Fatal(err)
	}
	o := generic.New().Translate("turn", payload, nil)
	fmt.Println(o.Kind, o.SessionID, o.Data.Prompt, o.Data.Response)
	// Output: turn.end s1 Which port? 3000.
}
