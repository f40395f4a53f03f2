package export

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
)

var (
	continuesName = textx.LazyRegexp(`^([\w-]|\.\w)`)
	// Other than after a diff's "a" or an escaped newline, a slash after a name is in the middle of a path.
	inPath = textx.LazyRegexp(`([\w.][\w.]|[^\\][^\Wab]|\\[^\Wnt]|^[^\Wab])$`)
)

// homes are the spellings of the folders that are written as "~".
type homes []string

// homesOf takes the session's home from its folder, as it may have run elsewhere.
func homesOf(cwd string, o MarkdownOptions) (h homes) {
	for _, home := range [...]string{o.Home, textx.HomeFolder(cwd)} {
		home = strings.TrimRight(home, `/\`)
		if len(home) > len("C:") && !o.KeepPaths {
			// A Windows path is also written with slashes, and in JSON.
			h = append(h, home, strings.ReplaceAll(home, `\`, "/"), strings.ReplaceAll(home, `\`, `\\`))
		}
	}
	return slices.Compact(h)
}

func (h homes) hide(text string) string {
	for _, home := range h {
		pieces := strings.Split(text, home)
		var b strings.Builder
		for i, piece := range pieces {
			switch {
			case i == 0:
			case continuesName().MatchString(piece) || inPath().MatchString(pieces[i-1][max(len(pieces[i-1])-2, 0):]):
				b.WriteString(home)
			default:
				b.WriteByte('~')
			}
			b.WriteString(piece)
		}
		text = b.String()
	}
	return text
}
