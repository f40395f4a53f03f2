package recorder_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/hookledger/hookledger/sinks/jsonl/recorder"
	"github.com/hookledger/hookledger/sinks/sinktest"
)

func ExampleRecorder_Record() {
	home, err := os.MkdirTemp("", "home")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(home)
	r := recorder.New(home, recorder.Options{})
	for range 2 { // a double firing
		e := sinktest.Sample("s1", 1)
		fmt.Println(r.Record(context.Background(), &e, false))
	}
	// Output:
	// stored <nil>
	// duplicate <nil>
}
