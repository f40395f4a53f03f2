package cli

import (
	"fmt"
	"io"
	"time"
)

// A progress keeps one line of a terminal up to date, once the work has taken
// long enough to notice.
type progress struct {
	terminal io.Writer // nil if stderr is none
	now      func() time.Time
	due      time.Time
	shown    bool
}

func (a *app) newProgress() *progress {
	p := &progress{now: a.now, due: a.now().Add(500 * time.Millisecond)}
	if a.stderrIsTerminal() {
		p.terminal = a.stderr
	}
	return p
}

func (p *progress) show(format string, args ...any) {
	if p.terminal != nil && !p.now().Before(p.due) {
		fmt.Fprintf(p.terminal, "\r"+format, args...)
		p.due, p.shown = p.now().Add(100*time.Millisecond), true
	}
}

func (p *progress) clear() {
	if p.shown {
		fmt.Fprintf(p.terminal, "\r%40s\r", "")
	}
	p.shown = false
}
