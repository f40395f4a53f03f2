package dream

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sync/errgroup"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/sinks"
)

const (
	stampFile       = ".stamp"
	viewLockTimeout = 30 * time.Second
	// filesAtOnce are written at a time, since each waits for the disk.
	filesAtOnce = 8
)

// A stamp says what the view shows. It is written last, so that the next refresh finishes an interrupted one.
type stamp struct {
	// Store is a memory.Stamp, and Withheld is that state's.
	Store    string
	Withheld memory.Withheld
	// Cursor is where the ledger ended for the digests, and Basis stands for all else that they depend on.
	Cursor sinks.Cursor
	Basis  uint64
	// Days has the date of each daily page, with a hash of its digest.
	Days map[string]uint64
	// Busy has the days whose digests are costly to read, by date.
	Busy map[string]busyDay
}

// A viewUpdate is what has changed in the view.
type viewUpdate struct {
	old, next stamp
	// files and memories, which is by date, are nil if the store is as it was.
	files    map[string][]byte
	memories map[string]string
	// digests are those that have changed, by date.
	digests map[string]string
}

// RefreshView brings the Markdown view in line with the store and the sessions, once
// there has been a dream. If no memory has changed, it writes only the days that have new events.
func (d *Dreamer) RefreshView(ctx context.Context) error { return d.writeView(ctx, false) }

func (d *Dreamer) writeView(ctx context.Context, always bool) error {
	// The lock comes before the reading, or an older state could be written last.
	unlock, err := fsx.Lock(ctx, filepath.Join(d.LockDir, "view.lock"), viewLockTimeout)
	if err != nil {
		return err
	}
	defer unlock()
	var u *viewUpdate
	err = d.Read(ctx, func(tx *sql.Tx) error {
		wanted, err := d.hasView(ctx, tx)
		if err == nil && (wanted || always) {
			u, err = d.readUpdate(ctx, tx, always)
		}
		return err
	})
	if err != nil || u == nil {
		return err
	}
	if u.files != nil || len(u.digests) > 0 {
		if err := d.writeFiles(u); err != nil {
			return err
		}
	}
	text, err := json.Marshal(u.next)
	if err != nil {
		return err
	}
	return fsx.Update(filepath.Join(d.ViewDir, stampFile), text)
}

func (d *Dreamer) hasView(ctx context.Context, tx *sql.Tx) (bool, error) {
	if fsx.IsDir(d.ViewDir) {
		return true, nil
	}
	a, err := memory.Recent(ctx, tx, 0)
	return !a.LastDream.IsZero(), err
}

// readStamp takes a missing or damaged stamp for that of an empty view.
func (d *Dreamer) readStamp() (s stamp) {
	text, err := os.ReadFile(filepath.Join(d.ViewDir, stampFile))
	if err != nil || json.Unmarshal(text, &s) != nil {
		return stamp{}
	}
	return s
}

func (d *Dreamer) readUpdate(ctx context.Context, tx *sql.Tx, always bool) (u *viewUpdate, err error) {
	old := d.readStamp()
	u = &viewUpdate{old: old, next: old}
	u.next.Store, err = memory.Stamp(ctx, tx)
	if err != nil {
		return nil, err
	}
	var edited []string
	if always || u.next.Store != old.Store {
		store, err := memory.Load(ctx, tx)
		if err != nil {
			return nil, err
		}
		u.files, u.memories, u.next.Withheld = render(store), memoriesByDay(store, d.zone()), store.Withheld()
		for date, hash := range old.Days {
			if xxhash.Sum64String(d.readPage(date).work) != hash {
				edited = append(edited, date)
			}
		}
	}
	u.digests, err = d.Work.changedDigests(ctx, tx, &u.old, &u.next, edited)
	return u, err
}

func (d *Dreamer) zone() *time.Location {
	if d.Work == nil {
		return time.UTC
	}
	return d.Work.Zone
}

// changedPages returns, by date, each page of which a part may have changed.
func (d *Dreamer) changedPages(u *viewUpdate) map[string]dayPage {
	dates := slices.Collect(maps.Keys(u.digests))
	if u.memories != nil {
		dates = slices.AppendSeq(slices.AppendSeq(dates, maps.Keys(u.memories)), maps.Keys(u.old.Days))
	}
	pages := map[string]dayPage{}
	for _, date := range dates {
		page := d.readPage(date)
		if digest, changed := u.digests[date]; changed {
			page.work = digest
		}
		if u.memories != nil {
			page.memories = u.memories[date]
		}
		pages[date] = page
	}
	return pages
}

// writeFiles writes what has changed, removes the pages that are empty or too old, and sets the next stamp's Days.
func (d *Dreamer) writeFiles(u *viewUpdate) error {
	pages, days := d.changedPages(u), map[string]uint64{}
	maps.Copy(days, u.old.Days)
	for date, page := range pages {
		days[date] = xxhash.Sum64String(page.work)
		if page == (dayPage{}) {
			delete(days, date)
		}
	}
	dates := slices.Sorted(maps.Keys(days))
	dates = dates[max(len(dates)-maxDays, 0):]
	maps.DeleteFunc(days, func(date string, _ uint64) bool { return !slices.Contains(dates, date) })
	u.next.Days = days
	maps.DeleteFunc(u.next.Busy, func(date string, _ busyDay) bool { return !slices.Contains(dates, date) })

	files := u.files
	if files == nil {
		index, _ := os.ReadFile(filepath.Join(d.ViewDir, indexFile)) // if it is gone, the next dream writes it whole
		files = map[string][]byte{indexFile: index}
	}
	files[indexFile] = withDays(files[indexFile], dates)
	for _, date := range dates {
		if page, changed := pages[date]; changed {
			files[pageName(date)] = page.text(date)
		}
	}
	found, err := fsx.ReadDir(filepath.Join(d.ViewDir, dailyDir))
	for _, file := range found {
		if isDay(file.Name()) && !slices.Contains(dates, strings.TrimSuffix(file.Name(), ".md")) {
			err = errors.Join(err, fsx.Remove(filepath.Join(d.ViewDir, dailyDir, file.Name())))
		}
	}
	var writers errgroup.Group
	writers.SetLimit(filesAtOnce)
	for name, content := range files {
		writers.Go(func() error { return fsx.Update(filepath.Join(d.ViewDir, name), content) })
	}
	return errors.Join(err, writers.Wait())
}
