package textx_test

import (
	"testing"

	"github.com/hookledger/hookledger/internal/textx"
)

func TestWithoutColours(t *testing.T) {
	t.Parallel()
	for output, want := range map[string]string{
		"\x1b[1;31mFAIL\x1b[0m cart":        "FAIL cart",
		"\x1b[01;31m\x1b[Kcart\x1b[m\x1b[K": "cart",
		"\x1b[38:2:1:2:3mcart":              "cart",
		"\x1b[2J [31m \x1b[31":              "\x1b[2J [31m \x1b[31",
	} {
		if got := textx.WithoutColours(output); got != want {
			t.Errorf("WithoutColours(%q) = %q; want %q", output, got, want)
		}
	}
}
