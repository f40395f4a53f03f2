package cursor_test

import (
	"fmt"
	"log"

	"github.com/hookledger/hookledger/adapters/cursor"
	"github.com/hookledger/hookledger/normalize"
)

func ExampleNew() {
	payload, err := normalize.Decode([]byte(`{"conversation_id":"s1","tool_name":"Shell","tool_input":{"command":"git status"}}`))
	if err != nil {
		log.Fatal(err)
	}
	o := cursor.New().Translate("preToolUse", payload, nil)
	fmt.Println(o.Kind, o.SessionID, o.Data.Tool.Class, o.Data.Tool.Command)
	// Output: tool.before s1 shell git status
}
