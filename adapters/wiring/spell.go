package wiring

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/normalize"
)

// A portable line is portableStart, a line for sh, portableMiddle and a line for
// PowerShell. Each shell takes the other's part for a comment.
//
// To sh, set has one argument, which ends in "<#", and its comment starts at "#>".
// To PowerShell, set declares a variable named \, and its comment is "<# ... #>".
// The variable has a value only where Cursor, which runs Claude's hooks too, has
// piped the payload into set. Cursor's own hook records that event.
const (
	portableStart  = `set \'' <#'; `
	portableMiddle = ` #>; if (${\}) { exit 0 }; `
)

// spell writes a call's command lines.
func (j *job) spell(c call, event string) adapters.Command {
	words := append(slices.Clone(c.Command), j.adapter.Name, event)
	s := adapters.Command{Sh: spellSh(words, c.Home), PowerShell: spellPowerShell(words, c.Home, "")}
	portable := portableStart + s.Sh + portableMiddle + s.PowerShell
	s.Words = normalize.ShellJoin(words...)
	switch {
	case j.Scope == ProjectScope: // its file is read on every system
		s.Native, s.ShOrPowerShell, s.Piped = portable, portable, s.Words
	case j.OS == "windows":
		s.Native, s.ShOrPowerShell = s.PowerShell, portable
		s.Words, s.Piped = spellWindowsWords(words), spellPiped(words, c.Home)
	default:
		if c.Home != "" {
			s.Words = "env " + normalize.ShellJoin(homeVariable+"="+c.Home) + " " + s.Words
		}
		s.Native, s.ShOrPowerShell, s.Piped = s.Sh, s.Sh, s.Words
	}
	return s
}

// spellSh tests for the program with a command that is built into the shell,
// which then becomes the hook: no second process is started.
func spellSh(words []string, home string) string {
	line := "[ -x " + shJoin(words[0]) + " ] || exit 0; "
	if !strings.Contains(words[0], "/") {
		line = "command -v " + shJoin(words[0]) + " >/dev/null || exit 0; "
	}
	if home != "" {
		line += homeVariable + "=" + shJoin(home) + " "
	}
	return line + "exec " + shJoin(words...)
}

// spellPowerShell lets the hook inherit stdin, unless feed pipes something into it.
func spellPowerShell(words []string, home, feed string) string {
	line := "if (Get-Command " + psJoin(words[0]) + " -ErrorAction Ignore) { "
	if home != "" {
		line += "$env:" + homeVariable + " = " + psJoin(home) + "; "
	}
	return line + feed + "& " + psJoin(words...) + " }; exit 0"
}

// The parts of a PowerShell line that is a stage of a pipeline.
const (
	pipedStart = "& { "
	pipedFeed  = "$input | "
	pipedEnd   = " }"
)

var plainWord = textx.LazyRegexp(`^[\w./:-]+$`)

// spellPiped keeps to bare words where it can, since any shell runs those.
func spellPiped(words []string, home string) string {
	if home == "" && plainWord().MatchString(strings.Join(words, "")) {
		return strings.Join(words, " ")
	}
	return pipedStart + spellPowerShell(words, home, pipedFeed) + pipedEnd
}

// spellWindowsWords is for a host that knows quotes, but no escapes. No path on
// Windows has a double quote.
func spellWindowsWords(words []string) string {
	line := normalize.ShellJoin(words[1:]...)
	if strings.Contains(words[0], "'") {
		return `"` + words[0] + `" ` + line
	}
	return normalize.ShellJoin(words[0]) + " " + line
}

// shJoin also separates each $ from what follows it, since Gemini expands variables
// in its settings without regard to quotes.
func shJoin(words ...string) string {
	return strings.ReplaceAll(normalize.ShellJoin(words...), "$", "$''")
}

var psQuote = textx.LazyRegexp(`['‘’‚‛]`)

// psJoin separates each $ likewise.
func psJoin(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + psQuote().ReplaceAllString(word, "$0$0") + "'"
		if strings.Contains(word, "$") {
			quoted[i] = "(" + strings.ReplaceAll(quoted[i], "$", "$'+'") + ")"
		}
	}
	return strings.Join(quoted, " ")
}
