package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/cespare/xxhash/v2"
	natsgo "github.com/nats-io/nats.go"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/origins"
	"github.com/hookledger/hookledger/internal/purge"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/sinks/nats"
)

// ConsumeCounts says what became of the messages of one run.
type ConsumeCounts struct {
	Stored     int `json:"stored"`
	Duplicates int `json:"duplicates"`
	Excluded   int `json:"excluded"` // by the config
	Rejected   int `json:"rejected"` // no valid envelopes
	Erased     int `json:"erased"`   // events that trusted origins' purges took out
}

// A Consumer feeds one home from one JetStream stream.
//
// A batch is acknowledged only once it is on disk, and its cursor with it, in
// data/consumers. After a kill at any moment the next run loses nothing, and
// the ledger drops whatever comes twice.
//
// An event that claims the home's own origin must be in its ledger before it is
// published: see Unverified.
type Consumer struct {
	Home   home.Home
	Ledger *jsonl.Ledger
	// Follower carries out the trusted purges that come.
	Follower purge.Follower
	// Conn stays the caller's to close.
	Conn *natsgo.Conn
	// Address names the server to the cursor, and must hold no secret.
	Address string
	// Stream can name the stream. Run waits for one, and does not create it.
	Stream nats.Options

	// Name is the durable consumer's: by default the home's origin, and the partition.
	Name                  string
	Partition, Partitions int
	UntilIdle             bool

	// Then are run at the start and whenever events have been stored, such as
	// projection. Each has a goroutine of its own, and none holds up the storing.
	Then []func(context.Context) error
	// Notice is told of each problem that Run gets over. It must be safe for
	// concurrent use.
	Notice func(error)
	// Progress, which may be nil, is told the counts so far after each batch.
	Progress func(ConsumeCounts)
}

// Run consumes until ctx ends, which is no error, or with UntilIdle until there
// is nothing left and each of Then has run. It follows changes to the config.
func (c *Consumer) Run(ctx context.Context) (ConsumeCounts, error) {
	settings := c.Home.Load()
	if err := checkUsable(settings); err != nil {
		return ConsumeCounts{}, err
	}
	name, err := c.name(ctx)
	if err != nil {
		return ConsumeCounts{}, err
	}
	r := run{Consumer: c, config: settings, inbox: NewInbox(c.Home.Dir, c.Ledger, c.Follower, settings.Trusted())}
	defer r.inbox.Close()
	r.cursorPath = c.Home.Path("data", "consumers", fmt.Sprintf("%016x", xxhash.Sum64String(c.Address+"\n"+c.Stream.Name+"\n"+name)))
	unlock, err := fsx.Lock(ctx, r.cursorPath+".lock", 2*time.Second)
	if errors.Is(err, fsx.ErrLocked) {
		return ConsumeCounts{}, fmt.Errorf("the consumer %s is running already; one is enough", name)
	} else if err != nil {
		return ConsumeCounts{}, err
	}
	defer unlock()

	r.followers = startFollowers(ctx, c.Then, c.Notice)
	err = r.consume(ctx, name)
	err = cmp.Or(err, r.followers.finish()) // called in any case
	r.counts.Erased = r.inbox.Purges.Erased
	if ctx.Err() != nil {
		err = nil
	}
	return r.counts, err
}

// checkUsable refuses settings under which events would be acknowledged and not kept.
func checkUsable(s *home.Settings) error {
	if s.Err == nil && s.Capture.Mode == hookledger.CaptureOff {
		return errors.New(`capture.mode is "off", so nothing would be stored; change it in config.toml`)
	}
	return s.Err
}

func (c *Consumer) name(ctx context.Context) (string, error) {
	if c.Name != "" {
		return c.Name, nil
	}
	origin, err := c.Ledger.Origin(ctx)
	if c.Partitions > 1 {
		return fmt.Sprintf("%s-%d-of-%d", origin, c.Partition%c.Partitions, c.Partitions), err
	}
	return origin, err
}

// A run is the state of one Run.
type run struct {
	*Consumer
	config     *home.Settings
	inbox      *Inbox
	followers  *followers
	cursorPath string
	counts     ConsumeCounts
}

func (r *run) consume(ctx context.Context, name string) error {
	from, err := os.ReadFile(r.cursorPath)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := r.inbox.Purges.Apply(ctx); err != nil {
		return err
	}
	r.followers.wake()
	options := r.Stream
	options.Rejected = r.reject
	stream, err := nats.New(r.Conn, options)
	if err != nil {
		return err
	}
	consumer := nats.Consumer{Name: name, Partition: r.Partition, Partitions: r.Partitions, UntilIdle: r.UntilIdle, Notice: r.Notice}
	return stream.Consume(ctx, consumer, sinks.Cursor(from), func(batch []envelope.HookEventEnvelope, next sinks.Cursor) error {
		return r.store(ctx, batch, next)
	})
}

func (r *run) reject(err error) {
	r.counts.Rejected++
	r.Notice(err)
}

func (r *run) store(ctx context.Context, batch []envelope.HookEventEnvelope, next sinks.Cursor) error {
	// A config that is half edited is no reason to stop: the last good one holds.
	if settings := r.Home.Load(); settings.Err == nil {
		if err := checkUsable(settings); err != nil {
			return err
		}
		r.config, r.inbox.Purges.Trusted = settings, settings.Trusted()
	}
	r.inbox.From = origins.ReceivedFrom{ID: nats.StreamID(next), Address: r.Address}
	batch, err := r.admit(batch)
	if err != nil {
		return err
	}
	results, err := r.inbox.Append(ctx, batch)
	if err != nil {
		return err
	}
	for _, result := range results {
		switch result.Outcome {
		case sinks.Stored:
			r.counts.Stored++
		case sinks.Duplicate:
			r.counts.Duplicates++
		case sinks.Refused:
			r.reject(fmt.Errorf("the ledger refused an event: %w", result.Reason))
		}
	}
	if err := fsx.WriteFile(r.cursorPath, []byte(next)); err != nil {
		return err
	}
	r.followers.wake()
	r.counts.Erased = r.inbox.Purges.Erased
	if r.Progress != nil {
		r.Progress(r.counts)
	}
	return nil
}

// admit redacts a batch, and leaves out what the config excludes.
func (r *run) admit(batch []envelope.HookEventEnvelope) ([]envelope.HookEventEnvelope, error) {
	wanted, err := r.config.Admission().AdmitAll(batch)
	if err != nil {
		return nil, err
	}
	kept := batch[:0]
	for i := range batch {
		if wanted[i] {
			kept = append(kept, batch[i])
		}
	}
	r.counts.Excluded += len(batch) - len(kept)
	return kept, nil
}
