package hookledger_test

import (
	"io"
	"strings"
	"testing"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

func BenchmarkLargePayload(b *testing.B) {
	for name, call := range map[string]string{
		"text":   `"Write","tool_input":{"file_path":"a","content":"` + strings.Repeat(`some line of text = 1\n`, 360_000) + `"}`,
		"values": `"Query","tool_input":{"rows":[` + strings.Repeat(`{"b":1,"a":"x"},`, 520_000) + `0]}`,
	} {
		b.Run(name, func(b *testing.B) {
			firing := hookledger.Firing{Agent: "claude", Event: "PreToolUse", Payload: []byte(`{"tool_name":` + call + `}`), Reply: io.Discard}
			b.SetBytes(int64(len(firing.Payload)))
			for b.Loop() {
				result, err := hookledger.Process(b.Context(), firing, hookledger.Options{Ledger: store.New(b.TempDir(), store.Options{})})
				if err != nil || result.Envelope.Blob.Bytes == 0 {
					b.Fatal(err)
				}
			}
		})
	}
}
