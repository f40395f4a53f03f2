package records

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/rawjson"
)

func texts(input string) (all []string) {
	for record, err := range All(strings.NewReader(input)) {
		var compact bytes.Buffer
		if err != nil || json.Compact(&compact, record.Text) != nil {
			all = append(all, "bad")
		} else {
			all = append(all, compact.String())
		}
	}
	return all
}

// Any input ends, and any object is found again however a tool has laid it out.
func FuzzAll(f *testing.F) {
	for _, seed := range []string{`{"a":{"b":[{},"}\n"]}}`, "[\n  {\n  },\n{\n", "\xff\xfe{\x00}\x00", "\x1f\x8b\x08", "\x28\xb5\x2f\xfd\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		texts(text)
		var object, indented bytes.Buffer
		if json.Compact(&object, []byte(text)) != nil || object.Bytes()[0] != '{' {
			return
		}
		one := object.String()
		if repaired, err := rawjson.Repair(nil, one, 100); err != nil || string(repaired) != one {
			return
		}
		array := "[" + one + "," + one + "]"
		if err := json.Indent(&indented, []byte(array), "", "\t"); err != nil {
			t.Fatal(err)
		}
		for _, form := range []string{one + "\r\n\n" + one, array, indented.String()} {
			if got := texts(form); !slices.Equal(got, []string{one, one}) {
				t.Errorf("%q gives %q", form, got)
			}
		}
	})
}
