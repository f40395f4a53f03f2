package textx

import "strings"

// colourCode matches what sets a colour, and the "erase to the line's end" that grep and gcc put after it.
var colourCode = LazyRegexp(`\x1b\[[0-9;:]*[mK]`)

// WithoutColours returns a program's output without the escape sequences that colour it.
// It is not for commands and code, in which every character counts. Other escapes are left to Printable.
func WithoutColours(output string) string {
	if !strings.Contains(output, "\x1b[") {
		return output
	}
	return colourCode().ReplaceAllString(output, "")
}
