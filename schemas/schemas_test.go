package schemas

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/envelope"
)

var oddValues = []string{
	`null`, `true`, `""`, `"x"`, `"X y"`, `"later.kind"`, `0`, `1`, `2`, `-1`, `1.0`, `1.5`, `1e3`, `1073741824`,
	`9007199254740991`, `9007199254740992`, `[]`, `[1]`, `["x"]`, `[{}]`, `{}`, `{"later":1}`,
	`"` + strings.Repeat("é", 128) + `"`, `"` + strings.Repeat("a", 129) + `"`,
	`"` + strings.Repeat("é", envelope.MaxID) + `"`, `"` + strings.Repeat("a", envelope.MaxID+1) + `"`,
	`"0123456789abcdef"`, `"0123456789ABCDEF0123456789ABCDEF"`, `"81JGFJJZ00ABCDEFGHJKMNPQRS"`, `"01JGFJJZ00ABCDEFGHJKMNPQRU"`,
	`"2026-01-02T03:04:05Z"`, `"2026-01-02T03:04:05.123456+02:00"`, `"2026-02-30T03:04:05Z"`, `"2026-01-02 03:04:05Z"`,
	`"2026-12-31T23:59:60Z"`, `"0001-01-01T00:00:00Z"`, `"2026-01-02t03:04:05z"`, `"2026-01-02T3:04:05Z"`,
	`"2026-01-02T03:04:05,5Z"`, `"2026-01-02T03:04:05+24:00"`,
}

// mutations yields the object with each member at each depth left out, and set
// to each odd value. So it does with the first item of each array.
func mutations(t *testing.T, object json.RawMessage, yield func(path string, mutated []byte)) {
	var items []json.RawMessage
	if json.Unmarshal(object, &items) == nil && len(items) > 0 {
		alone := func(path string, item []byte) { yield("0"+path, fmt.Appendf(nil, "[%s]", item)) }
		for _, value := range oddValues {
			alone(fmt.Sprintf(" = %.40s", value), []byte(value))
		}
		mutations(t, items[0], func(path string, mutated []byte) { alone("."+path, mutated) })
	}
	var members map[string]json.RawMessage
	if json.Unmarshal(object, &members) != nil {
		return
	}
	for name, original := range members {
		with := func(path string, value []byte) {
			changed := maps.Clone(members)
			changed[name] = value
			if value == nil {
				delete(changed, name)
			}
			b, err := json.Marshal(changed)
			if err != nil {
				t.Fatal(err)
			}
			yield(name+path, b)
		}
		with(" left out", nil)
		for _, value := range oddValues {
			with(fmt.Sprintf(" = %.40s", value), []byte(value))
		}
		mutations(t, original, func(path string, mutated []byte) { with("."+path, mutated) })
	}
}

func TestTheSchemaAndTheTypedCheckAgree(t *testing.T) {
	full, err := os.ReadFile("../envelope/testdata/full.json")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Decode(full); err != nil {
		t.Fatal(err)
	}
	verdicts := map[bool]int{}
	mutations(t, full, func(path string, line []byte) {
		_, typed := envelope.Decode(line)
		if schema := validate(line); (typed == nil) != (schema == nil) {
			t.Errorf("%s: typed check: %v; schema: %v", path, typed, schema)
		}
		verdicts[typed == nil]++
	})
	if verdicts[true] < 500 || verdicts[false] < 500 {
		t.Errorf("%d accepted and %d refused; want plenty of both", verdicts[true], verdicts[false])
	}
}

func ExampleDecode() {
	_, err := Decode([]byte(`{"schema_version":1,"id":"not a ULID"}`))
	fmt.Println(err)
	// Output: id must be a ULID
}
