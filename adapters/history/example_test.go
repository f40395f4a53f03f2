package history_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/hookledger/hookledger/adapters/history"
)

// For what lies on this machine, [history.Machine.Files] names the files and
// [history.Machine.Open] opens each.
func ExampleMachine_OpenStream() {
	const file = `{"type":"session","id":"s1","timestamp":"2026-01-02T03:04:05Z","cwd":"/shop"}
{"type":"message","id":"m1","timestamp":"2026-01-02T03:04:06Z","message":{"role":"user","content":"Which port?"}}
`
	transcript, _, err := history.Machine{}.OpenStream("stdin", strings.NewReader(file), "")
	if err != nil {
		log.Fatal(err)
	}
	for e, err := range transcript.Events(context.Background(), history.Position{}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s %s %s %q\n", e.Agent, e.SessionID, e.Kind, e.Data.Prompt)
	}
	// Output:
	// pi s1 session.start ""
	// pi s1 prompt.submit "Which port?"
}
