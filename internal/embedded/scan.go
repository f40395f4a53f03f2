package embedded

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	scanMessages = 1024
	scanBytes    = 4 << 20
	// scanWait is how long the server may go without sending a message that it has.
	scanWait = time.Minute
)

// A message is one of a stream's, with its place there.
type message struct {
	jetstream.Msg
	seq    uint64
	stored time.Time
}

// scan visits, in batches, every message from after a sequence number to the end
// that the stream's cached info has.
func scan(ctx context.Context, stream jetstream.Stream, after uint64, visit func([]message) error) error {
	end := stream.CachedInfo().State.LastSeq
	if after >= end {
		return nil
	}
	consumer, err := stream.CreateConsumer(ctx, jetstream.ConsumerConfig{
		DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: after + 1,
		AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true, InactiveThreshold: 2 * scanWait,
	})
	if err != nil {
		return err
	}
	defer func() { _ = stream.DeleteConsumer(ctx, consumer.CachedInfo().Name) }() // or else it expires
	if consumer.CachedInfo().NumPending == 0 {
		return nil
	}
	messages, err := consumer.Messages(jetstream.PullMaxMessages(64))
	if err != nil {
		return err
	}
	defer messages.Stop()

	var batch []message
	size := 0
	for delivered := uint64(1); ctx.Err() == nil; delivered++ {
		m, err := messages.Next(jetstream.NextMaxWait(scanWait))
		if err != nil {
			return err
		}
		meta, err := m.Metadata()
		if err != nil {
			return err
		}
		if meta.Sequence.Consumer != delivered {
			return errors.New("a message was lost on its way from the server")
		}
		batch = append(batch, message{m, meta.Sequence.Stream, meta.Timestamp})
		size += len(m.Data())
		if meta.NumPending == 0 || meta.Sequence.Stream >= end {
			return visit(batch)
		}
		if len(batch) == scanMessages || size >= scanBytes {
			if err := visit(batch); err != nil {
				return err
			}
			batch, size = nil, 0
		}
	}
	return ctx.Err()
}
