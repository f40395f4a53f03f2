package gemini_test

import (
	"fmt"
	"log"

	"github.com/hookledger/hookledger/adapters/gemini"
	"github.com/hookledger/hookledger/normalize"
)

func ExampleNew() {
	payload, err := normalize.Decode([]byte(`{"session_id":"s1","tool_name":"run_shell_command","tool_input":{"command":"git status"}}`))
	if err != nil {
		log.Fatal(err)
	}
	o := gemini.New().Translate("BeforeTool", payload, nil)
	fmt.Println(o.Kind, o.SessionID, o.Data.Tool.Class, o.Data.Tool.Command)
	// Output: tool.before s1 shell git status
}
