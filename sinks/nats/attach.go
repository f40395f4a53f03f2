package nats

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// description marks the consumers that this package may replace.
const description = "hookledger consume"

// attach returns a consumer whose next message is the one after r.at.
func (r *reader) attach(ctx context.Context) (consumer jetstream.Consumer, err error) {
	r.stream, err = r.find(ctx)
	if err != nil {
		return nil, err
	}
	info := r.stream.CachedInfo()
	hasLeader := info.Cluster != nil && info.Cluster.Leader != ""
	if info.Config.Replicas > 1 && !hasLeader {
		return nil, errors.New("the stream has no leader") // so its reported state may be stale
	}
	r.checkStream(info)
	config := r.consumerConfig()
	err = r.request(ctx, func(ctx context.Context) (err error) {
		if r.durable() {
			consumer, err = r.resume(ctx, &config)
			if consumer != nil || err != nil {
				return err
			}
		}
		consumer, err = r.createConsumer(ctx, config)
		return err
	})
	api, ok := errors.AsType[*jetstream.APIError](err)
	badRequest := ok && api.Code == 400
	if badRequest && !errors.Is(err, jetstream.ErrConsumerExists) {
		return nil, permanentError{fmt.Errorf("the server refuses the consumer: %s", api.Description)}
	}
	return consumer, err
}

// checkStream starts over if the stream is not the one that r.at is a place in.
func (r *reader) checkStream(info *jetstream.StreamInfo) {
	name, id := info.Config.Name, streamID(info)
	switch {
	case r.at.stream == "":
		r.at.stream = id
	case r.at.stream != id:
		r.Notice(fmt.Errorf("stream %s was deleted and created again; reading it from its start", name))
		r.at = position{stream: id}
	case info.State.LastSeq < r.at.seq:
		r.Notice(fmt.Errorf("stream %s has lost messages from its end; reading it from its start", name))
		r.at = position{stream: id}
	case r.at.seq > 0 && info.State.FirstSeq > r.at.seq+1 && r.Partitions <= 1:
		r.Notice(fmt.Errorf("messages %d to %d left stream %s before they were read", r.at.seq+1, info.State.FirstSeq-1, name))
	}
}

func (r *reader) consumerConfig() jetstream.ConsumerConfig {
	config := jetstream.ConsumerConfig{Description: description}
	if r.durable() {
		// One acknowledgement serves a batch, since pull notices any gap in it.
		config.Durable, config.AckPolicy = r.Name, jetstream.AckAllPolicy
		config.AckWait, config.MaxAckPending = 2*time.Minute, wantedAckPending
	} else {
		config.AckPolicy = jetstream.AckNonePolicy
		config.InactiveThreshold = clampTo(wantedInactivity, r.stream.CachedInfo().Config.ConsumerLimits.InactiveThreshold)
		config.MemoryStorage, config.Replicas = true, 1
	}
	if subjects := filters(r.Partition, r.Partitions); len(subjects) == 1 {
		config.FilterSubject = subjects[0]
	} else {
		config.FilterSubjects = subjects
	}
	if r.at.seq > 0 {
		config.DeliverPolicy, config.OptStartSeq = jetstream.DeliverByStartSequencePolicy, r.at.seq+1
	} else if r.at.since > 0 {
		config.DeliverPolicy, config.OptStartTime = jetstream.DeliverByStartTimePolicy, new(time.Unix(0, r.at.since))
	}
	return config
}

// resume returns the durable consumer if it has sent exactly what was delivered.
// Otherwise it deletes the consumer, and returns nil.
func (r *reader) resume(ctx context.Context, want *jetstream.ConsumerConfig) (jetstream.Consumer, error) {
	consumer, err := r.stream.Consumer(ctx, r.Name)
	if err == nil {
		info := consumer.CachedInfo()
		switch {
		case info.Config.Description != description:
			return nil, permanentError{fmt.Errorf("the consumer %s belongs to another program; choose another name", r.Name)}
		case info.Config.FilterSubject != want.FilterSubject || !slices.Equal(info.Config.FilterSubjects, want.FilterSubjects):
			return nil, permanentError{fmt.Errorf("the consumer %s takes another partition; choose another name", r.Name)}
		case !canPull(&info.Config):
		case info.Created.UnixNano() == r.at.consumer && info.Delivered.Consumer == r.at.delivered && info.NumAckPending == 0:
			return consumer, nil
		}
		err = r.stream.DeleteConsumer(ctx, r.Name)
	}
	if errors.Is(err, jetstream.ErrConsumerNotFound) {
		err = nil
	}
	return nil, err
}

// idle reports whether there is nothing to read after a position.
func (r *reader) idle(ctx context.Context, consumer jetstream.Consumer, at position) (bool, error) {
	var info *jetstream.ConsumerInfo
	err := r.request(ctx, func(ctx context.Context) (err error) {
		info, err = consumer.Info(ctx)
		return err
	})
	if err != nil || info.NumPending > 0 || info.Delivered.Consumer != at.delivered {
		return false, err
	}
	if r.stream.CachedInfo().Config.Replicas <= 1 {
		return true, nil
	}
	// A consumer counts in its own server's copy of the stream, which may be behind.
	for _, subject := range filters(r.Partition, r.Partitions) {
		var last *jetstream.RawStreamMsg
		err := r.request(ctx, func(ctx context.Context) (err error) {
			last, err = r.stream.GetLastMsgForSubject(ctx, subject)
			return err
		})
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			continue
		}
		if err != nil {
			return false, err
		}
		if last.Sequence > at.seq && last.Time.UnixNano() >= at.since {
			return false, nil
		}
	}
	return true, nil
}
