package wiring

import (
	"strings"

	"github.com/hookledger/hookledger/normalize"
)

// PasteableLine returns a line for a person's shell that runs a command in a folder, and
// only if it gets there. It is for PowerShell on Windows, and for sh, zsh and fish elsewhere.
func PasteableLine(goos, dir string, command []string) string {
	if goos == "windows" {
		return "Set-Location -ErrorAction Stop -LiteralPath " + psJoin(dir) + "; & " + psJoin(command...)
	}
	// fish reads a backslash as an escape even in single quotes, so each is put outside them.
	quote := strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`)
	join := func(words ...string) string {
		quoted := make([]string, len(words))
		for i, word := range words {
			quoted[i] = word
			if normalize.ShellJoin(word) != word {
				quoted[i] = "'" + quote.Replace(word) + "'"
			}
		}
		return strings.Join(quoted, " ")
	}
	return join("cd", dir) + " && " + join(command...)
}
