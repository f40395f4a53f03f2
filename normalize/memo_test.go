package normalize

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unsafe"

	"github.com/hookledger/hookledger/envelope"
)

func TestAMemoChangesNoResult(t *testing.T) {
	custom, _ := NewRedactor(`ACME-\d+`)
	withMemo := custom.WithMemo()
	// The document is also given as text, which the rules read in another way.
	const document = `{"argv":["login","--password","hunter22x"],"customer":"ACME-7"}`
	for i := range 8 {
		filler := fmt.Sprint(i, strings.Repeat(" word", memoBytes/16)) // which makes the memo start again
		sample := envelope.HookEventEnvelope{SessionID: "ACME-1"}
		sample.Data.Tool = envelope.Tool{Command: "API_KEY=hunter22x make", Input: []byte(document), Error: document, Output: filler}
		for _, pair := range [][2]Redactor{{withMemo.BuiltIn(), {}}, {withMemo, custom}} {
			got, want := sample, sample
			pair[0].Envelope(&got)
			pair[1].Envelope(&want)
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("round %d: got %.200v, want %.200v", i, got.Data.Tool, want.Data.Tool)
			}
		}
	}
	if held := withMemo.texts.bytes; held > 2*memoBytes {
		t.Errorf("the memo holds %d bytes", held)
	}
}

func TestAMemoKeepsNoPayloadInMemory(t *testing.T) {
	payload := strings.Repeat("id ", 100)
	e := envelope.HookEventEnvelope{SessionID: payload[:2], Cwd: payload[:5]}
	Redactor{}.WithMemo().Envelope(&e)
	for _, field := range []string{e.SessionID, e.Cwd} {
		if unsafe.StringData(field) == unsafe.StringData(payload) {
			t.Errorf("%q is still a part of the payload", field)
		}
	}
}
