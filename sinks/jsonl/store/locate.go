package store

import (
	"cmp"
	"context"
	"encoding/hex"
	"io"
	"os"
	"slices"
)

// Keys is a set of idempotency keys.
type Keys map[IndexKey]bool

// KeysOf parses idempotency keys, and leaves out any that is not valid.
func KeysOf(texts []string) Keys {
	keys := make(Keys, len(texts))
	for _, text := range texts {
		if key := parseKey(text); hex.EncodeToString(key[:]) == text {
			keys[key] = true
		}
	}
	return keys
}

// A Place is a line with a key. Its Offset holds only in the live file.
type Place struct {
	Key          IndexKey
	Line, Offset int64
}

// Locate returns the lines that have any of the keys, in order. It fails if the
// session has no live file, or if its key index is not available within a hook's timeout.
func (s *Store) Locate(ctx context.Context, ref Ref, keys Keys) (places []Place, err error) {
	if _, err := os.Stat(s.SessionPath(ref, LiveFile)); err != nil {
		return nil, err
	}
	if _, err := s.Origin(ctx); err != nil {
		return nil, err
	}
	err = s.withSession(ctx, ref, hookWait, func(session *session) error {
		for key := range keys {
			found, err := session.lookup(key)
			if err != nil {
				return err
			}
			for _, e := range found {
				places = append(places, Place{key, int64(e.Line), e.Offset})
			}
		}
		return nil
	})
	slices.SortFunc(places, func(a, b Place) int { return cmp.Compare(a.Line, b.Line) })
	return places, err
}

// LinesWith returns the lines of a compressed part that have any of the keys,
// in order and counted from its start.
func LinesWith(part io.ReaderAt, keys Keys) (lines []int64, err error) {
	var mayHave [1 << 12]bool // a filter that is far quicker than the map
	bucket := func(key []byte) uint16 { return (le.Uint16(key) ^ le.Uint16(key[14:])) % uint16(len(mayHave)) }
	for key := range keys {
		mayHave[bucket(key[:])] = true
	}
	_, records, err := readSummary(part)
	for line := range len(records) / lineRecordSize {
		record := records[line*lineRecordSize:]
		if mayHave[bucket(record)] && keys[IndexKey(record)] {
			lines = append(lines, int64(line))
		}
	}
	return lines, err
}

// MayHaveHookLines reports whether a compressed part has a line that came from a
// host's hooks, or has no valid summary to tell.
func MayHaveHookLines(part io.ReaderAt) bool {
	_, records, err := readSummary(part)
	for ; len(records) >= lineRecordSize; records = records[lineRecordSize:] {
		const kindOffset, fromHookBit = 20, 1
		if records[kindOffset]&fromHookBit != 0 {
			return true
		}
	}
	return err != nil
}
