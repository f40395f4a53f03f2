package jsonl

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/records"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

// Records is [Ledger.Records] for a file, in any form that import reads.
func (f *File) Records(ctx context.Context, wanted func(line []byte) bool, visit func(*envelope.HookEventEnvelope) error) error {
	file, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer file.Close()
	for record, err := range records.All(file) {
		if err != nil {
			continue
		}
		if err := errors.Join(ctx.Err(), visitRecord(record.Text, wanted, visit)); err != nil {
			return err
		}
	}
	return nil
}

// Purge puts tombstones in the place of the events that pick chooses, which gives
// each one's outline too. It returns the number of events. Every other line stays
// as it is, and where it is.
func (f *File) Purge(ctx context.Context, pick func(*envelope.HookEventEnvelope) (outline string, picked bool)) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	unlock, err := fsx.Lock(ctx, f.path+".lock", store.LongWait)
	if err != nil {
		return 0, err
	}
	defer unlock()
	outlines := map[string]string{}
	err = f.Records(ctx, func([]byte) bool { return true }, func(e *envelope.HookEventEnvelope) error {
		outline, picked := pick(e)
		if picked && !e.Purged {
			outlines[strings.Clone(e.IdempotencyKey)] = outline
		}
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	if err != nil || len(outlines) == 0 {
		return 0, err
	}
	f.known, f.indexed = map[variant]bool{}, 0
	return len(outlines), f.rewriteWithTombstones(outlines)
}

// rewriteWithTombstones writes the file again, with tombstones for some keys.
func (f *File) rewriteWithTombstones(outlines map[string]string) error {
	file, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	path, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return err
	}
	return fsx.Replace(path, info.Mode().Perm(), func(w io.Writer) error {
		in, out := bufio.NewReader(file), bufio.NewWriter(w)
		for {
			line, err := in.ReadBytes('\n')
			if err != nil && !errors.Is(err, io.EOF) {
				return err
			}
			if len(line) == 0 {
				// Windows cannot replace a file that is open.
				return errors.Join(out.Flush(), file.Close())
			}
			var e envelope.HookEventEnvelope
			isRecord := decode(bytes.TrimSpace(line), &e) == nil
			outline, picked := outlines[e.IdempotencyKey]
			if isRecord && picked {
				err = writeTombstone(out, &e, outline)
			} else {
				_, err = out.Write(line)
			}
			if err != nil {
				return err
			}
		}
	})
}
