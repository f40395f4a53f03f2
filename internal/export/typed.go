package export

import (
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
)

// laidOut finds indentation, columns or a fence, which only a code block shows as they are.
var laidOut = textx.LazyRegexp("(?m)^ +\\S|\t|\\S   +\\S|```")

// asTyped returns blocks that show a text character for character, and do nothing else.
// People do not write their prompts as Markdown: __init__.py is no bold word.
func asTyped(s string) string {
	s = strings.Trim(textx.Printable(s), "\n")
	if strings.TrimSpace(s) == "" {
		return ""
	}
	if len(s) > maxProse || laidOut().MatchString(s) {
		return codeBlock("text", s)
	}
	var b strings.Builder
	gap := ""
	for line := range strings.Lines(s) {
		text := paragraph(plain(line))
		switch {
		case text != "":
			b.WriteString(gap + text)
			gap = "  \n" // a line break
		case b.Len() > 0:
			gap = "\n\n"
		}
	}
	return b.String()
}
