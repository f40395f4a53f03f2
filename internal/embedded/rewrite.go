package embedded

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats-server/v2/server/archive"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/hookledger/hookledger/internal/fsx"
)

// The folder of a stream's messages, and the one that is to take its place.
const (
	messagesDir    = "msgs"
	replacementDir = "msgs.next"
)

func streamsDir(store string) string {
	return filepath.Join(store, server.JetStreamStoreDir, server.DEFAULT_GLOBAL_ACCOUNT, "streams")
}

func (s Store) scratchDir() string { return filepath.Join(s.Dir(), "rewrite") }

// rewrite copies a stream's messages, without some, for finishRewrites to put in
// place. They keep their sequence numbers and the stream keeps its identity, so
// no consumer reads it again and no laptop sends it everything again.
func (s Store) rewrite(ctx context.Context, stream jetstream.Stream, without []uint64) (err error) {
	defer func() { err = errors.Join(err, fsx.RemoveAll(s.scratchDir())) }()
	if err := restoreInto(ctx, s.scratchDir(), stream, without); err != nil {
		return err
	}
	name := stream.CachedInfo().Config.Name
	copied := filepath.Join(streamsDir(s.scratchDir()), name, messagesDir)
	files, err := os.ReadDir(copied)
	if err != nil {
		return err
	}
	for _, file := range files {
		if err := fsx.SyncFile(filepath.Join(copied, file.Name())); err != nil {
			return err
		}
	}
	if err := fsx.SyncDir(copied); err != nil {
		return err
	}
	dir := filepath.Join(streamsDir(s.Dir()), name)
	if err := fsx.Rename(copied, filepath.Join(dir, replacementDir)); err != nil {
		return err
	}
	return fsx.SyncDir(dir)
}

// finishRewrites puts each whole copy in its place, and removes any other. It
// can be killed and run again. No server may have the store open.
func (s Store) finishRewrites() error {
	streams, err := fsx.ReadDir(streamsDir(s.Dir()))
	if err != nil {
		return err
	}
	for _, stream := range streams {
		dir := filepath.Join(streamsDir(s.Dir()), stream.Name())
		if !fsx.MayExist(filepath.Join(dir, replacementDir)) {
			continue
		}
		if err := fsx.RemoveAll(filepath.Join(dir, messagesDir)); err != nil {
			return err
		}
		if err := fsx.Rename(filepath.Join(dir, replacementDir), filepath.Join(dir, messagesDir)); err != nil {
			return err
		}
		if err := fsx.SyncDir(dir); err != nil {
			return err
		}
	}
	return fsx.RemoveAll(s.scratchDir())
}

// restoreInto makes the copy in a store of its own, as the restore of a backup:
// nothing else lets a message choose its sequence number.
func restoreInto(ctx context.Context, dir string, stream jetstream.Stream, without []uint64) error {
	scratch, err := Start(ctx, Options(dir), io.Discard)
	if err != nil {
		return err
	}
	defer scratch.Stop()
	backup, w := io.Pipe()
	written := make(chan struct{})
	go func() {
		defer close(written)
		w.CloseWithError(writeBackup(ctx, w, stream, without))
	}()
	config := stream.CachedInfo().Config
	restored := &server.StreamConfig{Name: config.Name, Subjects: config.Subjects, Storage: server.FileStorage}
	_, err = scratch.GlobalAccount().RestoreStreamV2(restored, backup)
	_ = backup.Close() // it ends the writer, and never fails
	<-written
	return err
}

// writeBackup writes a stream in nats-server's format for backups. The sequence
// numbers in without must be in order.
func writeBackup(ctx context.Context, w io.Writer, stream jetstream.Stream, without []uint64) error {
	compressed := s2.NewWriter(w, s2.WriterUncompressed())
	entries := archive.NewWriter(compressed)
	add := func(header archive.Header, content []byte) error {
		header.PayloadSize = int64(len(content)) - header.HeaderSize
		if err := entries.WriteHeader(&header); err != nil {
			return err
		}
		_, err := entries.Write(content)
		return err
	}
	bounds := stream.CachedInfo().State
	state, err := json.Marshal(server.StreamState{FirstSeq: bounds.FirstSeq, LastSeq: bounds.LastSeq})
	if err != nil {
		return err
	}
	if err := add(archive.Header{Name: "state.json"}, state); err != nil {
		return err
	}
	err = scan(ctx, stream, 0, func(batch []message) error {
		for _, m := range batch {
			if _, erased := slices.BinarySearch(without, m.seq); erased {
				continue
			}
			headers := encodeHeaders(m.Headers())
			entry := archive.Header{Name: m.Subject(), Sequence: m.seq, Timestamp: m.stored.UnixNano(), HeaderSize: int64(len(headers))}
			if err := add(entry, append(headers, m.Data()...)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	endMark := archive.Header{}
	return errors.Join(add(endMark, nil), entries.Close(), compressed.Close())
}

func encodeHeaders(headers nats.Header) []byte {
	if len(headers) == 0 {
		return nil
	}
	b := bytes.NewBufferString("NATS/1.0\r\n")
	for name, values := range headers {
		for _, value := range values {
			fmt.Fprintf(b, "%s: %s\r\n", name, value)
		}
	}
	b.WriteString("\r\n")
	return b.Bytes()
}
