package nats_test

import (
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/natstest"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/nats"
)

func seqsBetween(first, last int64) (seqs []int64) {
	for n := first; n <= last; n++ {
		seqs = append(seqs, n)
	}
	return seqs
}

func TestReadersKeepWithinLimits(t *testing.T) {
	testenv.Slow(t)
	for name, c := range map[string]struct {
		server  server.JSLimitOpts
		account int // its max_ack_pending
		stream  jetstream.StreamConsumerLimits
		// ackPending is what the durable consumer should get: all that is allowed.
		ackPending int
	}{
		"none":               {ackPending: 65536},
		"ack pending":        {server: server.JSLimitOpts{MaxAckPending: 10000}, ackPending: 10000},
		"request batch":      {server: server.JSLimitOpts{MaxRequestBatch: 1000}, ackPending: 65536},
		"one at a time":      {server: server.JSLimitOpts{MaxAckPending: 1, MaxRequestBatch: 1}, ackPending: 1},
		"server and account": {server: server.JSLimitOpts{MaxAckPending: 500, MaxRequestBatch: 7}, account: 30, ackPending: 30},
		"stream":             {stream: jetstream.StreamConsumerLimits{MaxAckPending: 5, InactiveThreshold: time.Minute}, ackPending: 5},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			broker := natstest.Start(t, func(o *server.Options) { o.JetStreamLimits = c.server })
			account := server.JetStreamAccountLimits{MaxMemory: 0, MaxStore: -1, MaxStreams: -1, MaxConsumers: -1, MaxAckPending: c.account}
			if err := broker.GlobalAccount().UpdateJetStreamLimits(map[string]server.JetStreamAccountLimits{"": account}); err != nil {
				t.Fatal(err)
			}
			conn := natstest.Connect(t, broker.ClientURL())
			r := rig{t, conn, must(jetstream.New(conn))}
			must(r.js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "H", Subjects: []string{"hookledger.v1.>"}, ConsumerLimits: c.stream}))
			s := open(t, conn, nats.Options{})
			must(s.Append(t.Context(), samples(1, 1200)))
			want := seqsBetween(1, 1200)

			consumed, _ := r.consume(s, nats.Consumer{Name: "c"}, "")
			if !slices.Equal(consumed, want) {
				t.Errorf("Consume gave %d events", len(consumed))
			}
			if got := must(r.js.Consumer(t.Context(), "H", "c")).CachedInfo().Config.MaxAckPending; got != c.ackPending {
				t.Errorf("MaxAckPending = %d, want %d", got, c.ackPending)
			}
			var read []int64
			err := s.Read(t.Context(), "", func(batch []envelope.HookEventEnvelope, _ sinks.Cursor) error {
				for _, e := range batch {
					read = append(read, e.Seq)
				}
				return nil
			})
			if err != nil || !slices.Equal(read, want) {
				t.Errorf("Read gave %d events and %v", len(read), err)
			}
		})
	}
}

func TestAConsumerKeepsWithinTheLimitsThatItsOperatorGaveIt(t *testing.T) {
	testenv.Slow(t)
	for name, limit := range map[string]func(*jetstream.ConsumerConfig){
		"bytes below a message": func(c *jetstream.ConsumerConfig) { c.MaxRequestMaxBytes = 100 },
		"a second":              func(c *jetstream.ConsumerConfig) { c.MaxRequestExpires = time.Second },
		"under a second":        func(c *jetstream.ConsumerConfig) { c.MaxRequestExpires = time.Millisecond },
		"batch":                 func(c *jetstream.ConsumerConfig) { c.MaxRequestBatch = 3 },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			s := open(t, r.conn, nats.Options{})
			must(s.Append(t.Context(), samples(1, 10)))
			_, cursor := r.consume(s, nats.Consumer{Name: "c"}, "")
			config := must(r.js.Consumer(t.Context(), "HOOKLEDGER", "c")).CachedInfo().Config
			limit(&config)
			must(r.js.UpdateConsumer(t.Context(), "HOOKLEDGER", config))
			must(s.Append(t.Context(), samples(11, 400)))

			notice := func(err error) { t.Errorf("the reader had to try again: %v", err) }
			if got, _ := r.consume(s, nats.Consumer{Name: "c", Notice: notice}, cursor); !slices.Equal(got, seqsBetween(11, 400)) {
				t.Errorf("Consume gave %d events", len(got))
			}
		})
	}
}
