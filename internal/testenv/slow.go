package testenv

import "testing"

// slowTests is set by the build tag "slow".
var slowTests bool

// Slow skips a test that takes seconds, unless go test is given -tags slow.
func Slow(t testing.TB) {
	t.Helper()
	if !slowTests {
		t.Skip("it is slow; run it with -tags slow")
	}
}
