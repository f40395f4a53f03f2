package remote_test

import (
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/natstest"
	"github.com/hookledger/hookledger/sinks/sinktest"
)

func TestEventsRecordedDuringAnOutageArriveAfterIt(t *testing.T) {
	testenv.Slow(t)
	if runtime.GOOS == "windows" {
		t.Skip("it sends SIGTERM")
	}
	t.Parallel()
	node := natstest.NewNodes(t, 1)[0]
	ann, bob := member(t, sink(strings.Replace(node.URL, "//", "//dev:hunter22x@", 1))), member(t)
	var stdout strings.Builder
	consumer := bob.Command("hookledger", "consume", "--from", node.URL)
	consumer.Stdout = &stdout
	if err := consumer.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = consumer.Process.Kill(), consumer.Wait() }() // if the test fails

	say(ann, "first", "second")
	out := ann.Try("sync")
	want(t, "sync's status", out.Status, 1)
	wantIn(t, out.Stdout+out.Stderr, "indexed 2 new events", node.URL+" is behind: no NATS server answers")
	wantIn(t, ann.Try("doctor").Stdout, "sink-behind", "2 events behind")

	node.Start()
	ann.Run("rebuild")
	wantIn(t, ann.Run("sync", "--dry-run"), "would send 2 events")
	ann.AllowSyncs()
	say(ann, "third")
	natstest.Eventually(t, "they arrive", func() bool { return prompts(bob) == "first, second, third" })

	node.Kill()
	say(ann, "fourth")
	natstest.Eventually(t, "the failure is logged", func() bool { return len(home.ReadLog(ann.Home)) > 0 })
	node.Start()
	say(ann, "fifth")
	natstest.Eventually(t, "they arrive", func() bool { return prompts(bob) == "fifth, first, fourth, second, third" })

	if err := consumer.Process.Signal(syscall.SIGTERM); err != nil || consumer.Wait() != nil {
		t.Errorf("stopping the consumer: %v, %v", err, consumer.ProcessState)
	}
	wantIn(t, stdout.String(), "consumed ")
	logged, _ := os.ReadFile(filepath.Join(ann.Home, "data", "errors.log"))
	if shown := string(logged) + out.Stderr + ann.Run("config", "show") + ann.Try("doctor").Stdout; strings.Contains(shown, "hunter22x") {
		t.Errorf("the password is shown:\n%s", shown)
	}
}

func TestASilentServerHoldsUpNeitherHooksNorOtherSinks(t *testing.T) {
	t.Parallel()
	silent, err := net.Listen("tcp", testenv.ReserveAddress(t)) // connections wait in its backlog
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	ann := member(t, sink("nats://"+silent.Addr().String()), sink("file://copy.jsonl"))
	ann.AllowSyncs()
	for _, prompt := range []string{"first", "second"} {
		say(ann, prompt)
		natstest.Eventually(t, "the other sink has it", func() bool {
			copied, _ := os.ReadFile(filepath.Join(ann.Home, "copy.jsonl")) // it may not be there yet
			return strings.Contains(string(copied), prompt)
		})
		wantIn(t, ann.Run("sessions"), prompt)
	}
}

func TestAStreamThatWasDeletedIsFilledAgain(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	url := natstest.Start(t).ClientURL()
	js, err := jetstream.New(natstest.Connect(t, url))
	if err != nil {
		t.Fatal(err)
	}
	ann := member(t, strings.Replace(sink(url), `"all"`, `"2026-02-01"`, 1))
	line, _ := sinktest.Sample("january", 1).MarshalJSON()
	ann.Run("import", ann.Write("import.jsonl", string(line)+"\n"))
	say(ann, "first")
	ann.Run("sync")
	// By hand with nothing new, and as a hook would start it.
	for _, step := range []struct {
		want string
		sync func()
	}{
		{"first", func() { wantIn(t, ann.Try("sync").Stderr, "is a new one") }},
		{"first, second", func() {
			say(ann, "second")
			ann.Write(".hookledger/data/background.wanted", "")
			ann.Run("sync", "--background")
		}},
	} {
		if err := js.DeleteStream(t.Context(), "HOOKLEDGER"); err != nil {
			t.Fatal(err)
		}
		step.sync()
		reader := member(t)
		drain(t, reader, url)
		want(t, "prompts", prompts(reader), step.want)
		wantIn(t, ann.Run("sync"), "sent 0 events")
	}
}

func TestAConsumerRelaysPastASinkThatHangs(t *testing.T) {
	t.Parallel()
	url := natstest.Start(t).ClientURL()
	hanging, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer hanging.Close()
	bob := member(t, sink("http://"+hanging.Addr().String()), sink("file://copy.jsonl"))
	consumer := bob.Command("hookledger", "consume", "--from", url)
	if err := consumer.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = consumer.Process.Kill(), consumer.Wait() }()
	var held net.Conn
	for _, session := range []string{"first", "second", "third"} {
		publish(t, url, sinktest.Sample(session, 1))
		natstest.Eventually(t, "it is relayed", func() bool {
			copied, _ := os.ReadFile(filepath.Join(bob.Home, "copy.jsonl")) // it may not be there yet
			return strings.Contains(string(copied), session)
		})
		if held == nil {
			if held, err = hanging.Accept(); err != nil {
				t.Fatal(err)
			}
			defer held.Close()
		}
	}
	// The first request is still waiting for its answer.
	_ = held.SetReadDeadline(time.Now().Add(100 * time.Millisecond))
	if _, err := io.ReadAll(held); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("the other sink got its events only once this one was given up: %v", err)
	}
}
