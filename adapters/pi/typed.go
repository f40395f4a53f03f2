package pi

import (
	"strings"
	"unicode"
)

// unwrap takes the files that "pi @file" puts before a prompt away, and turns an
// expanded skill back into its command.
func unwrap(prompt string) string {
	prompt = withoutEditorContext(prompt)
	for strings.HasPrefix(prompt, `<file name="`) {
		_, rest, closed := strings.Cut(prompt, "</file>\n")
		if !closed {
			return ""
		}
		prompt = rest
	}
	skill, isSkill := strings.CutPrefix(prompt, `<skill name="`)
	name, skill, hasLocation := strings.Cut(skill, `" location="`)
	if !isSkill || !hasLocation {
		return prompt
	}
	// The skill's own text may have the closing tag, but the arguments hardly will.
	const closing = "\n</skill>"
	arguments := ""
	if i := strings.LastIndex(skill, closing); i >= 0 {
		arguments = strings.TrimSpace(skill[i+len(closing):])
	}
	return strings.TrimSpace("/skill:" + name + " " + arguments)
}

// withoutEditorContext removes the files that an editor attaches through Pi's adapter for
// the Agent Client Protocol. Nothing marks where the content of an embedded one ends.
func withoutEditorContext(prompt string) string {
	typed, _, _ := strings.Cut(prompt, "\n[Embedded Context] file://")
	parts := strings.Split(typed, "\n[Context] file://")
	for i := 1; i < len(parts); i++ {
		parts[i] = strings.TrimLeftFunc(parts[i], func(r rune) bool { return !unicode.IsSpace(r) })
	}
	typed = strings.Join(parts, "")
	if typed == prompt {
		return prompt
	}
	return strings.TrimSpace(typed)
}
