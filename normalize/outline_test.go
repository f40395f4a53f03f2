package normalize

import (
	"strings"
	"testing"
)

func TestOutline(t *testing.T) {
	deep := strings.Repeat("[", 600) + `"]\"["` + strings.Repeat("]", 600)
	shallow := strings.Repeat("[", outlineDepth-1) + "null" + strings.Repeat("]", outlineDepth-1)
	for payload, want := range map[string]string{
		`{"a":` + deep + `,"b":"c"}`: `{"a":` + shallow + `,"b":"c"}`,
		`{"a":` + deep[:603]:         `{"a":` + shallow + `}`,
		`{"a":{"b":"c d`:             `{"a":{"b":"c d"}}`,
		`{"a":"b\`:                   `{"a":"b"}`,
		`{"a":"b\u00`:                `{"a":"b"}`,
		`{"a":"b\\u0`:                `{"a":"b\\u0"}`,
		`{"a":[1,{"b":"},"}],"c`:     `{"a":[1,{"b":"},"}]}`,
		`{"a":1,"b":tr`:              `{"a":1}`,
		`{"a":{"b":`:                 `{"a":{}}`,
		`["a"`:                       "",
		"":                           "",
	} {
		if got := Outline([]byte(payload)).JSON(); got != want {
			t.Errorf("Outline(%.40s) = %s, want %s", payload, got, want)
		}
	}
}

// Wherever an object is cut, what is left is an object.
func FuzzOutline(f *testing.F) {
	f.Add(`{"a":[1.5e3,true,{"b":"é\u00e9\\\""}], "c" : null}`)
	f.Fuzz(func(t *testing.T, text string) {
		_, err := Decode([]byte(text))
		isPlainObject := err == nil && text[0] == '{' && !strings.Contains(text, "\x00")
		for end := 1; end <= min(len(text), 300); end++ {
			if got := Outline([]byte(text[:end])); isPlainObject && !got.IsObject() {
				t.Fatalf("nothing is left of %q", text[:end])
			}
		}
	})
}
