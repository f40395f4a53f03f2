package model

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/hookledger/hookledger/internal/fsx"
)

const (
	scratchPrefix = "hookledger-model-"
	// scratchFile names the temporary folder of the call under way, in case its process is killed.
	scratchFile = "scratch.json"
)

// makeScratch makes the temporary folder of a call, in place of any that was left behind.
func (h *Hosts) makeScratch() (string, error) {
	h.removeScratch()
	dir, err := os.MkdirTemp("", scratchPrefix)
	if err != nil {
		return "", err
	}
	if err := h.State.Save(scratchFile, dir); err != nil {
		return "", errors.Join(err, os.Remove(dir))
	}
	return dir, nil
}

// removeScratch reports no failure, since the folder holds none of the user's text.
func (h *Hosts) removeScratch() {
	var dir string
	_ = h.State.Load(scratchFile, &dir)
	if strings.HasPrefix(filepath.Base(dir), scratchPrefix) {
		_ = fsx.RemoveAll(dir)
	}
	_ = os.Remove(h.State.Path(scratchFile))
}

// Tidy removes the temporary folder of a call whose process was killed.
func (h *Hosts) Tidy(ctx context.Context) {
	if _, err := os.Stat(h.State.Path(scratchFile)); err != nil {
		return
	}
	unlock, err := h.State.Lock(ctx, callLock)
	if err != nil { // the call is still under way
		return
	}
	defer unlock()
	h.removeScratch()
}
