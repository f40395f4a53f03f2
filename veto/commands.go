package veto

import (
	"time"

	"github.com/hookledger/hookledger/veto/internal/argv"
	"github.com/hookledger/hookledger/veto/internal/shell"
)

// A Command is one program that a shell script would start.
type Command = shell.Command

// Dynamic stands in a Command for text that is known only when it runs.
const Dynamic = argv.Dynamic

// readTimeout ends only the reading of a script that was made to be slow.
const readTimeout = 10 * time.Second

// EachCommand calls visit for each command of a script, in order, as the veto
// reads them. It stops where the script is past a limit.
func EachCommand(script string, visit func(*Command)) {
	_ = shell.NewScript(script, time.Now().Add(readTimeout)).Walk(func(c Command) bool {
		visit(&c)
		return true
	})
}
