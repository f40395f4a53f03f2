package shell

import (
	"errors"
	"runtime"
	"strings"
	"time"
)

const (
	// MaxScript is the size of the longest script that is read. A syntax tree
	// takes up to 200 times the memory of its text.
	MaxScript = 1 << 20

	// maxNestedBytes bounds the text of all the scripts inside a script.
	maxNestedBytes = 2 * MaxScript

	// maxDepth bounds how many scripts and runners may be open at once.
	maxDepth = 64

	// maxFrames allows some thousands of levels of nesting, in a few tens of
	// megabytes of stack.
	maxFrames = 60_000

	// depthCheckInterval is in bytes. One byte opens about twenty frames at most.
	depthCheckInterval = 8 << 10
)

// The limits that stop [Walk]. Each is worded to follow "because".
var (
	ErrTooLong       = errors.New("it is longer than 1 MiB")
	ErrTooDeep       = errors.New("it is nested too deeply")
	ErrTooMuchNested = errors.New("the scripts nested in it add up to more than 2 MiB")
	ErrTimeout       = errors.New("reading it took too long")
)

// An abort is the panic that carries a limit's error out to [Walk]. The parser
// would hide a returned error behind the syntax error that follows from it.
type abort struct{ err error }

// recoverAbort, when deferred, turns an abort into an error.
func recoverAbort(err *error) {
	switch cause := recover().(type) {
	case nil:
	case abort:
		*err = cause.err
	default:
		panic(cause)
	}
}

func abortAfter(deadline time.Time) {
	if time.Now().After(deadline) {
		panic(abort{ErrTimeout})
	}
}

// A guardedReader aborts once its caller has recursed too far or run too long.
// The parser has no limits of its own, a stack overflow cannot be recovered
// from, and reading is the only point at which the parser hands over control.
type guardedReader struct {
	text      *strings.Reader
	deadline  time.Time
	unchecked int // bytes read since the depth was checked
}

func (r *guardedReader) Read(p []byte) (int, error) {
	abortAfter(r.deadline)
	if r.unchecked >= depthCheckInterval {
		r.unchecked = 0
		var frame [1]uintptr
		if runtime.Callers(maxFrames, frame[:]) > 0 {
			panic(abort{ErrTooDeep})
		}
	}
	n, err := r.text.Read(p)
	r.unchecked += n
	return n, err
}
