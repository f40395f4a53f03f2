package textx

import (
	"slices"
	"testing"
)

func TestEnding(t *testing.T) {
	for in, want := range map[string]string{
		"short\n":                       "short\n",
		"first line\nsecond\nend\n":     "…\nsecond\nend",
		"words\n\n\n\n\n\n\n\n\n\n\n\n": "words",
		"éééééééééx":                    "…éééééx",
	} {
		if got := Ending(in, 12); got != want {
			t.Errorf("Ending(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestLastLines(t *testing.T) {
	got := LastLines("one\n10%\r100%\r\n\n  a long \x1bline\n \n----\n}", 2, 6)
	if want := []string{"100%", "… ␛line"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
