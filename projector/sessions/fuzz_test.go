package sessions

import (
	"bytes"
	"reflect"
	"slices"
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

func FuzzState(f *testing.F) {
	var full state
	fill(reflect.ValueOf(&full).Elem(), new(int64))
	f.Add(encode(nil, &full))
	f.Fuzz(func(t *testing.T, data []byte) {
		var read, again state
		if decode(string(data), &read) != nil {
			return
		}
		written := encode(nil, &read)
		if err := decode(string(written), &again); err != nil || !bytes.Equal(encode(nil, &again), written) {
			t.Errorf("it does not come back: %v", err)
		}
	})
}

func FuzzWorks(f *testing.F) {
	f.Add(appendWorks(nil, []work{{tallyKey{7, "model", "Bash"}, tally{turns: 2, Counts: Counts{ToolMS: -5}}}, {}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		works, err := decodeWorks(nil, string(data))
		if err != nil {
			return
		}
		if again, err := decodeWorks(nil, string(appendWorks(nil, works))); err != nil || !slices.Equal(again, works) {
			t.Errorf("they do not come back: %v", err)
		}
	})
}
