package textx

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hookledger/hookledger/internal/testenv/property"
)

func TestNeedlesAgreeWithContains(t *testing.T) {
	t.Parallel()
	letter := rapid.RuneFrom([]rune("abé"))
	property.Check(t, func(t *rapid.T) {
		needles := rapid.SliceOfN(rapid.StringOfN(letter, 3, 5, -1), 0, 4).Draw(t, "needles")
		text := rapid.StringOfN(letter, 0, 20, -1).Draw(t, "text")
		want := slices.ContainsFunc(needles, func(needle string) bool { return strings.Contains(text, needle) })
		if got := NewNeedles(needles...).AnyIn(text); got != want {
			t.Fatalf("AnyIn = %v, want %v", got, want)
		}
	})
}
