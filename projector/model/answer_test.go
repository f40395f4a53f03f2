package model

import (
	"errors"
	"testing"
)

func FuzzDecode(f *testing.F) {
	const schema Schema = `{"type":"object","required":["n"],"additionalProperties":false,"properties":{"n":{"type":"integer","minimum":1}}}`
	f.Add("<think>{</think> Here: ```json\n{\"n\": 2}\n```")
	f.Fuzz(func(t *testing.T, reply string) {
		var got struct{ N int }
		if err := schema.Decode(reply, &got); err == nil && got.N < 1 || err != nil && !errors.Is(err, ErrBadReply) {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}
