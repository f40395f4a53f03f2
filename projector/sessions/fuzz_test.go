package sessions

import (
	"bytes"
	"testing"
)

// A damaged block is refused, or else is one that could have been written.
func FuzzFacts(f *testing.F) {
	f.Add(appendFacts(nil, []*fact{{key: "a", seq: 1, prompt: "p"}, {key: "b", seq: 2, time: -5}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		facts, err := decodeFacts(string(data))
		if err != nil {
			return
		}
		written := appendFacts(nil, facts)
		if again, err := decodeFacts(string(written)); err != nil || !bytes.Equal(appendFacts(nil, again), written) {
			t.Errorf("they do not come back: %v", err)
		}
	})
}
