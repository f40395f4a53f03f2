// Package protocol holds the part of the Agent Host Protocol that import, export
// and the live host use: its messages, states and actions, and the reducer that
// applies an action to a state.
//
// The types have the shape of version 1.0. Their For methods give the shape of an
// older [Version], and the fields that only such a version has say so.
package protocol

import (
	"bytes"
	"encoding/json"
	"time"

	"github.com/hookledger/hookledger/envelope"
)

// Encode returns a value as JSON on one line. Unlike json.Marshal, it leaves <, > and & as they are.
func Encode(v any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}

// Stamp returns a time as the protocol writes it.
func Stamp(t time.Time) string { return t.UTC().Format(envelope.TimeLayout) }

// Text is a string, or on the wire {"markdown": string}.
type Text struct {
	Value    string
	Markdown bool
}

// Plain returns a Text that is not marked as Markdown.
func Plain(text string) *Text { return &Text{Value: text} }

// String returns the text, which is empty for nil.
func (t *Text) String() string {
	if t == nil {
		return ""
	}
	return t.Value
}

type markedText struct {
	Markdown string `json:"markdown"`
}

// MarshalJSON implements json.Marshaler.
func (t *Text) MarshalJSON() ([]byte, error) {
	if t.Markdown {
		return Encode(markedText{t.Value})
	}
	return Encode(t.Value)
}

// UnmarshalJSON implements json.Unmarshaler.
func (t *Text) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("{")) {
		return json.Unmarshal(data, &t.Value)
	}
	var marked markedText
	err := json.Unmarshal(data, &marked)
	*t = Text{Value: marked.Markdown, Markdown: true}
	return err
}
