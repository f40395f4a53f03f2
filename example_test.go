package hookledger_test

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

func ExampleProcess() {
	home, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	ledger, err := jsonl.Open(home, jsonl.Options{})
	if err != nil {
		panic(err)
	}
	options := hookledger.Options{Ledger: ledger}

	for _, payload := range []string{
		`{"hook_event_name":"UserPromptSubmit","session_id":"s1","prompt":"tidy up"}`,
		`{"hook_event_name":"UserPromptSubmit","session_id":"s1","prompt":"tidy up"}`,
		`{"hook_event_name":"MessageDisplay","session_id":"s1","delta":"On it"}`,
		`{"hook_event_name":"PreToolUse","session_id":"s1","tool_name":"Bash","tool_input":{"command":"git clean -fd"}}`,
	} {
		firing := hookledger.Firing{Agent: "claude", Payload: []byte(payload), Reply: io.Discard}
		result, err := hookledger.Process(context.Background(), firing, options)
		fmt.Println(result.Status, err)
	}
	// Output:
	// recorded <nil>
	// duplicate <nil>
	// skipped <nil>
	// vetoed <nil>
}
