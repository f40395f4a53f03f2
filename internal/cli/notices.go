package cli

import (
	"context"
	"os"

	"golang.org/x/term"
)

// showNotice says on stderr what has changed in memory, if no host has. Only a terminal
// counts as shown: a script or an agent may be reading anything else.
func (a *app) showNotice(ctx context.Context, h *openedHome) {
	store := h.Recall(h.Home, nil)
	if store == nil {
		return
	}
	var line string
	var err error
	if a.stderrIsTerminal() {
		line, err = store.TakeEveryNotice(ctx)
	} else {
		line, err = store.PeekEveryNotice()
	}
	if line != "" {
		a.note("%s", line)
	}
	if err != nil {
		a.note("warning: %v", err)
	}
}

func (a *app) stderrIsTerminal() bool {
	f, ok := a.stderr.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}
