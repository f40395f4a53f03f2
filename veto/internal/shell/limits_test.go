package shell

import (
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"

	"github.com/hookledger/hookledger/internal/testenv"
)

// readBelow reads from r with more frames on the stack.
func readBelow(frames int, r io.Reader) (err error) {
	if frames > 0 {
		return readBelow(frames-1, r)
	}
	defer catchTooDeep(&err)
	_, err = r.Read(make([]byte, depthCheckInterval))
	return err
}

// A depthGauge notes how many frames there are when it is read.
type depthGauge struct{ frames int }

func (g *depthGauge) Read([]byte) (int, error) {
	g.frames = runtime.Callers(0, make([]uintptr, 100))
	return 0, nil
}

// No script opens an exact number of frames, so they are made here.
func TestLimitOfTheParsersStack(t *testing.T) {
	testenv.Edge(t, "The shell parser's stack, for some thousands of levels", 60_000, func(_ *testing.T, n int) bool {
		gauge, r := new(depthGauge), guard(strings.Repeat(" ", 2*depthCheckInterval))
		return errors.Join(readBelow(0, gauge), readBelow(0, r), readBelow(n-gauge.frames, r)) == nil
	})
	for levels, want := range map[int]error{2000: nil, 30_000: tooDeepError{}} {
		if _, err := statements(syntax.NewParser(), strings.Repeat("( ", levels)+":"+strings.Repeat(" )", levels)); !errors.Is(err, want) {
			t.Errorf("%d levels give %v, want %v", levels, err, want)
		}
	}
}
