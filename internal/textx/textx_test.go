package textx

import "testing"

func TestDisplay(t *testing.T) {
	for _, c := range [][2]string{
		{Head("aé日", 4), "aé"},
		{Tail("aé日", 4), "日"},
		{Printable("a\x1b[31m\u009b\u202e\r\n\tb"), "a␛[31m\ufffd\ufffd\n\tb"},
		{OneLine(" two\n lines ", 9), "two lines"},
		{OneLine("日本語のテキスト", 4), "日本語…"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
