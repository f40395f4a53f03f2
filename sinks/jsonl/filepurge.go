package jsonl

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/records"
	"github.com/hookledger/hookledger/internal/textio"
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
	if err := f.rewriteWithTombstones(outlines); err != nil {
		return 0, err
	}
	return len(outlines), nil
}

// rewriteWithTombstones writes the file again, with tombstones for some keys.
func (f *File) rewriteWithTombstones(outlines map[string]string) error {
	return f.rewrite(func(out io.Writer, in io.Reader) error {
		left := maps.Clone(outlines)
		lines := bufio.NewReader(in)
		for {
			line, err := lines.ReadBytes('\n')
			if err != nil && !errors.Is(err, io.EOF) {
				return err
			}
			if len(line) == 0 {
				break
			}
			var e envelope.HookEventEnvelope
			isRecord := decode(bytes.TrimSpace(textio.UTF8(line)), &e) == nil
			outline, picked := outlines[e.IdempotencyKey]
			if isRecord && picked {
				delete(left, e.IdempotencyKey)
				err = writeTombstone(out, &e, outline)
			} else {
				_, err = out.Write(line)
			}
			if err != nil {
				return err
			}
		}
		if len(left) > 0 {
			return fmt.Errorf("%s holds purged events, but not as plain JSON Lines, so they were not erased; "+
				"save it uncompressed and with one event to a line, and try again", f.path)
		}
		return nil
	})
}

// rewrite replaces the file, whole or not at all, by what edit makes of its text. The caller holds its lock.
func (f *File) rewrite(edit func(out io.Writer, in io.Reader) error) error {
	file, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	f.known, f.indexed = map[variant]bool{}, 0
	return fsx.Replace(fsx.ResolveLinks(f.path), info.Mode().Perm(), func(w io.Writer) error {
		out := bufio.NewWriter(w)
		// Windows cannot replace a file that is open.
		return errors.Join(edit(out, textio.NewReader(file)), out.Flush(), file.Close())
	})
}
