package textx

import "strings"

// ShellJoin returns the POSIX command line that runs the given arguments.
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
