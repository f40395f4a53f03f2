package claude_test

import (
	"fmt"
	"log"

	"github.com/hookledger/hookledger/adapters/claude"
	"github.com/hookledger/hookledger/normalize"
)

func ExampleNew() {
	payload, err := normalize.Decode([]byte(`{"session_id":"s1","tool_use_id":"t1","tool_name":"Bash","tool_input":{"command":"git status"}}`))
	if err != nil {
		log.Fatal(err)
	}
	o := claude.New().Translate("PreToolUse", payload, nil)
	fmt.Println(o.Kind, o.SessionID, o.Data.Tool.Class, o.Data.Tool.Command)
	// Output: tool.before s1 shell git status
}
