package hook

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/hookledger/hookledger/normalize"
)

// How long the hook waits on a host that does not close stdin.
const (
	closeWait = 100 * time.Millisecond  // once the payload is whole
	quietWait = 1500 * time.Millisecond // for more of it, after closeWait
	totalWait = 3 * time.Second         // in all
)

// readPayload returns what came on stdin, or just over normalize.MaxPayload
// bytes of it. The error is for the log; the bytes are to be used regardless.
func readPayload(read func(p []byte, wait time.Duration) (int, error)) ([]byte, error) {
	payload, end := make([]byte, 0, 8<<10), time.Now().Add(totalWait)
	for wait := closeWait; len(payload) <= normalize.MaxPayload; {
		if len(payload) == cap(payload) {
			size := 8 * len(payload)
			if size > 1<<20 {
				size = normalize.MaxPayload + 1 // pages cost nothing until they are used, and copies do
			}
			payload = append(make([]byte, 0, size), payload...)
		}
		n, err := read(payload[len(payload):cap(payload)], min(wait, time.Until(end)))
		payload = payload[:len(payload)+n]
		switch {
		case err == nil:
			wait = closeWait
		case errors.Is(err, io.EOF):
			return payload, nil
		case !errors.Is(err, os.ErrDeadlineExceeded):
			return payload, fmt.Errorf("read stdin: %w", err)
		case wait == quietWait:
			return payload, errors.New("stdin was neither finished nor closed")
		default:
			if _, err := normalize.Decode(payload); err == nil {
				return payload, nil
			}
			wait = quietWait
		}
	}
	// Take the rest for a moment, so that the host does not meet a broken pipe.
	rest, end := make([]byte, 64<<10), time.Now().Add(time.Second)
	for {
		if _, err := read(rest, min(closeWait, time.Until(end))); err != nil {
			return payload, nil //nolint:nilerr // Process reports the size
		}
	}
}
