//go:build linux

package bench

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/natstest"
	"github.com/hookledger/hookledger/sinks/nats"
)

// A natsRig is a server in this process, and the program that uses it bare.
type natsRig struct {
	b         *testing.B
	url, bare string
	js        jetstream.JetStream
	stream    *nats.Stream
}

func newNATSRig(b *testing.B) *natsRig {
	r := &natsRig{b: b, url: natstest.Start(b).ClientURL(), bare: buildProgram(b, "./testdata/barenats")}
	conn := natstest.Connect(b, r.url)
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(natstest.Patience))
	r.check(err)
	r.js = js
	r.stream, err = nats.New(conn, nats.Options{})
	r.check(errors.Join(err, r.stream.Ensure(b.Context())))
	return r
}

func (r *natsRig) check(err error) {
	r.b.Helper()
	if err != nil {
		r.b.Fatal(err)
	}
}

// empty replaces the stream, and requires it to have held all the events or none.
func (r *natsRig) empty() {
	stream, err := r.js.Stream(r.b.Context(), "HOOKLEDGER")
	r.check(err)
	if held := stream.CachedInfo().State.Msgs; held != 0 && held != uint64(*ledgerEvents) {
		r.b.Fatalf("the stream holds %d messages, want %d", held, *ledgerEvents)
	}
	r.check(errors.Join(r.js.DeleteStream(r.b.Context(), "HOOKLEDGER"), r.stream.Ensure(r.b.Context())))
}

func ownCPU() time.Duration {
	var u syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &u) // fails only for a bad argument
	return time.Duration(u.Utime.Nano() + u.Stime.Nano())
}

// compare reports the subject's peak memory, and its rate as a percentage of the
// baseline's, which is the mean of a run before it and one after.
func (r *natsRig) compare(subject, baseline func() *exec.Cmd) {
	ready := func(prepare func() *exec.Cmd) *exec.Cmd {
		cmd := prepare()
		syscall.Sync()
		return cmd
	}
	before, cmd := Time(r.b, ready(baseline)), ready(subject)
	server := ownCPU()
	s := Peak(r.b, cmd)
	server = ownCPU() - server
	after := Time(r.b, ready(baseline))
	base, events := Sample{(before.Wall + after.Wall) / 2, (before.CPU + after.CPU) / 2}, float64(*ledgerEvents)
	Report(r.b, s, base)
	r.b.ReportMetric(events/s.Wall.Seconds(), "events/s")
	r.b.ReportMetric(100*float64(base.Wall)/float64(s.Wall), "%-of-bare")
	r.b.ReportMetric(s.CPU.Seconds()*1e6/events, "client-µs/event")
	r.b.ReportMetric(server.Seconds()*1e6/events, "server-µs/event")
}

// BenchmarkForward has bare asynchronous publishing of the same messages as its baseline.
func BenchmarkForward(b *testing.B) {
	r, m := newNATSRig(b), generated(b, LedgerOptions{Events: *ledgerEvents})
	const noWorkers = "memory.mode = \"off\"\n" // they would add events of their own
	m.Write(".hookledger/config.toml", noWorkers)
	m.Run("sync") // so that only forwarding is left to do
	m.Write(".hookledger/config.toml", noWorkers+fmt.Sprintf("[[sinks]]\nurl = %q\nsince = \"all\"\n", r.url))
	forward := func() *exec.Cmd {
		r.empty()
		r.check(os.RemoveAll(filepath.Join(m.Home, "data", "sinks")))
		return m.Command("hookledger", "sync")
	}
	messages := r.dumpMessages()
	r.compare(forward, func() *exec.Cmd {
		r.empty()
		return exec.Command(r.bare, "publish", r.url, messages)
	})
	r.empty()
}

