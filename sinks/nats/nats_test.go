package nats_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/nats-io/nats-server/v2/server"
	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"pgregory.net/rapid"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv/natstest"
	"github.com/hookledger/hookledger/internal/testenv/property"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/nats"
	"github.com/hookledger/hookledger/sinks/sinktest"
	"github.com/hookledger/hookledger/taxonomy"
)

func open(t *testing.T, conn *natsgo.Conn, options nats.Options) *nats.Stream {
	t.Helper()
	s, err := nats.New(conn, options)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestContract(t *testing.T) {
	sinktest.Run(t, func(t *testing.T) sinktest.Backend {
		s := open(t, natstest.Connect(t, natstest.Start(t).ClientURL()), nats.Options{})
		return sinktest.Backend{Sink: s, Source: s}
	})
}

// A rig is a server, with a connection to test and one to look with.
type rig struct {
	t    *testing.T
	conn *natsgo.Conn
	js   jetstream.JetStream
}

func newRig(t *testing.T, changes ...func(*server.Options)) rig {
	t.Parallel()
	conn := natstest.Connect(t, natstest.Start(t, changes...).ClientURL())
	return rig{t, conn, must(jetstream.New(conn, jetstream.WithDefaultTimeout(natstest.Patience)))}
}

func (r rig) stream(name string) jetstream.Stream { return must(r.js.Stream(r.t.Context(), name)) }

// samples returns events first to last, spread over 200 sessions.
func samples(first, last int) (batch []envelope.HookEventEnvelope) {
	for n := first; n <= last; n++ {
		batch = append(batch, sinktest.Sample(fmt.Sprint("s", n%200), n))
	}
	return batch
}

// consume returns the seq of each event that an idle-ended Consume delivers.
func (r rig) consume(s *nats.Stream, c nats.Consumer, from sinks.Cursor) (seqs []int64, end sinks.Cursor) {
	r.t.Helper()
	c.UntilIdle, end = true, from
	err := s.Consume(r.t.Context(), c, from, func(batch []envelope.HookEventEnvelope, next sinks.Cursor) error {
		for _, e := range batch {
			seqs = append(seqs, e.Seq)
		}
		end = next
		return nil
	})
	if err != nil {
		r.t.Fatal(err)
	}
	return seqs, end
}

func TestSubjects(t *testing.T) {
	for _, c := range []struct{ session, kind, want string }{
		{"7acdf20c-AB", "tool.before", "13.generic.7acdf20c-AB.tool_before"},
		{"a.b *>\r\n$", "veto.allow_once", "61.generic.a_2Eb_20_2A_3E_0D_0A_24.veto_allow_5Fonce"},
		{"a_2Eb", "error", "10.generic.a_5F2Eb.error"},
		{strings.Repeat("x", 65), "error", "7.generic." + strings.Repeat("x", 46) + fmt.Sprintf("__%016x.error", xxhash.Sum64String(strings.Repeat("x", 65)))},
	} {
		e := envelope.HookEventEnvelope{Agent: "generic", SessionID: c.session, Kind: taxonomy.Kind(c.kind)}
		if got := nats.Subject(&e); got != "hookledger.v1."+c.want {
			t.Errorf("Subject(%q, %q) = %s, want %s", c.session, c.kind, got, c.want)
		}
	}
	safe := regexp.MustCompile(`^hookledger\.v1\.([1-5]?\d|6[0-3])(\.[\w-]{1,64}){3}$`)
	property.Check(t, func(t *rapid.T) {
		a := envelope.HookEventEnvelope{Agent: "generic", Kind: "error", SessionID: rapid.StringN(1, 100, -1).Draw(t, "session")}
		b := a
		b.SessionID += rapid.StringN(1, 3, -1).Draw(t, "more")
		if x, y := nats.Subject(&a), nats.Subject(&b); !safe.MatchString(x) || strings.Split(x, ".")[4] == strings.Split(y, ".")[4] {
			t.Fatalf("subjects %s and %s", x, y)
		}
	})
}

func TestAMessageAndANewStream(t *testing.T) {
	r := newRig(t)
	e := sinktest.Sample("s", 1)
	e.Revision = 2
	options := nats.Options{MaxAge: time.Hour, MaxBytes: 1 << 20, MaxMsgs: 2, DuplicateWindow: time.Minute}
	s := open(t, r.conn, options)
	must(s.Append(t.Context(), []envelope.HookEventEnvelope{e, e.MetadataOnly()}))

	stream := r.stream("HOOKLEDGER")
	for seq, id := range map[uint64]string{1: ".2.full", 2: ".2.partial"} {
		m := must(stream.GetMsg(t.Context(), seq))
		if m.Header.Get("Nats-Msg-Id") != e.IdempotencyKey+id || m.Header.Get("traceparent") != "00-"+e.Trace.TraceID+"-"+e.Trace.SpanID+"-01" {
			t.Errorf("headers = %v", m.Header)
		}
	}
	if c := stream.CachedInfo().Config; c.Retention != jetstream.LimitsPolicy || c.Storage != jetstream.FileStorage ||
		c.MaxAge != options.MaxAge || c.MaxBytes != options.MaxBytes || c.Duplicates != options.DuplicateWindow {
		t.Errorf("config = %+v", c)
	}
	if _, err := s.Append(t.Context(), samples(3, 3)); !errors.Is(err, nats.ErrFull) || r.stream("HOOKLEDGER").CachedInfo().State.FirstSeq != 1 {
		t.Errorf("Append to a full stream = %v, want ErrFull and nothing erased", err)
	}
}

func TestAnOperatorsStreamIsUsedAsItIs(t *testing.T) {
	r := newRig(t, func(o *server.Options) { o.MaxPayload = 8 << 10 })
	before := must(r.js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "OURS", Subjects: []string{"hookledger.>"}, MaxMsgSize: 4 << 10})).CachedInfo()
	batch := samples(1, 4)
	batch[0].Data.Prompt, batch[1].Data.Prompt, batch[2].Purged = strings.Repeat("x", 5<<10), strings.Repeat("x", 9<<10), true
	s := open(t, r.conn, nats.Options{MaxAge: time.Hour})
	for i, result := range must(s.Append(t.Context(), batch)) {
		if (result.Outcome == sinks.Refused) != (i < 3) {
			t.Errorf("result %d = %v", i, result)
		}
	}
	if got, _ := r.consume(s, nats.Consumer{Name: "c"}, ""); !slices.Equal(got, []int64{4}) {
		t.Errorf("consumed %v", got)
	}
	if after := r.stream("OURS").CachedInfo(); !reflect.DeepEqual(before.Config, after.Config) {
		t.Errorf("the config became %+v", after.Config)
	}
	must(r.js.CreateConsumer(t.Context(), "OURS", jetstream.ConsumerConfig{Durable: "billing"}))
	if err := s.Consume(t.Context(), nats.Consumer{Name: "billing"}, "", nil); err == nil || !strings.Contains(err.Error(), "another program") {
		t.Errorf("Consume under another's name = %v", err)
	}
}

