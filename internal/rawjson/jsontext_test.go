package rawjson

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

var repairCases = []struct{ in, want, err string }{
	{in: " {\r\n \"a\" : [ 1 , -2.50e+3, true, null ] }\r\n", want: `{"a":[1,-2.50e+3,true,null]}`},
	{in: `{"n":12345678901234567890123}`, want: `{"n":12345678901234567890123}`},
	{in: "\"a\nb\x00\x1b\"", want: `"a\nb\u0000\u001b"`},
	{in: `"\ud83d x \ude00 \ud83d\ude00"`, want: "\"\ufffd x \ufffd \U0001F600\""},
	{in: "\"a\xff\xfeb\"", want: "\"a\ufffd\ufffdb\""},
	{in: `"\u0041\/\u00e9\b"`, want: `"A/é\u0008"`},
	{in: "\"\u2028\u009b\x7f\"", want: `"\u2028\u009b\u007f"`},
	{in: `"ends in \\"`, want: `"ends in \\"`},
	{in: ``, err: "unexpected end of JSON input"},
	{in: `{"a":"b`, err: "unexpected end of JSON input"},
	{in: `{"a":"b\u00`, err: "unexpected end of JSON input"},
	{in: `{"a":tru`, err: "unexpected end of JSON input"},
	{in: `{"a":1,}`, err: "invalid JSON at byte 8"},
	{in: `{"a":01}`, err: "invalid JSON at byte 7"},
	{in: `{"a":"\q"}`, err: "invalid JSON at byte 7"},
	{in: `{} {}`, err: "invalid JSON at byte 4"},
}

func TestRepair(t *testing.T) {
	for _, c := range repairCases {
		got, err := Repair(nil, c.in, 8)
		switch {
		case c.err != "" && (err == nil || err.Error() != c.err):
			t.Errorf("Repair(%q) error = %v, want %s", c.in, err, c.err)
		case c.err == "" && (err != nil || string(got) != c.want):
			t.Errorf("Repair(%q) = %s, %v; want %s", c.in, got, err, c.want)
		}
	}
}

func TestDepthLimit(t *testing.T) {
	nested := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	if err := Valid(nested(5), 5); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if err := Valid(nested(6), 5); !errors.Is(err, ErrTooDeep) {
		t.Errorf("past the limit: %v, want ErrTooDeep", err)
	}
}

func TestCanonical(t *testing.T) {
	got := Canonical(`{"b":[{"z":1,"y":{}},3,2],"a":{"d":"}","c":[]}}`)
	if want := `{"a":{"c":[],"d":"}"},"b":[{"y":{},"z":1},3,2]}`; got != want {
		t.Errorf("Canonical = %s, want %s", got, want)
	}
}

func TestRewriteSeesTheSurroundings(t *testing.T) {
	got := Rewrite(`{"a":["x",{"b":7},"y"],"c":true,"d":"z"}`, func(s Scalar) string {
		if s.IsName {
			return s.Text
		}
		return s.Name + "/" + s.Text
	})
	if want := `{"a":["a/x",{"b":"b/7"},"a/y"],"c":true,"d":"d/z"}`; got != want {
		t.Errorf("Rewrite = %s, want %s", got, want)
	}
}

func TestRewriteLeaves(t *testing.T) {
	got := RewriteLeaves(`{"a":[{"b":"]"},[1]],"c":{}}`, func(name, leaf string) string { return `[` + leaf + `,"` + name + `"]` })
	if want := `{"a":[[{"b":"]"},"a"],[[1],"a"]],"c":[{},"c"]}`; got != want {
		t.Errorf("RewriteLeaves = %s, want %s", got, want)
	}
}

// FuzzAgainstStandardLibrary takes encoding/json as the judge of what is valid
// and of what it means.
func FuzzAgainstStandardLibrary(f *testing.F) {
	for _, c := range repairCases {
		f.Add(c.in)
	}
	f.Fuzz(func(t *testing.T, s string) {
		strict := json.Valid([]byte(s)) && utf8.ValidString(s)
		if err := Valid(s, 10000); (err == nil) != strict {
			t.Fatalf("Valid(%q) = %v, but encoding/json says valid = %v", s, err, strict)
		}
		out, err := Repair(nil, s, 10000)
		if err != nil {
			if strict {
				t.Fatalf("Repair(%q): %v", s, err)
			}
			return
		}
		want := decode(t, string(out))
		if got := walk(string(out)); !reflect.DeepEqual(got, want) {
			t.Fatalf("walking %s gave %v, want %v", out, got, want)
		}
		if strict && (!reflect.DeepEqual(decode(t, s), want) || !reflect.DeepEqual(walk(strings.TrimSpace(s)), want)) {
			t.Fatalf("Repair(%q) = %s, which means something else", s, out)
		}
		sorted := Canonical(string(out))
		if len(sorted) != len(out) || Canonical(sorted) != sorted {
			t.Fatalf("Canonical(%s) = %s, which is not stable", out, sorted)
		}
		if strict && !hasTwins(sorted) && !reflect.DeepEqual(decode(t, sorted), want) {
			t.Fatalf("Canonical(%s) = %s, which means something else", out, sorted)
		}
		decode(t, Rewrite(sorted, func(s Scalar) string { return s.Text + `"` }))
	})
}

func decode(t *testing.T, s string) (v any) {
	t.Helper()
	d := json.NewDecoder(strings.NewReader(s))
	d.UseNumber()
	if err := d.Decode(&v); err != nil {
		t.Fatalf("%s: %v", s, err)
	}
	return v
}

func walk(s string) any {
	switch s[0] {
	case '{':
		object := map[string]any{}
		for name, value := range Members(s) {
			object[name] = walk(value)
		}
		return object
	case '[':
		array := []any{}
		for value := range Elements(s) {
			array = append(array, walk(value))
		}
		return array
	case '"':
		return Unquote(s)
	case 't', 'f':
		return s == "true"
	case 'n':
		return nil
	}
	return json.Number(s)
}

// hasTwins reports whether any object has two members of one name, whose order then matters.
func hasTwins(value string) bool {
	seen := map[string]bool{}
	for name, member := range Members(value) {
		if seen[name] || hasTwins(member) {
			return true
		}
		seen[name] = true
	}
	for element := range Elements(value) {
		if hasTwins(element) {
			return true
		}
	}
	return false
}
