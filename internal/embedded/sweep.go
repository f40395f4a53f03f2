package embedded

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"time"

	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/sinks/nats"
)

// fewMessages is the most that are erased one by one. For each, the server writes
// a whole block of up to 8 MB again, so for more a new copy of the stream is cheaper.
const fewMessages = 16

// cursors hold, for each stream's name, the last message that was looked at.
type cursors map[string]uint64

func (s Store) cursorsPath() string { return filepath.Join(s.Dir(), "swept.json") }

// readCursors starts over if the file is missing or damaged.
func (s Store) readCursors() cursors {
	var saved cursors
	content, err := os.ReadFile(s.cursorsPath())
	if err != nil || json.Unmarshal(content, &saved) != nil {
		return cursors{}
	}
	return saved
}

func (s Store) saveCursors(c cursors) error {
	content, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return fsx.Update(s.cursorsPath(), content)
}

// A sweep looks for what must be erased.
type sweep struct {
	Store
	selection jsonl.Selection
	// sender marks the messages that need no look: see nats.Options.NoEcho.
	sender string
}

// Sweep erases purged events that were published again since the last sweep, on
// serve's running server. If there are too many for that it erases none of a
// stream's, and returns their number: they are for Erase.
func (s Store) Sweep(ctx context.Context, conn *natsgo.Conn, sel jsonl.Selection, sender string) (left int, err error) {
	w := sweep{Store: s, selection: sel, sender: sender}
	from := s.readCursors()
	next := cursors{}
	maps.Copy(next, from)
	err = eachStream(ctx, conn, func(stream jetstream.Stream) error {
		info := stream.CachedInfo()
		found, err := w.find(ctx, stream, from[info.Config.Name])
		if err != nil || len(found) > fewMessages {
			left += len(found)
			return err
		}
		next[info.Config.Name] = info.State.LastSeq
		return eraseEach(ctx, stream, found)
	})
	if err != nil || maps.Equal(from, next) {
		return left, err
	}
	return left, s.saveCursors(next)
}

// sweepClosed sweeps a store that no server has open.
func (s Store) sweepClosed(ctx context.Context, sel jsonl.Selection, from cursors) (erased int, err error) {
	if err := s.finishRewrites(); err != nil {
		return 0, err
	}
	w := sweep{Store: s, selection: sel}
	next := cursors{}
	err = s.withPrivateServer(ctx, func(conn *natsgo.Conn) error {
		return eachStream(ctx, conn, func(stream jetstream.Stream) error {
			info := stream.CachedInfo()
			found, err := w.find(ctx, stream, from[info.Config.Name])
			if err != nil {
				return err
			}
			erased += len(found)
			next[info.Config.Name] = info.State.LastSeq
			// What has expired cannot be read any more, and may still be in a file.
			hasExpired := info.Config.MaxAge > 0 && info.State.FirstSeq > 1
			if len(found) > fewMessages || hasExpired && len(from) == 0 {
				return s.rewrite(ctx, stream, found)
			}
			return eraseEach(ctx, stream, found)
		})
	})
	if err != nil {
		return 0, err
	}
	if err := s.finishRewrites(); err != nil {
		return 0, err
	}
	if err := s.saveCursors(next); err != nil {
		return erased, err
	}
	return erased, fsx.Remove(s.unsweptMark())
}

func (s Store) withPrivateServer(ctx context.Context, use func(*natsgo.Conn) error) error {
	options := Options(s.Dir())
	options.JetStreamLimits.DefaultMaxConsumers = -1 // clients may have used up the usual number
	server, err := Start(ctx, options, io.Discard)
	if err != nil {
		return err
	}
	defer server.Stop()
	conn, err := server.Connect()
	if err != nil {
		return err
	}
	defer conn.Close()
	return use(conn)
}

// eachStream visits the events' stream and that of the dead letters.
func eachStream(ctx context.Context, conn *natsgo.Conn, visit func(jetstream.Stream) error) error {
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(time.Minute))
	if err != nil {
		return err
	}
	var names []string
	listing := js.StreamNames(ctx)
	for name := range listing.Name() {
		names = append(names, name)
	}
	if err := listing.Err(); err != nil {
		return err
	}
	for _, name := range names {
		stream, err := js.Stream(ctx, name)
		if err == nil {
			err = visit(stream)
		}
		if err != nil {
			return fmt.Errorf("stream %s: %w", name, err)
		}
	}
	return nil
}

// find returns the sequence numbers, after a given one, of the messages that must go.
func (w *sweep) find(ctx context.Context, stream jetstream.Stream, after uint64) (found []uint64, err error) {
	if after > stream.CachedInfo().State.LastSeq {
		after = 0 // the stream is another, or lost its end
	}
	err = scan(ctx, stream, after, func(batch []message) error {
		var seqs []uint64
		var bodies [][]byte
		for _, m := range batch {
			if !nats.IsFrom(m.Msg, w.sender) {
				seqs = append(seqs, m.seq)
				bodies = append(bodies, m.Data())
			}
		}
		picked, err := w.Ledger.PickMessages(ctx, w.selection, bodies)
		for i, isPicked := range picked {
			if isPicked {
				found = append(found, seqs[i])
			}
		}
		return err
	})
	return found, err
}

// eraseEach has the server overwrite messages. Plain deletion leaves them in its files.
func eraseEach(ctx context.Context, stream jetstream.Stream, seqs []uint64) error {
	for _, seq := range seqs {
		if err := stream.SecureDeleteMsg(ctx, seq); err != nil {
			return err
		}
	}
	return nil
}
