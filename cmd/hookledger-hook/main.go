// A run is too short to follow changes in the machine's processors, or to name
// its memory for a debugger.
//
//go:debug updatemaxprocs=0
//go:debug decoratemappings=0

// Hookledger-hook is "hookledger hook" without the packages that are slow to start.
package main

import (
	// First, so that it is linked beside the runtime, whose tables are paged in anyway.
	_ "github.com/hookledger/hookledger/cmd/hookledger-hook/internal/headroom"

	"os"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/internal/hook"
)

func main() {
	args, agent := os.Args[1:], ""
	if len(args) > 0 {
		agent = args[0]
	}
	hook.Main(args, builtin.For(agent), nil)
}
