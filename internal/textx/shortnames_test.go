package textx

import (
	"maps"
	"slices"
	"testing"
)

func TestShortNamesDiffer(t *testing.T) {
	want := map[string]string{
		"/work/shop":                "shop",
		"github.com/acme/api":       "acme/api",
		"github.com/other/api":      "other/api",
		"/home/ann/src/build/app":   "ann/…/build/app",
		`C:\Users\bo\src\build\app`: "bo/…/build/app",
		"/srv/app":                  "srv/app",
		"/tool":                     "/tool",
		"tool":                      "tool",
		"/opt/tool":                 "opt/tool",
		"":                          "",
	}
	paths := slices.Collect(maps.Keys(want))
	if got := ShortNames(append(paths, "/work/shop")); !maps.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
