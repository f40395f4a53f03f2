package remote_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/hookledger/hookledger/internal/bench"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/natstest"
)

var (
	chaosEvents = flag.Int("chaos.events", 2000, "how many events the chaos tests send")
	chaosKills  = flag.Int("chaos.kills", 3, "how often they kill each forwarder and consumer; a server dies a third as often")
	chaosSeed   = flag.Uint64("chaos.seed", 1, "the seed for the events, and for the moments of the kills")
)

const duplicateWindow = 200 * time.Millisecond

func TestChaosOnOneServer(t *testing.T) { runChaos(t, 1, 1) }

func TestChaosOnAClusterWithFourPartitions(t *testing.T) { runChaos(t, 3, 4) }

// A chaos is a producer, servers and consumers, all in processes of their own.
// Each is killed when the work has got to a seeded random point, so that the
// kills fall inside the run on a machine of any speed.
type chaos struct {
	t     *testing.T
	nodes []*natstest.Node
	url   string
	js    jetstream.JetStream

	published atomic.Int64 // the stream's last sequence
	leader    atomic.Value
	kills     struct{ forwarder, consumer, server atomic.Int64 }
}

func runChaos(t *testing.T, servers, partitions int) {
	testenv.Slow(t)
	t.Parallel()
	c := &chaos{t: t, nodes: natstest.NewNodes(t, servers)}
	for _, node := range c.nodes {
		node.Start()
		c.url = strings.TrimPrefix(c.url+","+node.URL, ",")
	}
	c.js, _ = jetstream.New(natstest.Connect(t, c.url)) // fails only for a bad option
	producer := member(t, sink(c.url), "[sinks.stream]", fmt.Sprintf("replicas = %d\nduplicate_window = %q", servers, duplicateWindow))
	if err := bench.WriteLedger(t.Context(), producer.Home, bench.LedgerOptions{Events: *chaosEvents, Seed: *chaosSeed}); err != nil {
		t.Fatal(err)
	}
	watching, stop := context.WithCancel(t.Context())
	var watcher, running sync.WaitGroup
	watcher.Go(func() { c.watch(watching) })
	defer watcher.Wait()
	defer stop()

	var consumers []*testenv.Machine
	for share := range partitions {
		m := member(t)
		consumers = append(consumers, m)
		running.Go(func() { c.harass(m, uint64(share), &c.kills.consumer, c.consumeArgs(share, partitions)...) })
	}
	running.Go(func() {
		c.harass(producer, 100, &c.kills.forwarder, "sync")
		c.insist(producer, "sync")
	})
	c.killServers()
	running.Wait()
	c.drainAndCompare(producer, consumers)

	first := c.lastSequence()
	time.Sleep(2 * duplicateWindow)
	c.insist(producer, "replay", "--to", c.url)
	if again := c.lastSequence() - first; again < *chaosEvents {
		t.Errorf("the replay added only %d messages, so the duplicate window had not passed", again)
	}
	c.drainAndCompare(producer, consumers)
	t.Logf("seed %d: %d events, %d messages before the replay and %d after; killed the forwarder %d times, consumers %d, a server %d",
		*chaosSeed, *chaosEvents, first, c.lastSequence(), c.kills.forwarder.Load(), c.kills.consumer.Load(), c.kills.server.Load())
}

func (c *chaos) consumeArgs(share, partitions int) []string {
	return []string{"consume", "--from", c.url, "--partition", fmt.Sprint(share+1, "/", partitions)}
}

func (c *chaos) streamInfo(ctx context.Context) *jetstream.StreamInfo {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	stream, err := c.js.Stream(ctx, "HOOKLEDGER")
	if err != nil || len(c.nodes) > 1 && stream.CachedInfo().Cluster.Leader == "" {
		return nil
	}
	return stream.CachedInfo()
}

func (c *chaos) lastSequence() int {
	var info *jetstream.StreamInfo
	natstest.Eventually(c.t, "the stream answers", func() bool { info = c.streamInfo(c.t.Context()); return info != nil })
	return int(info.State.LastSeq)
}

func (c *chaos) watch(ctx context.Context) {
	for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		if info := c.streamInfo(ctx); info != nil {
			if info.Cluster != nil {
				c.leader.Store(info.Cluster.Leader)
			}
			c.published.Store(int64(info.State.LastSeq))
		}
	}
}

// moments returns n points in the run, in order, as numbers of messages published.
func moments(stream uint64, n int) (points []int64, r *rand.Rand) {
	r = rand.New(rand.NewPCG(*chaosSeed, stream))
	for range n {
		points = append(points, 1+r.Int64N(int64(*chaosEvents)*9/10))
	}
	slices.Sort(points)
	return points, r
}

