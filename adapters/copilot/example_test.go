package copilot_test

import (
	"fmt"
	"log"

	"github.com/hookledger/hookledger/adapters/copilot"
	"github.com/hookledger/hookledger/normalize"
)

func ExampleNew() {
	payload, err := normalize.Decode([]byte(`{"sessionId":"s1","toolName":"bash","toolArgs":{"command":"git status"}}`))
	if err != nil {
		log.Fatal(err)
	}
	o := copilot.New().Translate("preToolUse", payload, nil)
	fmt.Println(o.Kind, o.SessionID, o.Data.Tool.Class, o.Data.Tool.Command)
	// Output: tool.before s1 shell git status
}
