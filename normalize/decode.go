// Package normalize does the host-neutral work on a payload: decoding it,
// reading fields from it, redacting it, fitting it into a line, and finding the
// project that it belongs to.
package normalize

import (
	"bytes"
	"errors"
	"strings"

	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/internal/textio"
)

// The limits on a payload.
const (
	MaxPayload = 64 << 20 // bytes
	MaxDepth   = 512      // levels of objects and arrays
)

// The reasons why Decode refuses a payload, besides a syntax error. They are
// spelled out because formatting them would slow the start of every hook.
var (
	ErrEmpty     = errors.New("the payload is empty")
	ErrNotObject = errors.New("the payload is not a JSON object")
	ErrTooLarge  = errors.New("the payload is larger than 64 MiB")
	ErrTooDeep   = errors.New("the payload is nested deeper than 512 levels")
)

// Decode reads a JSON object as hosts really send it: in UTF-8 or UTF-16, after
// any number of byte order marks, and with control characters, lone surrogates
// or invalid bytes inside its strings. An error never quotes the payload.
func Decode(payload []byte) (Value, error) {
	if len(payload) > MaxPayload {
		return Value{}, ErrTooLarge
	}
	text := rawjson.View(UTF8(payload)) // parse copies it
	if strings.TrimSpace(text) == "" {
		return Value{}, ErrEmpty
	}
	v, err := parse(text)
	switch {
	case errors.Is(err, rawjson.ErrTooDeep):
		return Value{}, ErrTooDeep
	case err != nil:
		return Value{}, err
	case !v.IsObject():
		return Value{}, ErrNotObject
	}
	return v, nil
}

// UTF8 returns a payload's text, which is the payload itself unless that is in another encoding.
func UTF8(payload []byte) []byte {
	if bytes.HasPrefix(payload, []byte("{\x00")) { // a PowerShell pipe may leave UTF-16's mark out
		payload = append([]byte{0xff, 0xfe}, payload...)
	}
	return textio.UTF8(payload)
}

func parse(text string) (Value, error) {
	compact, err := rawjson.Repair(nil, text, MaxDepth)
	if err != nil {
		return Value{}, err
	}
	return newValue(rawjson.View(compact)), nil
}