func TestUsersWithFewRights(t *testing.T) {
	only := func(subjects ...string) *server.Permissions {
		return &server.Permissions{Publish: &server.SubjectPermission{Allow: subjects}}
	}
	r := newRig(t, func(o *server.Options) {
		o.NoAuthUser, o.Users = "admin", []*server.User{
			{Username: "admin"}, {Username: "writer", Password: "p", Permissions: only("hookledger.v1.>")}, {Username: "nobody", Password: "p", Permissions: only("other")},
			{Username: "reader", Password: "p", Permissions: only("$JS.API.STREAM.NAMES", "$JS.API.STREAM.INFO.HOOKLEDGER", "$JS.API.CONSUMER.>", "$JS.ACK.>")},
		}
	})
	as := func(user string) *nats.Stream {
		return open(t, natstest.Connect(t, r.conn.ConnectedUrl(), natsgo.UserInfo(user, "p")), nats.Options{})
	}
	writer := as("writer")
	if _, err := writer.Append(t.Context(), samples(1, 1)); !errors.Is(err, nats.ErrNoStream) {
		t.Errorf("Append with no stream = %v", err)
	}
	must(open(t, r.conn, nats.Options{}).Append(t.Context(), samples(1, 1)))
	if got := must(writer.Append(t.Context(), samples(2, 2))); got[0].Outcome != sinks.Stored {
		t.Errorf("Append = %v", got)
	}
	if err := writer.Read(t.Context(), "", nil); !errors.Is(err, natsgo.ErrPermissionViolation) {
		t.Errorf("Read = %v", err)
	}
	// With no right to send dead letters, a bad message still blocks nothing.
	must(r.js.Publish(t.Context(), "hookledger.v1.1.a.b.c", []byte("{")))
	if got, _ := r.consume(as("reader"), nats.Consumer{Name: "c"}, ""); !slices.Equal(got, []int64{1, 2}) {
		t.Errorf("consumed %v", got)
	}
	if _, err := as("nobody").Append(t.Context(), samples(3, 3)); !errors.Is(err, natsgo.ErrPermissionViolation) {
		t.Errorf("Append without the right = %v", err)
	}
}

