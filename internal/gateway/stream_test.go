package gateway_test

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"
	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/natstest"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/nats"
	"github.com/hookledger/hookledger/sinks/sinktest"
)

func openStream(t *testing.T, conn *natsgo.Conn) *nats.Stream {
	t.Helper()
	stream, err := nats.New(conn, nats.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return stream
}

func sessionsIn(t *testing.T, stream *nats.Stream) (ids []string) {
	t.Helper()
	err := stream.Read(t.Context(), "", func(batch []event, _ sinks.Cursor) error {
		for _, e := range batch {
			ids = append(ids, e.SessionID)
		}
		return nil
	})
	if err != nil && !errors.Is(err, nats.ErrNoStream) {
		t.Fatal(err)
	}
	return slices.Sorted(slices.Values(ids))
}

func TestEverythingReachesStreamLedgerAndProjectionsOnce(t *testing.T) {
	// With so short a window, the stream would show any event that was published twice.
	s := newServer(t, "[serve.nats.stream]\nduplicate_window = \"100ms\"")
	s.Hook(prompt("the owner's"), "claude")
	writer, member := s.token("dev", "write,metrics"), s.token("ops", "nats")
	connect := func() *nats.Stream { return openStream(t, natstest.Connect(t, s.natsURL, natsgo.Token(member))) }
	s.start("--nats-listen", "127.0.0.1:0")
	stream := connect()
	s.want(s.ask(claude, writer, prompt("hooked")), http.StatusOK, "")
	s.want(s.ask(batch, writer, lines(sinktest.Sample("agent:main:42", 1))), http.StatusOK, "stored")
	if _, err := stream.Append(t.Context(), []event{sinktest.Sample("direct", 1)}); err != nil {
		t.Fatal(err)
	}
	natstest.Eventually(t, "each has come round", func() bool {
		metrics := s.ask("GET /metrics", writer, "").body
		return strings.Contains(metrics, "published_total 2\n") && strings.Contains(metrics, "consumed_total 1\n")
	})
	s.stop()
	if out := s.Run("sync"); !strings.Contains(out, "indexed 0 new") || strings.Count(s.Run("sessions", "--json"), "\n") != 3 {
		t.Errorf("serve left work for sync: %s", out)
	}

	s.start("--nats-listen", "127.0.0.1:0")
	s.want(s.ask(claude, writer, prompt("again")), http.StatusOK, "")
	natstest.Eventually(t, "it is published", func() bool { return !strings.Contains(s.ask("GET /metrics", writer, "").body, "published_total 0\n") })
	if got, want := sessionsIn(t, connect()), []string{"agent:main:42", "direct", "s1", "s1"}; !slices.Equal(got, want) {
		t.Errorf("the stream has %v, want %v", got, want)
	}
	reader := testenv.New(t)
	reader.Run("consume", "--until-idle", "--from", strings.Replace(s.natsURL, "//", "//"+member+"@", 1))
	s.stop()
	if len(s.Events()) != 5 || len(reader.Events()) != 4 || strings.Contains(s.log.String(), "warning") {
		t.Errorf("the server has %d events and a consumer %d\n%s", len(s.Events()), len(reader.Events()), s.log)
	}

	// A stream that is deleted is filled again, without what has been purged.
	s.Run("purge", "--session", "agent:main:42", "--apply")
	if err := os.RemoveAll(filepath.Join(s.Home, "data", "nats")); err != nil {
		t.Fatal(err)
	}
	s.start("--nats-listen", "127.0.0.1:0")
	stream = connect()
	natstest.Eventually(t, "the stream is filled", func() bool { return slices.Equal(sessionsIn(t, stream), []string{"s1", "s1"}) })
	s.stop()

	err := filepath.WalkDir(filepath.Join(s.Home, "data"), func(path string, entry fs.DirEntry, err error) error {
		if info, _ := entry.Info(); err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheNATSPortAlwaysNeedsAToken(t *testing.T) {
	s := newServer(t, "")
	s.start("--nats-listen", "127.0.0.1:0")
	s.awaitLog("for nobody until there is a token")
	dropped := func(conn *natsgo.Conn) func() bool { return func() bool { return !conn.IsConnected() } }
	refused := func(token string) {
		t.Helper()
		if _, err := natsgo.Connect(s.natsURL, natsgo.Token(token), natsgo.Timeout(time.Minute)); !errors.Is(err, natsgo.ErrAuthorization) {
			t.Errorf("Connect: %v", err)
		}
	}
	refused("")
	refused("made-up")
	others := s.token("dev", "write,read,metrics")
	refused("")
	refused(others)

	member := s.token("ops", "nats")
	conn := natstest.Connect(t, s.natsURL, natsgo.Token(member))
	if _, err := openStream(t, conn).Append(t.Context(), []event{sinktest.Sample("s", 1)}); err != nil {
		t.Fatal(err)
	}
	if err := conn.Publish(jetstream.DefaultAPIPrefix+"STREAM.PURGE.HOOKLEDGER", nil); err != nil {
		t.Fatal(err)
	}
	natstest.Eventually(t, "the purge is denied", func() bool { return errors.Is(conn.LastError(), natsgo.ErrPermissionViolation) })
	if got := sessionsIn(t, openStream(t, conn)); len(got) != 1 {
		t.Errorf("the stream has %v", got)
	}
	s.Run("token", "revoke", "ops")
	s.Run("token", "revoke", "dev")
	natstest.Eventually(t, "the member is dropped", dropped(conn))
	refused(member)
	refused("")
	s.awaitLog("authentication error")
	s.stop()
	if len(home.ReadLog(s.Home)) > 0 {
		t.Errorf("strangers have filled the error log: %v", home.ReadLog(s.Home))
	}
}

func TestWhatWasAnsweredSurvivesAKillAndAnOutage(t *testing.T) {
	testenv.Slow(t)
	s := newServer(t, "")
	listener, err := net.Listen("tcp", testenv.ReserveAddress(t))
	if err != nil {
		t.Fatal(err)
	}
	// Until NATS takes the port, it hangs up on whoever calls.
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	port := listener.Addr().(*net.TCPAddr).Port
	url := fmt.Sprintf("nats://made-up-secret@127.0.0.1:%d", port)
	token := s.token("dev", "write,metrics")
	s.start("--nats-url", url)
	s.want(s.ask(claude, token, prompt("one")), http.StatusOK, "")
	s.want(s.ask(batch, token, lines(sinktest.Sample("s2", 1))), http.StatusOK, "stored")
	s.want(s.ask("GET /metrics", token, ""), http.StatusOK, "stream_up 0")
	s.signal(syscall.SIGKILL)
	<-s.exited

	s.start("--nats-url", url)
	s.awaitLog("events wait in the ledger")
	_ = listener.Close()
	natstest.Start(t, func(o *natsserver.Options) { o.Port, o.Authorization = port, "made-up-secret" })
	stream := openStream(t, natstest.Connect(t, url))
	if _, err := stream.Append(t.Context(), []event{sinktest.Sample("direct", 1)}); err != nil {
		t.Fatal(err)
	}
	natstest.Eventually(t, "both have all", func() bool {
		return slices.Equal(sessionsIn(t, stream), []string{"direct", "s1", "s2"}) && len(s.Events()) == 3
	})
	s.stop()
	if strings.Contains(s.log.String(), "made-up") || len(testenv.FilesWith(t, s.Home, "made-up")) > 0 {
		t.Errorf("the secret was logged:\n%s", s.log)
	}
	if out := s.Try("serve", "--listen", "127.0.0.1:0", "--nats-url", strings.Replace(url, "secret", "wrong", 1)); out.Status != 1 || !strings.Contains(out.Stderr, "refused the credentials") {
		t.Errorf("got %+v", out)
	}
}

func TestSIGTERMFinishesWhatIsUnderWay(t *testing.T) {
	s := newServer(t, "[serve]\nbody_timeout = \"10m\"")
	outside := natstest.Start(t)
	s.start("--nats-url", outside.ClientURL())
	payload := prompt("last")
	conn := s.begin(head(claude, s.token("dev", "write"), fmt.Sprint("Content-Length: ", len(payload)), "Expect: 100-continue"))
	s.awaitContinue(conn)
	s.signal(syscall.SIGTERM)
	s.awaitLog("draining")
	fmt.Fprint(conn, payload)
	s.wantEnd(conn, " 200 ", "Hookledger-Outcome: stored")
	s.awaitCleanEnd()
	if got := sessionsIn(t, openStream(t, natstest.Connect(t, outside.ClientURL()))); len(got) != 1 || !strings.Contains(s.Run("sync"), "indexed 0 new") {
		t.Errorf("the stream has %v, or the event was not projected", got)
	}
}

func TestALedgerThatLostEventsGetsThemBackFromTheStream(t *testing.T) {
	testenv.Slow(t)
	s := newServer(t, "")
	s.start()
	s.want(s.ask(batch, s.token("dev", "write"), lines(sinktest.Sample("s", 1))), http.StatusOK, "stored")
	s.stop()
	before := lines(s.Events()...)
	for _, lost := range []string{"sessions", "state", "data/consumers"} {
		if err := os.RemoveAll(filepath.Join(s.Home, lost)); err != nil {
			t.Fatal(err)
		}
	}
	s.start()
	natstest.Eventually(t, "the event is back", func() bool { return lines(s.Events()...) == before })
	s.stop()
}
