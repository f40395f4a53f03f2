package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	natsgo "github.com/nats-io/nats.go"
	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/remote"
	"github.com/hookledger/hookledger/internal/syncer"
	"github.com/hookledger/hookledger/sinks/nats"
)

func (a *app) consumeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "consume --from URL",
		Short: "Keep copying a NATS JetStream stream into this ledger",
		Long: `Store a NATS JetStream stream's events in this ledger, and index them. It is a durable
consumer, so it continues where it left off. It runs until you stop it, and waits out any outage.

A message is acknowledged once it is on disk. One that is not a valid event is sent to
the subject hookledger.dead.<consumer>, with the reason.

` + remoteHelp,
		Example: `  hookledger consume --from nats://127.0.0.1:4222
  hookledger consume --from nats://127.0.0.1:4222 --until-idle
  hookledger consume --from tls://nats.example.com --creds-file team.creds --partition 1/4`,
	}
	var (
		c          remote.Consumer
		remoteFlag remoteFlags
	)
	flags := cmd.Flags()
	from := flags.String("from", "", "the server's `URL`, or the name of a sink in the config")
	partition := flags.String("partition", "", "take only share `I/N` of the sessions, such as 1/4")
	flags.StringVar(&c.Name, "name", "", "the durable consumer's `NAME` (default: this home's id)")
	flags.BoolVar(&c.UntilIdle, "until-idle", false, "stop when there are no more messages")
	asJSON := jsonFlag(cmd)
	remoteFlag.add(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if err := refuseEmpty(cmd, "partition"); err != nil {
			return err
		}
		c.Partition, c.Partitions, err = parsePartition(*partition)
		if err != nil {
			return usageError(cmd, err)
		}
		h, err := a.openHomeToWrite()
		if err != nil {
			return err
		}
		opener, sink := remoteFlag.resolve(a, h, *from)
		if !sink.URL.IsNATS() {
			return usageError(cmd, errors.New("--from needs a nats:// or tls:// URL, or the name of a sink that has one"))
		}
		if err := remoteFlag.check(a, h, *from); err != nil {
			return usageError(cmd, err)
		}
		ctx, stop := untilInterrupted(cmd.Context())
		defer stop()
		context.AfterFunc(ctx, stop) // a second signal ends the program at once
		c.Notice = func(err error) { a.note("%v", remote.Scrub(sink.URL, err)) }
		c.Conn, err = connectToConsume(ctx, opener, sink, &c)
		if c.Conn == nil {
			return err
		}
		defer c.Conn.Close()
		c.Address, c.Stream.Name = sink.URL.String(), sink.Stream.Name
		if !c.UntilIdle {
			a.note("consuming from %s until you stop it; --until-idle ends once it has caught up", sink.URL)
		}
		counts, err := a.runConsumer(ctx, h, &c)
		switch missing := errors.Is(err, nats.ErrNoStream); {
		case missing && remoteFlag.stream != "":
			return fmt.Errorf("%s has no stream %s; check the name, or leave --stream out", sink.URL, remoteFlag.stream)
		case missing:
			a.note("%v; the first sync to this server creates one", err)
		case err != nil:
			return remote.Scrub(sink.URL, fmt.Errorf("%s: %w", sink.URL, err))
		}
		return a.reportConsumed(counts, *asJSON)
	}
	return cmd
}

// parsePartition takes shares numbered from 0 or from 1: N/N is 0/N.
func parsePartition(text string) (share, n int, err error) {
	if text == "" {
		return 0, 0, nil
	}
	before, after, _ := strings.Cut(text, "/")
	share, shareErr := strconv.Atoi(before)
	n, countErr := strconv.Atoi(after)
	validCount := countErr == nil && n >= 1 && n <= nats.Buckets
	validShare := shareErr == nil && share >= 0 && share <= n
	if !validCount || !validShare {
		return 0, 0, fmt.Errorf("--partition is %q; write it like 1/4, with up to %d shares", text, nats.Buckets)
	}
	return share, n, nil
}

// connectToConsume waits for a server that is not up yet, unless the run is to
// end by itself. If ctx ends first there is neither a connection nor an error.
func connectToConsume(ctx context.Context, opener *remote.Opener, sink *config.Sink, c *remote.Consumer) (*natsgo.Conn, error) {
	for try := 0; ; try++ {
		conn, err := opener.Connect(sink)
		if err == nil {
			return conn, nil
		}
		err = fmt.Errorf("%s: %w", sink.URL, err)
		if c.UntilIdle || !errors.Is(err, remote.ErrUnreachable) {
			return nil, err
		}
		if try == 0 {
			c.Notice(fmt.Errorf("%w; waiting for it", err))
		}
		select {
		case <-ctx.Done():
			return nil, nil
		case <-time.After(min(time.Duration(try+1)*100*time.Millisecond, 2*time.Second)):
		}
	}
}

func (a *app) runConsumer(ctx context.Context, h *openedHome, c *remote.Consumer) (remote.ConsumeCounts, error) {
	defer collectLessOften()()
	c.Home, c.Ledger = h.Home, h.ledger
	c.Then = []func(context.Context) error{a.syncer(h).Project}
	c.Follower = syncer.Following(h.Dir, h.ledger)
	if !c.UntilIdle {
		// Where no agent runs, no hook starts a sync to relay the events.
		f := a.forwarder(h)
		c.Then = append(c.Then, f.Start)
		relaying, stop := context.WithCancel(ctx)
		defer stop()
		go keepForwarding(relaying, f, c.Notice)
	}
	return c.Run(ctx)
}

// keepForwarding goes back to sinks that were away, even while no event comes. It
// tells of a problem once for as long as that stays the same.
func keepForwarding(ctx context.Context, f *remote.Forwarder, notice func(error)) {
	for reported := ""; ctx.Err() == nil; {
		if err := syncer.ForwardOnly(ctx, f); err == nil {
			reported = ""
		} else if ctx.Err() == nil && err.Error() != reported {
			reported = err.Error()
			notice(err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(5 * time.Second):
		}
	}
}

func (a *app) reportConsumed(n remote.ConsumeCounts, asJSON bool) error {
	if asJSON {
		return a.printJSON(n)
	}
	a.say("consumed %s (%d already there, %d excluded, %d rejected)", plural(n.Stored, "event"), n.Duplicates, n.Excluded, n.Rejected)
	if n.Erased > 0 {
		a.say("erased %s that trusted origins had purged", plural(n.Erased, "event"))
	}
	return nil
}
