package store

import (
	"bytes"
	"maps"
	"testing"
	"time"

	"github.com/cespare/xxhash/v2"
)

// Any summary with a good checksum is refused, or is one that could have been written.
func FuzzSummary(f *testing.F) {
	frame := (&Summary{Last: time.UnixMilli(5), seqs: map[string]int64{"a": 1, "b": 2}, records: make([]lineRecord, 2)}).Frame()
	f.Add(frame[8 : len(frame)-8])
	f.Add(frame[8:24]) // cut off among its origins
	f.Fuzz(func(t *testing.T, body []byte) {
		header := le.AppendUint32(le.AppendUint32(nil, summaryMagic), uint32(len(body)+8))
		s, _, err := readSummary(bytes.NewReader(le.AppendUint64(append(header, body...), xxhash.Sum64(body))))
		if err != nil || len(body) > 1<<10 { // a longer origin is cut when it is written
			return
		}
		if again, _, err := readSummary(bytes.NewReader(s.Frame())); err != nil || !again.Last.Equal(s.Last) || !maps.Equal(again.seqs, s.seqs) {
			t.Errorf("%+v comes back as %+v, %v", s, again, err)
		}
	})
}