// dumpMessages writes the messages that forwarding sends into a file for barenats.
func (r *natsRig) dumpMessages() string {
	file, err := os.Create(filepath.Join(r.b.TempDir(), "messages"))
	r.check(err)
	defer file.Close()
	w := bufio.NewWriter(file)
	r.check(Generate(LedgerOptions{Events: *ledgerEvents}, func(batch []envelope.HookEventEnvelope) error {
		for _, e := range batch {
			body, err := e.MarshalJSON()
			if err != nil {
				return err
			}
			fmt.Fprintf(w, "%s %s.0.full 00-%s-%s-01 %s\n", nats.Subject(&e), e.IdempotencyKey, e.Trace.TraceID, e.Trace.SpanID, body)
		}
		return nil
	}))
	r.check(w.Flush())
	return file.Name()
}

// BenchmarkConsume has a bare pull, with an acknowledgement for each message, as
// its baseline. The subject validates, stores and projects.
func BenchmarkConsume(b *testing.B) {
	for _, width := range []int{1, 1000} {
		b.Run(fmt.Sprint("interleaved=", width), func(b *testing.B) {
			r, m := newNATSRig(b), testenv.New(b)
			sessions := max(*ledgerEvents/100, width)
			r.publishInterleaved(LedgerOptions{Events: *ledgerEvents, Sessions: sessions}, width)
			r.compare(
				func() *exec.Cmd { return m.Command("hookledger", "consume", "--from", r.url, "--until-idle") },
				func() *exec.Cmd { return exec.Command(r.bare, "pull", r.url, strconv.Itoa(*ledgerEvents)) })
			if got := strings.Count(m.Run("sessions", "--json"), "\n"); got != sessions {
				b.Fatalf("%d sessions are listed, want %d", got, sessions)
			}
		})
	}
}

// publishInterleaved keeps so many sessions going at once, an event of each in turn.
func (r *natsRig) publishInterleaved(o LedgerOptions, width int) {
	var open [][]envelope.HookEventEnvelope
	var batch []envelope.HookEventEnvelope
	drainTo := func(left int) (err error) {
		for len(open) > left && err == nil {
			going := open[:0]
			for _, session := range open {
				batch = append(batch, session[0])
				if len(session) > 1 {
					going = append(going, session[1:])
				}
			}
			open = going
			if len(batch) >= 1000 || len(open) == 0 {
				_, err = r.stream.Append(r.b.Context(), batch)
				batch = batch[:0]
			}
		}
		return err
	}
	r.check(Generate(o, func(events []envelope.HookEventEnvelope) error {
		if last := len(open) - 1; last >= 0 && open[last][0].SessionID == events[0].SessionID {
			open[last] = append(open[last], events...)
			return nil
		}
		err := drainTo(width - 1)
		open = append(open, events)
		return err
	}))
	r.check(drainTo(0))
}

// BenchmarkHookBesideASink has the same hook with the sink up as its baseline.
// A turn ends after every 25 calls, and starts a background sync.
func BenchmarkHookBesideASink(b *testing.B) {
	listen := func() net.Listener {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			b.Fatal(err)
		}
		return l
	}
	hanging, down := listen(), listen()
	defer hanging.Close()
	_ = down.Close()
	for state, address := range map[string]net.Addr{"down": down.Addr(), "hanging": hanging.Addr()} {
		b.Run(state, func(b *testing.B) {
			hook := func(url string) func(int) *exec.Cmd {
				r := newHookRig(b)
				r.Write(".hookledger/config.toml", fmt.Sprintf("[[sinks]]\nurl = %q\nsince = \"all\"\n", url))
				r.AllowSyncs()
				return func(run int) *exec.Cmd {
					if run%25 == 0 {
						r.Hook(fmt.Sprintf(`{"session_id":"s","prompt_id":"%d"}`, run), "claude", "Stop")
					}
					return r.hook("s")
				}
			}
			subject, baseline := Pair(b, hookRuns, hook("nats://"+address.String()), hook(natstest.Start(b).ClientURL()))
			Report(b, subject, baseline)
		})
	}
}
