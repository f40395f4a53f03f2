package recall_test

import (
	"fmt"

	"github.com/hookledger/hookledger/internal/memory/frame"
)

// Package memory has the example of recalling from a Store.
func ExampleStrip() {
	fmt.Println(frame.Strip("<hookledger-memory>\n- 2026-01-02 (fact): It runs on port 3000\n</hookledger-memory>\nStart the server"))
	// Output: Start the server
}
