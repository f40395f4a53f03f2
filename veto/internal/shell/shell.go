// Package shell finds the simple commands that a Bash script would run,
// without running or expanding anything.
package shell

import (
	"strings"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// A Command is one program that would be started. A wrapper and the program it
// wraps are one Command each.
type Command struct {
	Program string        // see [word.Word.Program]
	Args    []argv.Word   // for a wrapper, up to the name of the wrapped program
	Git     *argv.GitCall // set if Program is git
	Source  string        // the simple command as written
	Scope
}

// Walk calls visit for each command of script, in order, until it returns
// false. Text that cannot be parsed is left out.
func Walk(script string, visit func(Command) bool) {
	w := walker{visit: visit}
	// The parser rejects invalid UTF-8, which a shell accepts.
	w.script(strings.ToValidUTF8(script, "\ufffd"), &Scope{})
}
