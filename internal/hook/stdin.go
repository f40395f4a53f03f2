package hook

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/normalize"
)

const (
	// closeWait is how long the hook waits for stdin to close, once the payload is whole.
	closeWait = 100 * time.Millisecond
	// terminalWait is how long it waits for a terminal, at which nobody may be typing.
	terminalWait = 1500 * time.Millisecond
	// answerTime is kept back from the host's timeout, to answer and record in.
	answerTime = 500 * time.Millisecond
)

// errGaveUp says that the event, and any command in it, was missed.
var errGaveUp = errors.New("gave up waiting for the rest of the payload on stdin, so its event is not recorded whole")

// payloadWait returns how long a firing's payload may take to arrive.
func payloadWait(registry adapters.Registry, agent, event string) time.Duration {
	timeout := adapters.DefaultTimeout
	if host := registry.Get(agent); host != nil && host.Timeout != nil {
		timeout = host.Timeout(event)
	}
	return timeout - answerTime
}

// An input is where a payload comes from.
type input interface {
	// read fails with os.ErrDeadlineExceeded if nothing comes in time.
	read(p []byte, wait time.Duration) (int, error)
	isTerminal() bool
}

type stdin struct{}

func (stdin) read(p []byte, wait time.Duration) (int, error) { return readWithin(os.Stdin, p, wait) }

func (stdin) isTerminal() bool {
	info, err := os.Stdin.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

// readPayload returns what came within a time, or just over normalize.MaxPayload
// bytes of it. The bytes are to be used even with an error.
func readPayload(in input, within time.Duration) ([]byte, error) {
	payload, end := make([]byte, 0, 8<<10), time.Now().Add(within)
	for stalled := false; len(payload) <= normalize.MaxPayload; {
		if len(payload) == cap(payload) {
			size := 8 * len(payload)
			if size > 1<<20 {
				size = normalize.MaxPayload + 1 // pages cost nothing until they are used, and copies do
			}
			payload = append(make([]byte, 0, size), payload...)
		}
		wait := time.Until(end)
		if !stalled {
			wait = min(wait, closeWait)
		} else if in.isTerminal() {
			wait = min(wait, terminalWait)
		}
		n, err := in.read(payload[len(payload):cap(payload)], wait)
		payload = payload[:len(payload)+n]
		switch {
		case err == nil:
			stalled = false
		case errors.Is(err, io.EOF):
			return payload, nil
		case !errors.Is(err, os.ErrDeadlineExceeded):
			return payload, fmt.Errorf("read stdin: %w", err)
		case stalled:
			return payload, errGaveUp
		case isWhole(payload):
			return payload, nil
		default:
			stalled = true
		}
	}
	// Take the rest for a moment, so that the host does not meet a broken pipe.
	rest, end := make([]byte, 64<<10), time.Now().Add(time.Second)
	for {
		if _, err := in.read(rest, min(closeWait, time.Until(end))); err != nil {
			return payload, nil //nolint:nilerr // Process reports the size
		}
	}
}

// isWhole reports whether a payload is one JSON value, to which nothing can be added.
func isWhole(payload []byte) bool {
	_, err := normalize.Decode(payload)
	return err == nil || errors.Is(err, normalize.ErrNotObject)
}
