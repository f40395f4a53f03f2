package gateway_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/natstest"
	"github.com/hookledger/hookledger/sinks/sinktest"
)

const secret = "quokka-7731"

// A streamServer has its NATS port open, and a token with every right.
type streamServer struct {
	*server
	token string
}

func startStreamServer(t *testing.T, config string) streamServer {
	s := newServer(t, config)
	token := s.token("dev", "write,read,nats")
	s.start("--nats-listen", "127.0.0.1:0")
	return streamServer{s, token}
}

func (s streamServer) connect() *natsgo.Conn {
	return natstest.Connect(s.t, s.natsURL, natsgo.Token(s.token))
}

func (s streamServer) publish(events ...event) {
	s.t.Helper()
	if _, err := openStream(s.t, s.connect()).Append(s.t.Context(), events); err != nil {
		s.t.Fatal(err)
	}
}

func (s streamServer) wantInStream(sessions ...string) {
	s.t.Helper()
	if got := sessionsIn(s.t, openStream(s.t, s.connect())); !slices.Equal(got, sessions) {
		s.t.Errorf("the stream has %v, want %v", got, sessions)
	}
}

// filesWithSecret passes over a file that the running server removes meanwhile.
func filesWithSecret(dir string) (paths []string) {
	_ = filepath.WalkDir(dir, func(path string, _ os.DirEntry, _ error) error {
		content, _ := os.ReadFile(path)
		if strings.Contains(string(content), secret) {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

func (s streamServer) holdsSecret() bool {
	return len(filesWithSecret(filepath.Join(s.Home, "data", "nats"))) > 0
}

func (s streamServer) wantSecretGone() {
	s.t.Helper()
	if files := filesWithSecret(s.Home); len(files) > 0 {
		s.t.Errorf("the secret is still in %v", files)
	}
}

func withSecret(session string, n int) (events []event) {
	for i := range n {
		e := sinktest.Sample(session, i+1)
		e.Data.Prompt = "the door code is " + secret
		events = append(events, e)
	}
	return events
}

func TestAPurgeReachesTheStreamOfARunningServer(t *testing.T) {
	testenv.Slow(t)
	// A few are erased in place, and for many the stream is copied.
	for _, n := range []int{1, 300} {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			s := startStreamServer(t, "")
			events := slices.Concat([]event{sinktest.Sample("before", 1)}, withSecret("leak", n), []event{sinktest.Sample("after", 1)}, withSecret("last", 1))
			s.want(s.ask(batch, s.token, lines(events...)), http.StatusOK, "stored")
			s.awaitPublished(s.token, n+3)
			reader := testenv.New(t)
			s.consumeInto(reader, s.token)
			identity, _ := openStream(t, s.connect()).ID(t.Context())

			out := s.Run("purge", "--text", secret, "--apply")
			if want := fmt.Sprintf("erased %d messages from the embedded stream", n+1); !strings.Contains(out, want) {
				t.Errorf("purge said %s", out)
			}
			s.wantSecretGone()
			s.want(s.ask(batch, s.token, lines(sinktest.Sample("later", 1))), http.StatusOK, "stored")
			s.awaitPublished(s.token, n+4)
			s.wantInStream("after", "before", "later")

			// It is the same stream, so a consumer goes on where it was.
			if now, _ := openStream(t, s.connect()).ID(t.Context()); now != identity || now == "" {
				t.Errorf("the stream was %q and is %q", identity, now)
			}
			out = reader.Run("consume", "--until-idle", "--from", s.natsURL, "--token-file", "nats.token")
			if !strings.Contains(out, "consumed 1 event (0 already there") {
				t.Errorf("consume said %s", out)
			}
			s.publish(sinktest.Sample("direct", 1))
			s.awaitTurn("direct: prompt 1")
			s.stop()
			if strings.Contains(s.log.String(), "warning") {
				t.Error(s.log)
			}
		})
	}
}

func TestAPurgeReachesTheStreamOfAStoppedServer(t *testing.T) {
	s := startStreamServer(t, "")
	s.want(s.ask(batch, s.token, lines(withSecret("leak", 40)...)), http.StatusOK, "stored")
	s.stop()
	if !s.holdsSecret() {
		t.Fatal("nothing was published")
	}
	s.Run("purge", "--session", "leak", "--apply")
	s.wantSecretGone()
	s.start("--nats-listen", "127.0.0.1:0")
	s.publish(sinktest.Sample("next", 1))
	s.awaitTurn("next: prompt 1")
	s.wantInStream("next")
	s.stop()
}

func TestAStartErasesWhatAnEarlierPurgeLeftInTheStream(t *testing.T) {
	testenv.Slow(t)
	s := startStreamServer(t, "")
	s.want(s.ask(batch, s.token, lines(append(withSecret("leak", 2), sinktest.Sample("kept", 1))...)), http.StatusOK, "stored")
	s.stop()
	// The purge sees no store, and the store has no record of a sweep, as in an earlier release.
	store, aside := filepath.Join(s.Home, "data", "nats"), filepath.Join(t.TempDir(), "nats")
	if err := os.Rename(store, aside); err != nil {
		t.Fatal(err)
	}
	s.Run("purge", "--text", secret, "--apply")
	if err := os.Rename(aside, store); err != nil {
		t.Fatal(err)
	}
	if err := os.Remove(filepath.Join(store, "swept.json")); err != nil && !os.IsNotExist(err) {
		t.Fatal(err)
	}
	s.start("--nats-listen", "127.0.0.1:0")
	s.wantSecretGone()
	s.wantInStream("kept")
	s.stop()
}

func TestAPurgeFindsWhatOnlyTheStreamHas(t *testing.T) {
	testenv.Slow(t)
	s := startStreamServer(t, `capture.exclude_projects = ["hidden"]`)
	excluded := withSecret("excluded", 1)[0]
	excluded.Project = "hidden"
	js, err := jetstream.New(s.connect(), jetstream.WithDefaultTimeout(natstest.Patience))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := js.Publish(t.Context(), "hookledger.v1.0.generic.bad.error", []byte("no envelope, "+secret)); err != nil {
		t.Fatal(err)
	}
	s.publish(excluded, sinktest.Sample("kept", 1))
	s.awaitTurn("kept: prompt 1") // by when the bad message is a dead letter too

	if out := s.Run("purge", "--text", secret, "--apply"); !strings.Contains(out, "erased 3 messages from the embedded stream") {
		t.Errorf("purge said %s", out)
	}
	s.wantSecretGone()
	s.wantInStream("kept")
	s.stop()
}

func TestAPurgeReachesExpiredMessagesThatAreStillInAFile(t *testing.T) {
	testenv.Slow(t)
	s := startStreamServer(t, "[serve.nats.stream]\nmax_age = \"3s\"\nduplicate_window = \"1s\"")
	s.want(s.ask(batch, s.token, lines(withSecret("leak", 1)...)), http.StatusOK, "stored")
	s.awaitPublished(s.token, 1)
	stream, n := openStream(t, s.connect()), 0
	natstest.Eventually(t, "it has expired, and later messages keep its file", func() bool {
		n++
		_, err := stream.Append(t.Context(), []event{sinktest.Sample("later", n)})
		time.Sleep(200 * time.Millisecond)
		return err == nil && !slices.Contains(sessionsIn(t, stream), "leak")
	})
	s.Run("purge", "--text", secret, "--apply")
	s.wantSecretGone()
	s.stop()
}

func TestAPurgedEventThatIsPublishedAgainIsErasedAgain(t *testing.T) {
	testenv.Slow(t)
	for _, n := range []int{1, 100} {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			s := startStreamServer(t, "")
			events := withSecret("leak", n)
			s.want(s.ask(batch, s.token, lines(events...)), http.StatusOK, "stored")
			s.Run("purge", "--text", secret, "--apply")
			s.publish(append(events, sinktest.Sample("kept", 1))...)
			s.awaitTurn("kept: prompt 1")
			natstest.Eventually(t, "the copies are erased", func() bool { return !s.holdsSecret() })
			s.stop()
			s.wantSecretGone()
			s.start("--nats-listen", "127.0.0.1:0")
			s.wantInStream("kept")
			s.stop()
		})
	}
}

