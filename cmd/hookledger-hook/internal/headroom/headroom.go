// Package headroom is imported for its effect: it enlarges the main goroutine's
// stack in one step, before other packages are initialized.
//
// A hook would otherwise grow it four times from deep in its calls, and each
// time page in the tables that describe those calls. This package must import
// nothing, so that it comes early.
package headroom

// never is 0, which the compiler cannot know.
var never int

func init() { reserve(never) }

// reserve has a large frame, and touches none of it.
//
//go:noinline
func reserve(i int) {
	if i != 0 {
		var frame [100 << 10]byte
		frame[i] = 1
		never = int(frame[never])
	}
}
