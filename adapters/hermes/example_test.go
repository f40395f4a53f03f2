package hermes_test

import (
	"fmt"
	"log"

	"github.com/hookledger/hookledger/adapters/hermes"
	"github.com/hookledger/hookledger/normalize"
)

func ExampleNew() {
	payload, err := normalize.Decode([]byte(`{"session_id":"s1","tool_name":"terminal","tool_input":{"command":"git status"}}`))
	if err != nil {
		log.Fatal(err)
	}
	o := hermes.New().Translate("pre_tool_call", payload, nil)
	fmt.Println(o.Kind, o.SessionID, o.Data.Tool.Class, o.Data.Tool.Command)
	// Output: tool.before s1 shell git status
}
