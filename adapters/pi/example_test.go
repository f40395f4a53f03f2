package pi_test

import (
	"fmt"
	"log"

	"github.com/hookledger/hookledger/adapters/pi"
	"github.com/hookledger/hookledger/normalize"
)

func ExampleNew() {
	payload, err := normalize.Decode([]byte(`{"event":{"toolName":"bash","toolCallId":"t1","input":{"command":"git status"}},"ctx":{"sessionId":"s1"}}`))
	if err != nil {
		log.Fatal(err)
	}
	o := pi.New().Translate("tool_call", payload, nil)
	fmt.Println(o.Kind, o.SessionID, o.Data.Tool.Class, o.Data.Tool.Command)
	// Output: tool.before s1 shell git status
}
