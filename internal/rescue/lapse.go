package rescue

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/fsx"
)

// Copies lapse, oldest first, past either of these.
const (
	MaxAge   = 14 * 24 * time.Hour
	MaxStore = 1_000_000_000
)

// These spare a full store a sweep after every call.
const (
	ageSlack     = 10 * time.Minute
	sizeSlack    = 10_000_000
	maxUsageFile = 32 << 10
)

// blockSize is the least that a file takes on disk.
const blockSize = 4096

func onDisk(size int64) int64 { return (size/blockSize + 1) * blockSize }

func lockPath(dir string) string  { return filepath.Join(dir, "lock") }
func usagePath(dir string) string { return filepath.Join(dir, "usage") }

func usageLine(at time.Time, bytes int64) []byte {
	return fmt.Appendf(nil, "%d %d\n", at.Unix(), bytes)
}

func (c *Call) hasLapsed(now time.Time) bool { return now.Sub(c.KeptAt) > MaxAge }

// Lapse removes the copies that are too old, or too many. When there are none, it reads one small
// file. It leaves the work to a later call if a hook is copying, or once ctx is done.
func (s Store) Lapse(ctx context.Context, now time.Time) (err error) {
	for _, dir := range s.dirs {
		if needsSweep(dir, now) {
			err = errors.Join(err, lapse(ctx, dir, now))
		}
	}
	return err
}

func needsSweep(dir string, now time.Time) bool {
	usage, err := fsx.ReadSmall(usagePath(dir), maxUsageFile)
	if err != nil {
		return errors.Is(err, fsx.ErrTooLarge)
	}
	var total int64
	for line := range strings.Lines(string(usage)) {
		at, bytes, _ := strings.Cut(strings.TrimSpace(line), " ")
		seconds, _ := strconv.ParseInt(at, 10, 64) // a damaged line counts as old
		size, _ := strconv.ParseInt(bytes, 10, 64)
		total += size
		if now.Sub(time.Unix(seconds, 0)) > MaxAge+ageSlack {
			return true
		}
	}
	return total > MaxStore
}

func lapse(ctx context.Context, dir string, now time.Time) error {
	unlock, err := fsx.Lock(ctx, lockPath(dir), 0)
	if errors.Is(err, fsx.ErrLocked) {
		return nil
	}
	if err != nil {
		return err
	}
	defer unlock()
	calls, err := readCalls(dir, "")
	if err != nil {
		return err
	}
	staying := newestThatFit(calls, now)
	for _, call := range calls[:len(calls)-len(staying)] {
		if err := fsx.Remove(call.recordPath()); err != nil {
			return err
		}
	}
	err = sweep(ctx, dir, staying)
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// newestThatFit returns the end of a list of calls that may stay. The newest stays whatever its size.
func newestThatFit(calls []*Call, now time.Time) []*Call {
	var used footprint
	for i, call := range slices.Backward(calls) {
		used.add(call)
		overflows := used.bytes > MaxStore-sizeSlack && i < len(calls)-1
		if overflows || call.hasLapsed(now) {
			return calls[i+1:]
		}
	}
	return calls
}

// A footprint is what some calls take on disk.
type footprint struct {
	objects map[string]bool
	bytes   int64
}

func (f *footprint) add(call *Call) {
	if f.objects == nil {
		f.objects = map[string]bool{}
	}
	f.bytes += recordSize(call.files())
	for _, c := range call.Copies {
		if !f.objects[c.Hash] {
			f.objects[c.Hash] = true
			f.bytes += onDisk(c.Size)
		}
	}
}

// recordSize estimates the size of a record that names so many files.
func recordSize(files int) int64 { return onDisk(200 * int64(files)) }

// sweep removes the objects that none of the calls has. The caller holds the exclusive lock.
func sweep(ctx context.Context, dir string, calls []*Call) error {
	var used footprint
	for _, call := range calls {
		used.add(call)
	}
	objects, err := fsx.ReadDir(filepath.Join(dir, "objects"))
	if err != nil {
		return err
	}
	for _, object := range objects {
		if used.objects[object.Name()] {
			continue
		}
		if err := errors.Join(ctx.Err(), fsx.Remove(objectPath(dir, object.Name()))); err != nil {
			return err
		}
	}
	if len(calls) == 0 {
		return fsx.Remove(usagePath(dir))
	}
	return os.WriteFile(usagePath(dir), usageLine(calls[0].KeptAt, used.bytes), fsx.FileMode)
}