func TestBadMessagesBecomeDeadLettersAndBlockNothing(t *testing.T) {
	r := newRig(t)
	var rejected []error
	s := open(t, r.conn, nats.Options{Rejected: func(err error) { rejected = append(rejected, err) }})
	must(s.Append(t.Context(), samples(1, 1)))
	tombstone := sinktest.Sample("s", 9)
	tombstone.Purged = true
	bad := map[string]string{
		"{": "unexpected end", `{"schema_version":2}`: "upgrade", string(must(tombstone.MarshalJSON())): "marked purged",
		strings.Repeat("[", int(r.conn.MaxPayload())): "too deeply",
	}
	for body := range bad {
		must(r.js.Publish(t.Context(), "hookledger.v1.1.a.b.c", []byte(body)))
	}
	must(s.Append(t.Context(), samples(2, 2)))

	if got, _ := r.consume(s, nats.Consumer{Name: "c"}, ""); !slices.Equal(got, []int64{1, 2}) || len(rejected) != len(bad) {
		t.Fatalf("consumed %v, and rejected %v", got, rejected)
	}
	for seq := range uint64(len(bad)) {
		letter, original := must(r.stream("HOOKLEDGER_DEAD").GetMsg(t.Context(), seq+1)), must(r.stream("HOOKLEDGER").GetMsg(t.Context(), seq+2))
		if letter.Subject != "hookledger.dead.c" || letter.Header.Get("Hookledger-Sequence") != fmt.Sprint(seq+2) || len(letter.Data) == 0 ||
			!bytes.HasPrefix(original.Data, letter.Data) || !strings.Contains(letter.Header.Get("Hookledger-Reason"), bad[string(original.Data)]) {
			t.Errorf("dead letter on %s with %v", letter.Subject, letter.Header)
		}
	}
}

func TestOnlyWhatWasDeliveredIsAcknowledged(t *testing.T) {
	r := newRig(t)
	s, c := open(t, r.conn, nats.Options{}), nats.Consumer{Name: "c"}
	floor := func() uint64 {
		return must(r.js.Consumer(t.Context(), "HOOKLEDGER", "c")).CachedInfo().AckFloor.Stream
	}
	must(s.Append(t.Context(), samples(1, 2)))
	_, second := r.consume(s, c, "")
	must(s.Append(t.Context(), samples(3, 4)))
	errDisk := errors.New("disk full")
	err := s.Consume(t.Context(), c, second, func([]envelope.HookEventEnvelope, sinks.Cursor) error { return errDisk })
	if !errors.Is(err, errDisk) || floor() != 2 {
		t.Fatalf("Consume = %v, with %d acknowledged", err, floor())
	}
	// The second round is a home restored from a backup: its cursor outranks the server.
	for range 2 {
		if got, _ := r.consume(s, c, second); !slices.Equal(got, []int64{3, 4}) || floor() != 4 {
			t.Errorf("consumed %v, with %d acknowledged", got, floor())
		}
	}
}

