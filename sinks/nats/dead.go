package nats

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/sinks"
)

const deadPrefix = "hookledger.dead."

// A rejection is a message that is not a valid envelope.
type rejection struct {
	message jetstream.Msg
	reason  error
}

func (r rejection) seq() uint64 {
	meta, _ := r.message.Metadata() // fill has read it before
	return meta.Sequence.Stream
}

// reject reports bad messages, and a durable consumer passes them on as dead
// letters. Failing at that stops nothing: they are still in the stream.
func (r *reader) reject(ctx context.Context, rejected []rejection) {
	for _, bad := range rejected {
		r.options.Rejected(fmt.Errorf("message %d of stream %s: %w", bad.seq(), r.stream.CachedInfo().Config.Name, bad.reason))
	}
	if len(rejected) == 0 || !r.durable() {
		return
	}
	if err := r.sendDead(ctx, rejected); err != nil {
		r.Notice(fmt.Errorf("dead letters on %s were not stored: %w", deadPrefix+r.Name, err))
	}
}

func (r *reader) sendDead(ctx context.Context, rejected []rejection) error {
	streamErr := r.ensureDeadStream(ctx)
	ctx, stop := r.watchPermissions(ctx)
	defer stop()
	acks := make([]jetstream.PubAckFuture, len(rejected))
	for i, bad := range rejected {
		var err error
		if letter := r.deadLetter(bad); streamErr != nil {
			err = r.conn.PublishMsg(letter) // someone may be listening, or the stream may exist after all
		} else {
			acks[i], err = r.js.PublishMsgAsync(letter, noRetries...)
		}
		if err != nil {
			return err
		}
	}
	if streamErr != nil {
		return streamErr
	}
	return r.await(ctx, acks, make([]sinks.Result, len(acks)))
}

func (r *reader) deadLetter(bad rejection) *nats.Msg {
	seq := strconv.FormatUint(bad.seq(), 10)
	letter := &nats.Msg{Subject: deadPrefix + r.Name, Data: bad.message.Data(), Header: nats.Header{
		jetstream.MsgIDHeader: {r.at.stream + "." + seq + "." + r.Name},
		"Hookledger-Reason":   {textx.OneLine(bad.reason.Error(), 300)},
		"Hookledger-Subject":  {textx.OneLine(bad.message.Subject(), 300)},
		"Hookledger-Stream":   {r.stream.CachedInfo().Config.Name},
		"Hookledger-Sequence": {seq},
	}}
	if over := letter.Size() - int(r.conn.MaxPayload()); over > 0 {
		letter.Data = letter.Data[:max(len(letter.Data)-over, 0)]
	}
	return letter
}

// ensureDeadStream creates the stream for dead letters, unless one exists. It is small
// and drops its oldest messages, so that bad input cannot fill a disk twice over.
func (r *reader) ensureDeadStream(ctx context.Context) error {
	err := r.request(ctx, func(ctx context.Context) error {
		_, err := r.js.StreamNameBySubject(ctx, deadPrefix+r.Name)
		return err
	})
	if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	events := &r.stream.CachedInfo().Config
	return r.create(ctx, jetstream.StreamConfig{
		Name: events.Name + "_DEAD", Description: "messages that hookledger could not read", Subjects: []string{deadPrefix + ">"},
		Storage: jetstream.FileStorage, Replicas: events.Replicas, MaxAge: 30 * 24 * time.Hour, MaxBytes: 64 << 20,
	})
}
