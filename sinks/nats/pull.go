package nats

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks"
)

// Messages are received in chunks, which are decoded concurrently and then joined
// into batches. A store's cost grows with the sessions in a batch, and the garbage
// collector's with the events, so a batch grows only while it has few events per session.
const (
	chunkMessages = 256
	chunkBytes    = 256 << 10
	chunkWait     = 5 * time.Millisecond
	chunksAhead   = 16
	batchLeast    = 16 // chunks, while more are waiting
	batchMost     = 64
	sessionEvents = 32 // enough to be worth opening a session for
	batchWait     = 500 * time.Millisecond
)

var (
	errPurged = errors.New("it is marked purged, and purged events are not copied")
	errGap    = errors.New("the server and this reader are out of sync")
	errStuck  = fmt.Errorf("the server has messages, and sent none for %v", stallTimeout)
)

// A reader is one Read or Consume.
type reader struct {
	*Stream
	Consumer
	deliver func([]envelope.HookEventEnvelope, sinks.Cursor) error
	stream  jetstream.Stream
	at      position
	// unacknowledged is the most messages that the consumer lets a batch have.
	unacknowledged int
}

func (r *reader) durable() bool { return r.Name != "" }

// A chunk is a run of messages without a gap.
type chunk struct {
	messages []jetstream.Msg
	count    int // of messages, which decode releases
	last     jetstream.Msg
	end      position
	more     bool // the server has more waiting

	decoded  chan struct{} // closed once these two are set
	events   []envelope.HookEventEnvelope
	rejected []rejection
}

func (c *chunk) decode(noEcho string) {
	defer close(c.decoded)
	c.events = make([]envelope.HookEventEnvelope, 0, len(c.messages))
	for _, m := range c.messages {
		if IsFrom(m, noEcho) {
			continue
		}
		e, err := envelope.Decode(m.Data())
		if err == nil && e.Purged {
			err = errPurged
		}
		if err != nil {
			c.rejected = append(c.rejected, rejection{m, err})
		} else {
			c.events = append(c.events, e)
		}
	}
	c.count, c.messages = len(c.messages), nil
}

// pull delivers from one consumer until that is done or something goes wrong.
func (r *reader) pull(ctx context.Context) error {
	consumer, err := r.attach(ctx)
	if err != nil {
		return err
	}
	info := consumer.CachedInfo()
	if !r.durable() {
		defer r.remove(ctx, info.Name)
	}
	r.unacknowledged = maxUnacknowledged(&info.Config)
	start := r.at
	start.consumer, start.delivered = info.Created.UnixNano(), info.Delivered.Consumer

	receiving, stop := context.WithCancelCause(ctx)
	chunks := make(chan *chunk, chunksAhead)
	var receiveErr error
	go func() {
		defer close(chunks)
		defer stop(nil)
		go r.watchConnection(receiving, stop)
		receiveErr = r.receive(receiving, consumer, start, chunks)
	}()
	for first := range chunks {
		if err != nil {
			continue // drain, so that receive can end
		}
		err = r.handOver(ctx, gather(first, chunks, r.unacknowledged))
		if err != nil {
			stop(nil)
		}
	}
	if errors.Is(receiveErr, errStuck) {
		r.at.consumer = 0 // so that it is made again
	}
	return cmp.Or(err, receiveErr)
}

// remove deletes a reader's own consumer. If that fails, it expires.
func (r *reader) remove(ctx context.Context, name string) {
	_ = r.request(context.WithoutCancel(ctx), func(ctx context.Context) error { return r.stream.DeleteConsumer(ctx, name) })
}

// watchConnection calls lost if the connection breaks, since messages may be lost with it.
func (r *reader) watchConnection(ctx context.Context, lost func(error)) {
	changes := r.conn.StatusChanged(nats.RECONNECTING, nats.CLOSED)
	defer r.conn.RemoveStatusListener(changes)
	select {
	case <-changes:
		lost(nats.ErrDisconnected)
	case <-ctx.Done():
	}
}

