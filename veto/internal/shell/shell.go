// Package shell finds the simple commands that a Bash script would run,
// without running or expanding anything.
package shell

import (
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// A Command is one program that would be started. A wrapper and the program it
// wraps are one Command each.
type Command struct {
	Program string        // see [argv.Word.Program]
	Args    []argv.Word   // for a wrapper, up to the name of the wrapped program
	Git     *argv.GitCall // set if Program is git
	Source  string        // the simple command as written
	Scope

	stdin input
}

// Walk calls visit for each command of script, in order, until it returns
// false. The text from the line of a syntax error on is left out, since a shell
// would not run it. An error names the limit that kept Walk from reading the rest.
func Walk(script string, deadline time.Time, visit func(Command) bool) (err error) {
	if len(script) > MaxScript {
		return ErrTooLong
	}
	defer recoverAbort(&err)
	w := walker{visit: visit, parser: parser{bash: syntax.NewParser(), deadline: deadline}}
	w.script(script, &Scope{})
	return nil
}
