package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks"
)

// A folder is a sink that keeps each record as a file, as an object store would.
type folder string

// openFolder opens folder:///PATH.
func openFolder(_ context.Context, url string) (sinks.Sink, error) {
	_, path, _ := strings.Cut(url, "://")
	if !filepath.IsAbs(path) {
		return nil, errors.New("write the URL as folder:// and an absolute path")
	}
	return folder(path), os.MkdirAll(path, 0o700)
}

func (f folder) Append(ctx context.Context, batch []envelope.HookEventEnvelope) ([]sinks.Result, error) {
	results := make([]sinks.Result, len(batch))
	for i := range batch {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		// What can never be taken is refused, and holds up nothing. Any other failure
		// is an error, and the whole batch comes again.
		if err := batch[i].Validate(); err != nil {
			results[i] = sinks.Result{Outcome: sinks.Refused, Reason: err}
			continue
		}
		switch err := f.put(&batch[i]); {
		case err == nil:
			results[i].Outcome = sinks.Stored
		case errors.Is(err, fs.ErrExist):
			results[i].Outcome = sinks.Duplicate
		default:
			return nil, err
		}
	}
	return results, f.syncNames()
}

// syncNames makes the new files' names last through a power cut.
func (f folder) syncNames() error {
	dir, err := os.Open(string(f))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// put makes a record's file appear whole, or fails with fs.ErrExist.
func (f folder) put(e *envelope.HookEventEnvelope) error {
	line, err := e.MarshalJSON()
	if err != nil {
		return err
	}
	staged, err := os.CreateTemp(string(f), ".staged")
	if err != nil {
		return err
	}
	defer os.Remove(staged.Name())
	_, err = staged.Write(line)
	if err := errors.Join(err, staged.Sync(), staged.Close()); err != nil {
		return err
	}
	// These three tell a record from every other.
	name := fmt.Sprintf("%s.%d.%t.json", e.IdempotencyKey, e.Revision, e.Partial)
	return os.Link(staged.Name(), filepath.Join(string(f), name))
}
