package adapters

import (
	"cmp"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
)

// ShellText returns the text that a call gives to a shell: its command, or what it
// types into a terminal that is already running. Typed text is often an answer to
// a program's question, so it is judged, but not recorded as a command.
func ShellText(t *envelope.Tool) string {
	fields := typedFields(t.Name)
	if t.Command != "" || fields == nil {
		return t.Command
	}
	input, err := normalize.Decode(t.Input)
	if err != nil {
		return ""
	}
	typed := input.Get(fields...).String()
	for key := range input.Get("keys").Elements() {
		typed += cmp.Or(namedKey(key.String()), key.String())
	}
	for _, enter := range [...]string{"{enter}", "\r", "\x03"} { // after Ctrl-C, a new line begins too
		typed = strings.ReplaceAll(typed, enter, "\n")
	}
	return typed
}

// typedFields returns the arguments in which a tool takes text for a terminal, or nil.
func typedFields(tool string) []string {
	switch strings.ToLower(tool) {
	case "write_bash", "write_powershell", "write_shell":
		return []string{"input"}
	case "write_stdin", "writeshellstdin":
		return []string{"chars"}
	case "process", "process_manage", "terminal":
		return []string{"data", "text", "literal"}
	case "send_to_terminal":
		return []string{"command"}
	}
	return nil
}

// namedKey returns the text of a key that separates words or commands, or "".
func namedKey(name string) string {
	switch strings.ToLower(name) {
	case "enter", "return", "c-m", "c-c":
		return "\n"
	case "space":
		return " "
	}
	return ""
}
