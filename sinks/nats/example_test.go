package nats_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks/nats"
	"github.com/hookledger/hookledger/sinks/sinktest"
)

// Reading the stream takes nothing of hookledger's: only nats.go and encoding/json.
func Example_plainConsumer() {
	conn, stop := serverWithEvents()
	defer stop()

	js, err := jetstream.New(conn)
	if err != nil {
		log.Panic(err)
	}
	consumer, err := js.CreateOrUpdateConsumer(context.Background(), "HOOKLEDGER", jetstream.ConsumerConfig{
		Durable:       "turn-counter",
		FilterSubject: "hookledger.v1.*.*.*.turn_end", // any bucket, agent and session
	})
	if err != nil {
		log.Panic(err)
	}
	messages, err := consumer.Fetch(2)
	if err != nil {
		log.Panic(err)
	}
	seen := map[string]bool{} // delivery is at least once
	for m := range messages.Messages() {
		var e struct {
			Key     string `json:"idempotency_key"`
			Session string `json:"session_id"`
			Seq     int
			Data    struct{ Prompt string }
		}
		if json.Unmarshal(m.Data(), &e) == nil && !seen[e.Key] {
			seen[e.Key] = true
			fmt.Println(m.Subject(), e.Session, e.Seq, e.Data.Prompt)
		}
		if err := m.Ack(); err != nil {
			log.Panic(err)
		}
	}
	// Output:
	// hookledger.v1.9.generic.s1.turn_end s1 1 prompt 1
	// hookledger.v1.9.generic.s1.turn_end s1 2 prompt 2
}

// serverWithEvents starts a server that opens no port, and sends it two events.
func serverWithEvents() (conn *natsgo.Conn, stop func()) {
	dir := must(os.MkdirTemp("", "example"))
	s := must(server.NewServer(&server.Options{JetStream: true, StoreDir: dir, DontListen: true, NoSigs: true}))
	s.Start()
	if !s.ReadyForConnections(time.Minute) {
		log.Panic("the server did not start")
	}
	conn = must(natsgo.Connect("", natsgo.InProcessServer(s)))
	stream := must(nats.New(conn, nats.Options{}))
	must(stream.Append(context.Background(), []envelope.HookEventEnvelope{sinktest.Sample("s1", 1), sinktest.Sample("s1", 2)}))
	return conn, func() {
		conn.Close()
		s.Shutdown()
		_ = os.RemoveAll(dir)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}
