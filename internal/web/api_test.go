package web

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

// People keep links to views. What the forms post to is the page's own affair.
func TestAPI(t *testing.T) {
	testenv.Promise(t, "page.txt", slices.DeleteFunc(slices.Collect(maps.Keys(routes())), func(pattern string) bool {
		return !strings.HasPrefix(pattern, "GET ")
	}))
}
