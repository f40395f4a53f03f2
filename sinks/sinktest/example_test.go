package sinktest_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/sinks/sinktest"
)

// In your package this is TestFile.
func testFile(t *testing.T) {
	sinktest.Run(t, func(t *testing.T) sinktest.Backend {
		file := jsonl.NewFile(filepath.Join(t.TempDir(), "events.jsonl"), jsonl.FileOptions{})
		return sinktest.Backend{Sink: file, Source: file, DropsRepeats: true}
	})
}

func Example() {
	// go test calls testFile. Sample gives events for further tests of your own.
	e := sinktest.Sample("s1", 7)
	fmt.Println(e.SessionID, e.Seq, e.Validate())
	// Output: s1 7 <nil>
}