// harass runs a command, and kills and restarts it at each of its moments. It is
// dead when harass returns.
func (c *chaos) harass(m *testenv.Machine, stream uint64, kills *atomic.Int64, args ...string) {
	points, r := moments(stream, *chaosKills)
	deadline := time.Now().Add(natstest.Patience + time.Duration(*chaosEvents)*10*time.Millisecond)
	for len(points) > 0 && time.Now().Before(deadline) {
		cmd := m.Command("hookledger", args...)
		if err := cmd.Start(); err != nil {
			c.t.Error(err)
			return
		}
		ended := make(chan struct{})
		go func() { _ = cmd.Wait(); close(ended) }() // it is killed, or fails while a server is dead
		for running := true; running; {
			select {
			case <-ended:
				running = false
			case <-time.After(time.Millisecond):
				running = c.published.Load() < points[0] && time.Now().Before(deadline)
			}
		}
		if c.published.Load() >= points[0] {
			// A consumer trails the stream, and needs time to get into its work.
			points = points[1:]
			if args[0] == "consume" {
				time.Sleep(time.Duration(r.Int64N(int64(*chaosEvents)*30+200_000)) * time.Microsecond)
			}
		}
		_ = cmd.Process.Kill()
		<-ended
		if cmd.ProcessState.ExitCode() == -1 {
			kills.Add(1)
		}
	}
	if len(points) > 0 {
		c.t.Errorf("%s: only %d messages were published in time", args[0], c.published.Load())
	}
}

// killServers kills the stream's leader at each of its moments. In a cluster it
// stays dead until the others have elected one.
func (c *chaos) killServers() {
	points, _ := moments(200, (*chaosKills+2)/3)
	for _, point := range points {
		natstest.Eventually(c.t, fmt.Sprint(point, " messages are published"), func() bool { return c.published.Load() >= point })
		node := c.nodes[max(slices.IndexFunc(c.nodes, func(n *natstest.Node) bool { return n.Name == c.leader.Load() }), 0)]
		node.Kill()
		c.kills.server.Add(1)
		if len(c.nodes) > 1 {
			natstest.Eventually(c.t, "there is a new leader", func() bool { return c.leader.Load() != node.Name })
		}
		node.Start()
	}
}

// insist runs a command until it succeeds, as the next hook or a supervisor would.
func (c *chaos) insist(m *testenv.Machine, args ...string) {
	for deadline := time.Now().Add(natstest.Patience); ; time.Sleep(100 * time.Millisecond) {
		out := m.Try(args...)
		if out.Status == 0 {
			return
		}
		c.t.Logf("%s", out.Stderr)
		if time.Now().After(deadline) {
			c.t.Errorf("%s kept failing", args[0])
			return
		}
	}
}

// drainAndCompare requires the consumers together to have exactly the producer's
// envelopes, each session whole in one of them and in order, and the same sessions.
func (c *chaos) drainAndCompare(producer *testenv.Machine, consumers []*testenv.Machine) {
	var running sync.WaitGroup
	for share, m := range consumers {
		running.Go(func() { c.insist(m, append(c.consumeArgs(share, len(consumers)), "--until-idle")...) })
	}
	running.Wait()
	for _, command := range []string{"events", "sessions"} {
		got, want := bySession(command, consumers...), bySession(command, producer)
		if command == "events" && len(want) < *chaosEvents {
			c.t.Fatalf("the producer has %d events", len(want))
		}
		if !slices.Equal(got, want) {
			c.t.Fatalf("%s --json differs: the consumers print %d lines, and the producer %d", command, len(got), len(want))
		}
	}
	for _, m := range consumers {
		if out := m.Try("check"); out.Status != 0 {
			c.t.Errorf("check: %s%s", out.Stdout, out.Stderr)
		}
	}
}

// bySession returns the lines that a command prints on some machines. Sessions
// are sorted, and the lines of one stay in the order printed.
func bySession(command string, machines ...*testenv.Machine) (lines []string) {
	for _, m := range machines {
		lines = slices.AppendSeq(lines, strings.Lines(m.Run(command, "--json")))
	}
	session := func(line string) string {
		_, rest, _ := strings.Cut(line, `"session_id":"`)
		id, _, _ := strings.Cut(rest, `"`)
		return id
	}
	slices.SortStableFunc(lines, func(a, b string) int { return strings.Compare(session(a), session(b)) })
	return lines
}
