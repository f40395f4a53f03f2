package envelope

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/oklog/ulid/v2"
)

func fullJSON(t testing.TB) string {
	t.Helper()
	b, err := os.ReadFile("testdata/full.json")
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(b))
}

func parse(t testing.TB, text string) (e HookEventEnvelope) {
	t.Helper()
	if err := e.UnmarshalJSON([]byte(text)); err != nil {
		t.Fatal(err)
	}
	return e
}

func full(t testing.TB) HookEventEnvelope { return parse(t, fullJSON(t)) }

func encode(t testing.TB, e HookEventEnvelope) string {
	t.Helper()
	b, err := e.MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	return string(b)
}

// withUnknownFields adds a member to the end of every object of the envelope's own.
func withUnknownFields(text string) string {
	return strings.ReplaceAll(text, "}", `,"later":["SECRET",1e400]}`)
}

func TestEveryFieldSurvivesARoundTrip(t *testing.T) {
	for _, text := range []string{fullJSON(t), withUnknownFields(fullJSON(t)), `{"kind":"later.kind","data":{"later":{}}}`} {
		if got := encode(t, parse(t, text)); got != text {
			t.Errorf("got  %s\nwant %s", got, text)
		}
	}
}

// The struct tags document the format, so they must say what the codec does.
func TestCodecAgreesWithTheTags(t *testing.T) {
	type plain HookEventEnvelope
	var byTags plain
	if err := json.Unmarshal([]byte(fullJSON(t)), &byTags); err != nil {
		t.Fatal(err)
	}
	if got := full(t); !reflect.DeepEqual(got, HookEventEnvelope(byTags)) {
		t.Errorf("codec: %+v\ntags:  %+v", got, byTags)
	}
	requireSet(t, reflect.ValueOf(byTags), "envelope")
}

func requireSet(t *testing.T, v reflect.Value, path string) {
	if v.IsZero() {
		t.Errorf("testdata/full.json does not set %s", path)
	} else if v.Kind() == reflect.Struct {
		for field, value := range v.Fields() {
			if field.IsExported() && field.Tag.Get("json") != "-" {
				requireSet(t, value, path+"."+field.Name)
			}
		}
	}
}

func TestDecodingErrors(t *testing.T) {
	for text, want := range map[string]string{
		`[]`:                                  "an envelope must be an object",
		`{"seq":"7"}`:                         "seq must be an integer below 2^53",
		`{"seq":1.5}`:                         "seq must be an integer below 2^53",
		`{"agent":"a","agent":"b"}`:           "agent must be given only once",
		`{"occurred_at":"yesterday"}`:         "occurred_at must be an RFC 3339 time",
		`{"data":{"tool":{"paths":[1]}}}`:     "paths must be a string",
		`{"data":{"tool":{"command":["x"]}}}`: "command must be a string",
		`{"id":"x"`:                           "unexpected end of JSON input",
	} {
		if err := new(HookEventEnvelope).UnmarshalJSON([]byte(text)); err == nil || err.Error() != want {
			t.Errorf("%s: error = %v, want %s", text, err, want)
		}
	}
	if _, err := (HookEventEnvelope{Raw: json.RawMessage("{\n")}).MarshalJSON(); err == nil {
		t.Error("a Raw that is not JSON was encoded")
	}
}

func TestContentIsReachedEverywhere(t *testing.T) {
	text := withUnknownFields(fullJSON(t))
	original := parse(t, text)
	rewritten, hide := original, func(s string) string { return strings.ReplaceAll(s, "SECRET", "x") }
	rewritten.Rewrite(hide, hide)
	if got := encode(t, rewritten); got != hide(text) {
		t.Errorf("Rewrite gave %s", got)
	}
	partial := original.MetadataOnly()
	if got := encode(t, partial); strings.Contains(got, "SECRET") || !strings.Contains(got, `"outcome":"failed","error":"failed","exit_code":0`) {
		t.Errorf("MetadataOnly gave %s", got)
	}
	if got := encode(t, original); got != text {
		t.Errorf("the original changed to %s", got)
	}
}

func TestNewID(t *testing.T) {
	now := time.UnixMilli(1798170552532)
	id, err := ulid.ParseStrict(NewID(now))
	if err != nil || !id.Timestamp().Equal(now) || NewID(now) == NewID(now.Add(0)) {
		t.Errorf("NewID = %v, %v", id, err)
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add(withUnknownFields(fullJSON(f)))
	f.Add(` { "data" : { "x" : [ ] , "tool" : { "edits" : [ { } ] } } } `)
	f.Fuzz(func(t *testing.T, text string) {
		var e HookEventEnvelope
		if e.UnmarshalJSON([]byte(text)) != nil || e.Validate() != nil {
			return
		}
		once := encode(t, e)
		if twice := encode(t, parse(t, once)); twice != once || strings.Contains(once, "\n") {
			t.Fatalf("encoded as %s, then as %s", once, twice)
		}
	})
}
