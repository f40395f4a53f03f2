package embedded

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/sinks/nats"
	"github.com/hookledger/hookledger/sinks/sinktest"
)

var nothing = jsonl.Selection{Match: func(*envelope.HookEventEnvelope) bool { return false }}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// filledStore has events 1 to 3, each in a session of its own, in its ledger and its stream.
func filledStore(t *testing.T) Store {
	home := t.TempDir()
	ledger, err := jsonl.Open(home, jsonl.Options{})
	check(t, err)
	events := []envelope.HookEventEnvelope{sinktest.Sample("a", 1), sinktest.Sample("b", 2), sinktest.Sample("c", 3)}
	_, err = ledger.Append(t.Context(), events)
	check(t, err)
	s := Store{Home: home, Ledger: ledger}
	check(t, s.withPrivateServer(t.Context(), func(conn *natsgo.Conn) error {
		stream, err := nats.New(conn, nats.Options{})
		check(t, err)
		_, err = stream.Append(t.Context(), events)
		return err
	}))
	return s
}

func (s Store) withStream(t *testing.T, use func(jetstream.Stream) error) {
	t.Helper()
	check(t, s.withPrivateServer(t.Context(), func(conn *natsgo.Conn) error { return eachStream(t.Context(), conn, use) }))
}

// opened returns the messages that serve would find after opening the store.
func (s Store) opened(t *testing.T) (all []message) {
	t.Helper()
	release, err := s.Open(t.Context(), nothing, func() error {
		s.withStream(t, func(stream jetstream.Stream) error {
			return scan(t.Context(), stream, 0, func(batch []message) error {
				all = append(all, batch...)
				return nil
			})
		})
		return nil
	})
	check(t, err)
	release()
	return all
}

func TestOpenFinishesAPurgeThatWasKilledBeforeTheStream(t *testing.T) {
	s := filledStore(t)
	before := s.opened(t)
	check(t, s.BeginPurge())
	_, err := s.Ledger.Purge(t.Context(), jsonl.Selection{Query: jsonl.Query{Session: "b"}}, before[0].stored)
	check(t, err)
	if after := s.opened(t); len(after) != 2 || after[0].seq != 1 || after[1].seq != 3 {
		t.Errorf("the stream has %v", after)
	}
}

func TestOpenFinishesARewriteThatWasKilled(t *testing.T) {
	s := filledStore(t)
	before := s.opened(t)
	s.withStream(t, func(stream jetstream.Stream) error { return s.rewrite(t.Context(), stream, []uint64{2}) })
	check(t, os.RemoveAll(filepath.Join(streamsDir(s.Dir()), "HOOKLEDGER", messagesDir)))

	same := func(a, b message) bool {
		return a.seq == b.seq && a.stored.Equal(b.stored) && a.Subject() == b.Subject() &&
			slices.Equal(a.Data(), b.Data()) && a.Headers().Get(jetstream.MsgIDHeader) == b.Headers().Get(jetstream.MsgIDHeader)
	}
	if after := s.opened(t); !slices.EqualFunc(after, []message{before[0], before[2]}, same) {
		t.Errorf("the stream has %v", after)
	}
}
