package pi

import (
	"strings"
	"unicode"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/normalize"
)

var fileTools = adapters.FileTools{Respell: respell}

// respell also makes a plain space of each of Unicode's other spaces.
func respell(path string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Zs, r) {
			return ' '
		}
		return r
	}, common.MentionedPath(path))
}

// Replaced is adapters.Traits.Replaced for Pi and the hosts that are built on it.
func Replaced(details normalize.Value) (old, diff string) {
	return "", details.Get("patch", "diff").String()
}
