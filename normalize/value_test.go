package normalize

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/testenv"
)

func value(t testing.TB, text string) Value {
	t.Helper()
	v, err := Decode([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestDecodeLimits(t *testing.T) {
	testenv.Slow(t)
	nested := func(depth int) string {
		return `{"a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + `}`
	}
	sized := func(size int) string { return `{}` + strings.Repeat(" ", size-2) }
	for name, c := range map[string]struct {
		text string
		want error
	}{
		"deepest":    {nested(MaxDepth), nil},
		"too deep":   {nested(MaxDepth + 1), ErrTooDeep},
		"largest":    {sized(MaxPayload), nil},
		"too large":  {sized(MaxPayload + 1), ErrTooLarge},
		"only space": {"\ufeff \r\n", ErrEmpty},
		"an array":   {`[{}]`, ErrNotObject},
		"null":       {`null`, ErrNotObject},
	} {
		if _, err := Decode([]byte(c.text)); !errors.Is(err, c.want) {
			t.Errorf("%s: error = %v, want %v", name, err, c.want)
		}
	}
}

func TestRefusalsNameTheLimits(t *testing.T) {
	for err, limit := range map[error]string{ErrTooLarge: fmt.Sprintf(" %d MiB", MaxPayload>>20), ErrTooDeep: fmt.Sprintf(" %d levels", MaxDepth)} {
		if !strings.HasSuffix(err.Error(), limit) {
			t.Errorf("%q does not end in %q", err, limit)
		}
	}
}

func TestLookups(t *testing.T) {
	for _, padding := range []int{0, 2 * largeValue} { // a large object is read by other code
		v := value(t, fmt.Sprintf(`{"pad":%q,"none":null,"empty":"","n":7,"a":{"list":["x",{"b":"y"}]},"wrapped":" {\"k\":2}",
			"content":[{"type":"text","text":"one"},{"type":"image"},{"type":"thinking","text":"hm"},{"text":"ours","synthetic":true},"two"]}`,
			strings.Repeat("p", padding)))
		env := func(name string) string { return map[string]string{"SET": "env"}[name] }
		for i, c := range [][2]string{
			{v.Get("missing", "none", "empty", "n").String(), "7"},
			{v.Get("a.list.1.b").String(), "y"},
			{v.Get("a.list.2", "a.list.-1", "a.list.b", "n.x").JSON(), ""},
			{fmt.Sprint(v.Has("none"), v.Has("missing")), "true false"},
			{v.Get("wrapped").Unwrap().Get("k").String(), "2"},
			{v.Get("content").Text(), "one\ntwo"},
			{v.Without("pad", "none", "empty", "a.list", "wrapped", "content", "x.y").JSON(), `{"n":7,"a":{}}`},
			{v.Keeping("a.list", Value.IsString).Get("a").JSON(), `{"list":["x"]}`},
			{Sources{"none", "$UNSET", "$SET", "=fixed"}.Resolve(v, env), "env"},
			{Sources{"$SET", "=fixed"}.Resolve(v, nil), "fixed"},
		} {
			if c[0] != c[1] {
				t.Errorf("padding %d, case %d: got %q, want %q", padding, i, c[0], c[1])
			}
		}
	}
}

func TestTime(t *testing.T) {
	want := time.Date(2026, 12, 25, 3, 49, 12, 532e6, time.UTC)
	for _, text := range []string{
		`"2026-12-25T03:49:12.532Z"`, `"2026-12-25T05:49:12.532999+02:00"`, `"2026-12-25 03:49:12.532"`,
		`1798170552532`, `"1798170552532"`, `1798170552.532`, `1798170552532000`, `1798170552532000000`,
	} {
		if got := newValue(text).Time(); !got.Equal(want) {
			t.Errorf("Time(%s) = %v", text, got)
		}
	}
	for _, text := range []string{`0`, `-5`, `1e300`, `"NaN"`, `"soon"`, `"0001-01-01T00:00:00Z"`, `{}`} {
		if got := newValue(text).Time(); !got.IsZero() {
			t.Errorf("Time(%s) = %v, want none", text, got)
		}
	}
}

func Example() {
	payload, err := Decode([]byte("\ufeff{\"extra\": {\"command\": \"psql postgres://app:hunter22@db/shop\"}}\r\n"))
	if err != nil {
		panic(err)
	}
	fmt.Println(Redactor{}.Text(Sources{"command", "extra.command"}.Resolve(payload, nil)))
	// Output: psql postgres://app:[REDACTED:password]@db/shop
}

func TestMembersBeyondTheIndexAreFound(t *testing.T) {
	v, err := Decode([]byte(`{"first":1,` + strings.Repeat(`"a":0,`, maxIndexed) + `"last":2}`))
	if err != nil || v.Get("first").String() != "1" || v.Get("last").String() != "2" || v.Has("other") {
		t.Errorf("first = %s, last = %s, error %v", v.Get("first").JSON(), v.Get("last").JSON(), err)
	}
}

func TestALargeArrayGivesAllOfItsElementsEachTime(t *testing.T) {
	for _, length := range []int{1, maxIndexedElements - 1, maxIndexedElements, maxIndexedElements + 1} {
		padded := `{"pad":"` + strings.Repeat(" ", largeValue) + `"},`
		v := newValue("[" + strings.Repeat(padded, length-1) + `{"last":true,` + padded[1:len(padded)-1] + "]")
		for range 2 {
			elements := slices.Collect(v.Elements())
			if len(elements) != length || !v.Get(fmt.Sprint(length-1, ".last")).Bool() || v.Has("pad") {
				t.Errorf("%d of %d elements, or the wrong ones", len(elements), length)
			}
		}
	}
}
