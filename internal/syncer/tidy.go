package syncer

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters/wiring"
	"github.com/hookledger/hookledger/internal/fsx"
)

// heldFor is how long a silent session is remembered to hold its notes. If it
// resumes after that, it is sent them once more.
const heldFor = 30 * day

// tidy removes, once a day, the small files that would otherwise pile up: what
// sessions were told, and the temporary files of killed processes. What it
// cannot remove does no harm.
func (s *Syncer) tidy(context.Context) error {
	stamp := dailyStamp{path: s.Home.Path("state", "tidied")}
	if !stamp.isDue(time.Now()) {
		return nil
	}
	removeOld(s.Home.Held(), heldFor, func(name string) bool { return !strings.HasSuffix(name, ".lock") })
	for _, dir := range [...]string{
		"data", "data/consumers", "data/cursors", "data/model", "data/sinks", "state", "state/changed", "state/veto",
	} {
		removeOld(s.Home.Path(dir), day, fsx.IsTemp)
	}
	return stamp.write()
}

func removeOld(dir string, age time.Duration, picked func(name string) bool) {
	files, _ := fsx.ReadDir(dir)
	for _, file := range files {
		if !picked(file.Name()) {
			continue
		}
		if info, err := file.Info(); err == nil && time.Since(info.ModTime()) > age {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}

// removeCopies removes the copies of settings that are of no more use, and may hold keys.
func (s *Syncer) removeCopies(context.Context) error {
	return errors.Join(wiring.RemoveCopies(s.Home.Dir), s.Home.DropOldConfig())
}