// receive sends chunks, and starts decoding each.
func (r *reader) receive(ctx context.Context, consumer jetstream.Consumer, at position, chunks chan<- *chunk) error {
	ctx, stop := r.watchPermissions(ctx)
	defer stop()
	messages, err := consumer.Messages(pullOptions(&consumer.CachedInfo().Config, int(r.conn.MaxPayload()))...)
	if err != nil {
		return err
	}
	defer messages.Stop()
	end := r.stream.CachedInfo().State.LastSeq
	for r.durable() || at.seq < end {
		first, err := r.next(ctx, consumer, messages, at)
		if first == nil {
			return err
		}
		c := &chunk{end: at, decoded: make(chan struct{})}
		err = c.fill(ctx, first, messages, min(chunkMessages, r.unacknowledged))
		if c.last != nil {
			go c.decode(r.options.NoEcho)
			chunks <- c
		}
		at = c.end
		if err != nil {
			return err
		}
	}
	return nil
}

// next waits for a message. It returns none, and no error, if the reader is done.
func (r *reader) next(
	ctx context.Context, consumer jetstream.Consumer, messages jetstream.MessagesContext, at position,
) (jetstream.Msg, error) {
	const poll = 20 * time.Millisecond
	began := time.Now()
	for wait := poll; ; wait = min(2*wait, time.Second) {
		bounded, cancel := ctx, func() {}
		if r.UntilIdle {
			bounded, cancel = context.WithTimeout(ctx, wait)
		}
		m, err := messages.Next(jetstream.NextContext(bounded))
		cancel()
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if !errors.Is(err, context.DeadlineExceeded) {
			return m, err
		}
		if idle, err := r.idle(ctx, consumer, at); idle || err != nil {
			return nil, err
		}
		if time.Since(began) > stallTimeout {
			return nil, errStuck
		}
	}
}

// fill adds m, and the messages that follow without delay, up to most.
func (c *chunk) fill(ctx context.Context, m jetstream.Msg, messages jetstream.MessagesContext, most int) error {
	ctx, cancel := context.WithTimeout(ctx, chunkWait)
	defer cancel()
	soon := jetstream.NextContext(ctx)
	for size := 0; ; {
		meta, err := m.Metadata()
		if err != nil {
			return err
		}
		if meta.Sequence.Consumer != c.end.delivered+1 || meta.Sequence.Stream <= c.end.seq {
			return errGap
		}
		c.end.seq, c.end.delivered = meta.Sequence.Stream, meta.Sequence.Consumer
		c.more = meta.NumPending > 0
		c.messages = append(c.messages, m)
		c.last = m
		size += len(m.Data())
		if !c.more || len(c.messages) == most || size >= chunkBytes {
			return nil
		}
		m, err = messages.Next(soon)
		if err != nil && ctx.Err() != nil {
			return nil // the chunk is as full as it gets
		}
		if err != nil {
			return err
		}
	}
}

// gather returns first with the chunks that are on their way, decoded. It waits
// for none past most messages, since the server would send no more.
func gather(first *chunk, chunks <-chan *chunk, most int) []*chunk {
	batch := []*chunk{first}
	timeout := time.NewTimer(batchWait)
	defer timeout.Stop()
	messages, events, sessions := 0, 0, map[string]bool{}
	for c := first; ; batch = append(batch, c) {
		<-c.decoded
		messages += c.count
		events += len(c.events)
		for i := range c.events {
			sessions[c.events[i].SessionID] = true
		}
		enough := len(batch) >= batchLeast && events >= sessionEvents*len(sessions)
		full := len(batch) == batchMost || messages >= most
		caughtUp := !c.more && len(chunks) == 0
		if enough || full || caughtUp {
			return batch
		}
		select {
		case c = <-chunks:
			if c == nil {
				return batch
			}
		case <-timeout.C:
			return batch
		}
	}
}

// handOver delivers a batch, and then acknowledges it.
func (r *reader) handOver(ctx context.Context, batch []*chunk) error {
	var (
		events   = make([][]envelope.HookEventEnvelope, len(batch))
		rejected []rejection
	)
	for i, c := range batch {
		events[i] = c.events
		c.events = nil
		rejected = append(rejected, c.rejected...)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	r.reject(ctx, rejected)
	last := batch[len(batch)-1]
	if err := r.deliver(slices.Concat(events...), last.end.cursor()); err != nil {
		return permanentError{err}
	}
	r.at = last.end
	if !r.durable() {
		return nil
	}
	// What is stored is acknowledged even if the reader is being stopped.
	return r.request(context.WithoutCancel(ctx), last.last.DoubleAck)
}