func TestPartitionsShareOutWholeSessions(t *testing.T) {
	r := newRig(t)
	s := open(t, r.conn, nats.Options{})
	must(s.Append(t.Context(), samples(1, 600)))
	owner, total := map[int64]int{}, 0
	for share := 1; share <= 3; share++ {
		got, _ := r.consume(s, nats.Consumer{Name: fmt.Sprint("c", share), Partition: share, Partitions: 3}, "")
		total += len(got)
		if len(got) < 100 || !slices.IsSorted(got) {
			t.Errorf("share %d got %v", share, got)
		}
		for _, seq := range got {
			owner[seq%200] = cmp.Or(owner[seq%200], share)
			if owner[seq%200] != share {
				t.Fatalf("session %d is in two shares", seq%200)
			}
		}
	}
	if total != 600 {
		t.Errorf("the shares got %d of 600", total)
	}
}

func TestAReplacedStreamIsNoticed(t *testing.T) {
	r := newRig(t)
	s := open(t, r.conn, nats.Options{})
	replace := func(batch []envelope.HookEventEnvelope) {
		if err := r.js.DeleteStream(t.Context(), "HOOKLEDGER"); err != nil {
			t.Fatal(err)
		}
		must(open(t, r.conn, nats.Options{}).Append(t.Context(), batch))
	}
	var notices, latest atomic.Int64
	c := nats.Consumer{Name: "c", Notice: func(err error) {
		if strings.Contains(err.Error(), "deleted and created again") {
			notices.Add(1)
		}
	}}
	must(s.Append(t.Context(), samples(1, 2)))
	_, cursor := r.consume(s, c, "")
	replace(samples(3, 6))
	got, cursor := r.consume(s, c, cursor)
	if !slices.Equal(got, []int64{3, 4, 5, 6}) || notices.Load() != 1 {
		t.Fatalf("between runs: consumed %v, with %d notices", got, notices.Load())
	}

	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		_ = s.Consume(ctx, c, cursor, func(batch []envelope.HookEventEnvelope, _ sinks.Cursor) error { // ends with ctx
			latest.Store(batch[len(batch)-1].Seq)
			return nil
		})
	})
	must(s.Append(t.Context(), samples(7, 7)))
	natstest.Eventually(t, "it follows", func() bool { return latest.Load() == 7 })
	replace(samples(8, 8))
	natstest.Eventually(t, "it reads the new stream", func() bool { return latest.Load() == 8 && notices.Load() == 2 })
	stop()
	running.Wait()
}

func TestReadSinceATime(t *testing.T) {
	r := newRig(t)
	s := open(t, r.conn, nats.Options{})
	must(s.Append(t.Context(), samples(1, 1)))
	time.Sleep(20 * time.Millisecond) // past the coarsest clock's tick
	must(s.Append(t.Context(), samples(2, 2)))
	second := must(r.stream("HOOKLEDGER").GetMsg(t.Context(), 2)).Time
	for since, want := range map[time.Time]int{{}: 2, second: 1, second.Add(time.Hour): 0} {
		got := 0
		err := s.Read(t.Context(), nats.Since(since), func(batch []envelope.HookEventEnvelope, _ sinks.Cursor) error {
			got += len(batch)
			return nil
		})
		if err != nil || got != want {
			t.Errorf("Read since %v = %d events and %v, want %d", since, got, err, want)
		}
	}
	if left := r.stream("HOOKLEDGER").CachedInfo().State.Consumers; left != 0 {
		t.Errorf("%d consumers were left behind", left)
	}
}

func TestNoEchoPassesOverOnlyTheSendersOwn(t *testing.T) {
	r := newRig(t)
	streams := map[string]*nats.Stream{}
	for _, name := range []string{"", "a", "b"} {
		streams[name] = open(t, r.conn, nats.Options{NoEcho: name})
		must(streams[name].Append(t.Context(), []envelope.HookEventEnvelope{sinktest.Sample("from-"+name, 1)}))
	}
	for name, want := range map[string]string{"": "from- from-a from-b", "a": "from- from-b", "b": "from- from-a"} {
		var got []string
		err := streams[name].Read(t.Context(), "", func(batch []envelope.HookEventEnvelope, _ sinks.Cursor) error {
			for _, e := range batch {
				got = append(got, e.SessionID)
			}
			return nil
		})
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%q read %v, %v; want %s", name, got, err, want)
		}
	}
}
