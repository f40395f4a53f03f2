package opencode_test

import (
	"fmt"
	"log"

	"github.com/hookledger/hookledger/adapters/opencode"
	"github.com/hookledger/hookledger/normalize"
)

func ExampleNew() {
	payload, err := normalize.Decode([]byte(`{"input":{"tool":"bash","sessionID":"s1","callID":"t1"},"output":{"args":{"command":"git status"}}}`))
	if err != nil {
		log.Fatal(err)
	}
	o := opencode.New().Translate("tool.execute.before", payload, nil)
	fmt.Println(o.Kind, o.SessionID, o.Data.Tool.Class, o.Data.Tool.Command)
	// Output: tool.before s1 shell git status
}
