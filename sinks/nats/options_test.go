package nats_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv/natstest"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/nats"
	"github.com/hookledger/hookledger/sinks/sinktest"
)

func TestEverySettingTakesEffect(t *testing.T) {
	ctx, conn := t.Context(), natstest.Connect(t, natstest.Start(t).ClientURL())
	js := must(jetstream.New(conn, jetstream.WithDefaultTimeout(natstest.Patience)))
	var rejected, delivered []string
	s := must(nats.New(conn, nats.Options{
		Name: "TEAM", MaxAge: time.Hour, MaxBytes: 1 << 20, MaxMsgs: 2, DuplicateWindow: time.Minute,
		Rejected: func(err error) { rejected = append(rejected, err.Error()) },
	}))
	deliver := func(batch []envelope.HookEventEnvelope, _ sinks.Cursor) error {
		for _, e := range batch {
			delivered = append(delivered, e.SessionID)
		}
		return nil
	}
	if err := s.Read(ctx, "", deliver); !errors.Is(err, nats.ErrNoStream) {
		t.Errorf("Read with no stream gave %v", err)
	}
	if err := s.Ensure(ctx); err != nil {
		t.Fatal(err)
	}
	if c := must(js.Stream(ctx, "TEAM")).CachedInfo().Config; c.MaxAge != time.Hour || c.MaxBytes != 1<<20 || c.Duplicates != time.Minute {
		t.Errorf("the stream was made as %+v", c)
	}

	e := sinktest.Sample("s1", 1)
	must(s.Append(ctx, []envelope.HookEventEnvelope{e}))
	must(js.Publish(ctx, nats.Subject(&e), []byte("no envelope")))
	if _, err := s.Append(ctx, []envelope.HookEventEnvelope{sinktest.Sample("s2", 1)}); !errors.Is(err, nats.ErrFull) {
		t.Errorf("a third message gave %v", err)
	}
	err := errors.Join(
		s.Read(ctx, nats.Since(time.Now().Add(time.Hour)), deliver),
		s.Consume(ctx, nats.Consumer{Name: "mine", UntilIdle: true}, "", deliver),
	)
	if err != nil || !slices.Equal(delivered, []string{"s1"}) || len(rejected) != 1 {
		t.Errorf("delivered %q and rejected %q, with %v", delivered, rejected, err)
	}
	must(js.Consumer(ctx, "TEAM", "mine"))
}
