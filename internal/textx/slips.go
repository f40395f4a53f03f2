package textx

import "strings"

// Slip looks at a line that did not parse for what copying or saving does to
// text, and is hard to see. It returns words to add to the error, or "".
func Slip(line string) string {
	line = strings.Trim(line, " \t\r\n")
	switch {
	case strings.Contains(line, "\x00"):
		return " (it has NUL bytes; save the file as UTF-8)"
	case strings.Contains(line, "\r"):
		return " (lines end in a bare carriage return; save the file with LF or CRLF)"
	case strings.HasPrefix(line, "```"):
		return " (a Markdown fence was copied with the text)"
	case strings.ContainsAny(line, "\u00a0\u202f\u200b\u3000"):
		return " (the line has a no-break or other unusual space)"
	case strings.ContainsAny(line, "“”") && !strings.Contains(line, `"`):
		return " (the line has curly quotes)"
	}
	return ""
}
