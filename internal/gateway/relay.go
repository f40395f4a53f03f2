package gateway

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	natsgo "github.com/nats-io/nats.go"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/remote"
	"github.com/hookledger/hookledger/sinks"
)

// publish passes on to the stream what the gateway has stored since last time.
// The rest of the ledger stays: it came from the stream, or is the owner's own.
//
// Its cursor moves only after the acknowledgement, and holds for one stream: a
// new one gets everything again.
func (g *gateway) publish(ctx context.Context, l *link) error {
	c, err := l.connect()
	if err != nil {
		return err
	}
	if !c.IsConnected() {
		return natsgo.ErrDisconnected
	}
	if err := c.stream.Ensure(ctx); err != nil {
		return err
	}
	id, err := c.stream.ID(ctx)
	if err != nil {
		return err
	}
	path := g.Home.Path("data", "serve.cursor")
	saved, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	from, sameStream := strings.CutPrefix(string(saved), id+"\n")
	if !sameStream {
		from = ""
	}
	return g.Ledger.ReadEncoded(ctx, sinks.Cursor(from), func(batch []sinks.Encoded, next sinks.Cursor) error {
		batch = slices.DeleteFunc(batch, func(e sinks.Encoded) bool { return e.Head.Gateway.Origin != g.origin })
		results, err := c.stream.AppendEncoded(ctx, batch)
		if err != nil {
			return err
		}
		for i, result := range results {
			if result.Outcome == sinks.Refused {
				g.metrics.unpublished.Inc()
				g.report(fmt.Errorf("the stream refused event %s, which stays in the ledger for hookledger replay: %w",
					batch[i].Head.IdempotencyKey, result.Reason))
			} else {
				g.metrics.published.Inc()
			}
		}
		return fsx.WriteFile(path, []byte(id+"\n"+string(next)))
	})
}

func (g *gateway) consumerName() string { return "serve-" + g.origin }

// consume stores what the stream holds, until ctx ends or something goes wrong.
func (g *gateway) consume(ctx context.Context, l *link) error {
	c, err := l.connect()
	if err != nil {
		return err
	}
	var before remote.ConsumeCounts
	consumer := remote.Consumer{
		Follower: g.purges.Follower,
		Home:     g.Home, Ledger: g.Ledger, Conn: c.Conn, Address: l.address, Stream: l.options, Name: g.consumerName(), Notice: g.report,
		Progress: func(now remote.ConsumeCounts) {
			if now.Stored > before.Stored || now.Erased > before.Erased {
				g.metrics.consumed.Add(float64(now.Stored - before.Stored))
				g.stored()
			}
			before = now
		},
	}
	_, err = consumer.Run(ctx)
	return err
}
