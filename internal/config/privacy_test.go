package config

import (
	"strings"
	"testing"

	"github.com/hookledger/hookledger"
)

func TestASlipInARepositorysOptOutSwitchesCaptureOff(t *testing.T) {
	for text, wantOff := range map[string]bool{
		"[capture]\nmode = off\n":               true,
		"[capture]\nmode = 'Off'\n":             true,
		"[capture]\nmode = 'metadata'\n":        true,
		"[capture]\nexclude_paths = ['a']\n":    true,
		"[captur]\nmode = 'off'\n":              true,
		"[capture]\rmode = 'off'\r":             true,
		"capture = 'off'\n":                     true,
		"mode = 'off'\n":                        true,
		"[\x00c\x00a\x00p\x00":                  true,
		"[capture]\nmode = 'full'\n":            false,
		"[[veto.rules]]\nname = no-quotes\n":    false,
		"[[veto.rules]]\nmessage = 'capture'\n": false,
		"[model]\nname = 'm'\n":                 false,
	} {
		r, err := LoadRepo(saveAs(t, ".hookledger.toml", text))
		if off := r.Capture.Mode == hookledger.CaptureOff; err == nil || off != wantOff || off != strings.Contains(err.Error(), "nothing is recorded") {
			t.Errorf("%q: capture is %q, with the error %v", text, r.Capture.Mode, err)
		}
	}
}
