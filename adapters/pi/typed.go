package pi

import "strings"

// unwrap takes the files that "pi @file" puts before a prompt away, and turns an
// expanded skill back into its command.
func unwrap(prompt string) string {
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