func TestRetentionReachesTheStream(t *testing.T) {
	testenv.Slow(t)
	s := startStreamServer(t, "")
	recent := sinktest.Sample("recent", 1)
	recent.OccurredAt = time.Now()
	old := withSecret("old", 50)
	for i := range old {
		old[i].OccurredAt = time.Now().AddDate(-1, 0, 0)
	}
	s.want(s.ask(batch, s.token, lines(append(old, recent)...)), http.StatusOK, "stored")
	s.stop()
	s.Write(".hookledger/config.toml", `retention.max_age = "30d"`)
	s.start("--nats-listen", "127.0.0.1:0")
	natstest.Eventually(t, "the server's own sync has erased them", func() bool { return len(turnsIn(s.Machine)) == 1 })
	s.Run("sync") // which waits for that one
	s.wantSecretGone()
	s.wantInStream("recent")
	s.stop()
}

func TestATrustedPurgeReachesTheStream(t *testing.T) {
	testenv.Slow(t)
	for _, way := range []string{"gateway", "stream"} {
		t.Run(way, func(t *testing.T) {
			s := startStreamServer(t, "")
			home := laptop(t, s.token, map[string]string{"gateway": s.url, "stream": s.natsURL}[way])
			say(home, secret, "kept")
			s.awaitTurn("main: kept")
			natstest.Eventually(t, "it is in the stream", s.holdsSecret)
			s.Write(".hookledger/config.toml", fmt.Sprintf("trust.purges = [%q]", home.Events()[0].Origin+"@dev"))
			home.Run("purge", "--text", secret, "--apply")
			home.Try("sync") // the purge may drop its connection
			natstest.Eventually(t, "it is erased", func() bool { return !s.holdsSecret() })
			s.Run("sync")
			s.wantSecretGone()
			say(home, "later")
			s.awaitTurn("main: later")
			s.stop()
		})
	}
}
