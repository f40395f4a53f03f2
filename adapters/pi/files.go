package pi

import (
	"strings"
	"unicode"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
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
