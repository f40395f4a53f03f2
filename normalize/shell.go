package normalize

import "strings"

// ShellJoin returns the POSIX command line that runs the given arguments.
//
// Its spelling is in stored events and in installed hooks, so it must not change.
// That rules out syntax.Quote, which also quotes "=" and prefers double quotes.
func ShellJoin(arguments ...string) string {
	words := make([]string, len(arguments))
	for i, word := range arguments {
		words[i] = word
		if word == "" || strings.ContainsAny(word, " \t\r\n'\"\\$`!*?[]{}()<>|&;#~") {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
