package sinks_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/sinktest"
)

// printer is a transport: it may be given an event twice, and prints it twice.
type printer struct{}

func (printer) Append(_ context.Context, batch []envelope.HookEventEnvelope) ([]sinks.Result, error) {
	results := make([]sinks.Result, len(batch))
	for i, e := range batch {
		if e.Partial {
			results[i] = sinks.Result{Outcome: sinks.Refused, Reason: errors.New("it has no content")}
			continue
		}
		if _, err := fmt.Println(e.SessionID, e.Seq); err != nil {
			return nil, err
		}
		results[i].Outcome = sinks.Stored
	}
	return results, nil
}

func ExampleSink() {
	var sink sinks.Sink = printer{}
	e := sinktest.Sample("s1", 1)
	fmt.Println(sink.Append(context.Background(), []envelope.HookEventEnvelope{e, e.MetadataOnly()}))
	// Output:
	// s1 1
	// [{stored <nil>} {refused it has no content}] <nil>
}
