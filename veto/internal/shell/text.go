package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// Stdin returns the command's input, as far as the script spells it out.
func (c *Command) Stdin() string { return c.stdin.text() }

// Stdout returns what echo, printf, cat or tee prints, as far as the script spells it out.
func (c *Command) Stdout() string {
	switch c.Program {
	case "echo":
		return echo(c.Args)
	case "printf":
		return printf(c.Args)
	case "tee":
		return c.Stdin()
	case "cat":
		if len(c.Args) == 0 || slices.Contains(c.Args, "-") {
			return c.Stdin()
		}
	}
	return ""
}

// StdoutFile returns the file that the command's output is redirected to, or "" for none.
func (c *Command) StdoutFile() (file argv.Word, appends bool) {
	if c.stdin.stmt == nil {
		return "", false
	}
	for _, r := range slices.Backward(c.stdin.stmt.Redirs) {
		if !divertsOutput(r) {
			continue
		}
		if r.Op == syntax.DplOut {
			return "", false
		}
		return resolve(r.Word), r.Op == syntax.AppOut || r.Op == syntax.AppAll
	}
	return "", false
}
