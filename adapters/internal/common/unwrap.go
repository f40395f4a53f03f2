package common

import "strings"

// Undoing what hosts wrap round prompts and output. Their hooks and their
// transcripts both hold the wrapped text.

// GeminiShellResult returns a command's own output, and its exit code if it failed.
func GeminiShellResult(text string) (output string, exitCode *int64) {
	text = strings.TrimSuffix(strings.TrimPrefix(text, "<untrusted_context>\n"), "\n</untrusted_context>")
	for _, label := range [...]string{"Process Group PGID: ", "Background PIDs: ", "Exit Code: "} {
		if i := strings.LastIndexByte(text, '\n'); i >= 0 && strings.HasPrefix(text[i+1:], label) {
			text, exitCode = text[:i], ExitCodeAfter(text[i+1:], "Exit Code: ")
		}
	}
	if text == "Output: (empty)" {
		return "", exitCode
	}
	return strings.TrimPrefix(text, "Output: "), exitCode
}

// CopilotShellResult returns a command's own output, and its exit code if it has ended.
func CopilotShellResult(text string) (output string, exitCode *int64) {
	i := strings.LastIndexByte(text, '\n')
	if last := text[i+1:]; strings.HasPrefix(last, "<") && strings.HasSuffix(last, ">") {
		exitCode = ExitCodeAfter(last, "with exit code ")
		if exitCode != nil {
			return text[:max(i, 0)], exitCode
		}
	}
	return text, nil
}

// OpenCodePrompt removes the quotes that `opencode run` puts round an argument
// that holds a space.
func OpenCodePrompt(text string) string {
	if len(text) < 2 || text[0] != '"' || text[len(text)-1] != '"' || !strings.Contains(text, " ") {
		return text
	}
	inner := text[1 : len(text)-1]
	if strings.Count(inner, `"`) != strings.Count(inner, `\"`) {
		return text
	}
	return strings.ReplaceAll(inner, `\"`, `"`)
}
