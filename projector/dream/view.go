package dream

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/projector/memory"
)

const (
	// stampFile says which state of the store the view shows.
	stampFile       = ".stamp"
	viewLockTimeout = 30 * time.Second
)

// RefreshView brings the Markdown view in line with the store, once there has
// been a dream. It costs little if no memory has changed.
func (d *Dreamer) RefreshView(ctx context.Context) error { return d.writeView(ctx, false) }

func (d *Dreamer) writeView(ctx context.Context, always bool) error {
	// The lock comes before the reading, or an older state could be written last.
	unlock, err := fsx.Lock(ctx, filepath.Join(d.LockDir, "view.lock"), viewLockTimeout)
	if err != nil {
		return err
	}
	defer unlock()
	var (
		stamp string
		files map[string][]byte
	)
	err = d.Read(ctx, func(tx *sql.Tx) (err error) {
		if stamp, err = memory.Stamp(ctx, tx); err != nil {
			return err
		}
		if !always {
			if due, err := d.viewIsDue(ctx, tx, stamp); err != nil || !due {
				return err
			}
		}
		files, err = render(ctx, tx)
		return err
	})
	if err != nil || files == nil {
		return err
	}
	days, err := fsx.ReadDir(filepath.Join(d.ViewDir, dailyDir))
	for _, day := range days {
		if name := filepath.Join(dailyDir, day.Name()); files[name] == nil && isDay(day.Name()) {
			err = errors.Join(err, fsx.Remove(filepath.Join(d.ViewDir, name)))
		}
	}
	for name, content := range files {
		err = errors.Join(err, fsx.Update(filepath.Join(d.ViewDir, name), content))
	}
	if err != nil {
		return err
	}
	return fsx.Update(filepath.Join(d.ViewDir, stampFile), []byte(stamp))
}

func (d *Dreamer) viewIsDue(ctx context.Context, tx *sql.Tx, stamp string) (bool, error) {
	if _, err := os.Stat(d.ViewDir); err == nil {
		shown, _ := os.ReadFile(filepath.Join(d.ViewDir, stampFile)) // without it, the writing did not finish
		return string(shown) != stamp, nil
	}
	a, err := memory.Recent(ctx, tx, 0)
	return !a.LastDream.IsZero(), err
}

func isDay(name string) bool {
	_, err := time.Parse(time.DateOnly+".md", name)
	return err == nil
}
