package transcript

import "strings"

// WithoutElements returns text without the elements of the given names, which may
// have attributes, and without the space round it. One that is never closed stays.
func WithoutElements(text string, names ...string) string {
	for _, name := range names {
		text = withoutElement(text, name)
	}
	return strings.TrimSpace(text)
}

func withoutElement(text, name string) string {
	var kept strings.Builder
	for {
		before, rest, opened := strings.Cut(text, "<"+name)
		if !opened {
			break
		}
		isOtherName := !strings.HasPrefix(rest, ">") && !strings.HasPrefix(rest, " ")
		if isOtherName {
			kept.WriteString(before + "<" + name)
			text = rest
			continue
		}
		_, after, closed := strings.Cut(rest, "</"+name+">")
		if !closed {
			break
		}
		kept.WriteString(before)
		text = after
	}
	return kept.String() + text
}
