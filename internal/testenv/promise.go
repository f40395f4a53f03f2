package testenv

import (
	"cmp"
	"encoding"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

// Promise compares what the code offers, a fact on each line, with a file in
// api/. A recorded line that is gone is a break. A new one has to be recorded,
// which UPDATE_API=1 does.
func Promise(t *testing.T, name string, offered []string) {
	t.Helper()
	path := filepath.Join(Root(), "api", name)
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	var recorded []string
	for line := range strings.Lines(string(content)) {
		recorded = append(recorded, strings.TrimRight(line, "\r\n"))
	}
	broken, added := Difference(recorded, offered), Difference(offered, recorded)
	if len(broken) > 0 {
		t.Errorf("api/%s lists these, which are gone; scripts may rely on them:\n%s", name, strings.Join(broken, "\n"))
	}
	switch {
	case len(added) == 0:
	case os.Getenv("UPDATE_API") == "":
		t.Errorf("api/%s lacks these. To add them, run this test with UPDATE_API=1:\n%s", name, strings.Join(added, "\n"))
	default:
		all := slices.Sorted(slices.Values(append(recorded, added...)))
		if err := os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// Difference returns the lines of a that b lacks, in order and once each.
func Difference(a, b []string) []string {
	have := map[string]bool{}
	for _, line := range b {
		have[line] = true
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(a), func(line string) bool { return have[line] }))))
}

// Fields returns the fields of a value as the "json" or "toml" tag spells them,
// by path, each with its type. In a path, [] stands for any element and * for
// any key.
func Fields(v any, tag string) map[string]string {
	fields := map[string]string{}
	addFields(fields, reflect.TypeOf(v), tag, "")
	delete(fields, "")
	return fields
}

func addFields(fields map[string]string, t reflect.Type, tag, path string) {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		addFields(fields, t.Elem(), tag, path)
	case t == reflect.TypeFor[time.Time]():
		fields[path] = "time"
	case t == reflect.TypeFor[json.RawMessage](), kind == reflect.Interface:
		fields[path] = "any"
	case kind == reflect.String, t.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		fields[path] = "string"
	case kind == reflect.Bool:
		fields[path] = "boolean"
	case kind >= reflect.Int && kind <= reflect.Uint64:
		fields[path] = "integer"
	case kind == reflect.Float64:
		fields[path] = "number"
	case kind == reflect.Slice:
		fields[path] = "array"
		addFields(fields, t.Elem(), tag, path+"[]")
	case kind == reflect.Map:
		fields[path] = "object"
		addFields(fields, t.Elem(), tag, path+".*")
	default:
		fields[path] = "object"
		for f := range t.Fields() {
			switch name, _, _ := strings.Cut(f.Tag.Get(tag), ","); {
			case f.Anonymous && name == "":
				addFields(fields, f.Type, tag, path)
			case f.IsExported() && name != "-":
				addFields(fields, f.Type, tag, strings.TrimPrefix(path+"."+cmp.Or(name, f.Name), "."))
			}
		}
	}
}

// Facts words fields for Promise, each after the prefix.
func Facts(prefix string, fields map[string]string) (facts []string) {
	for path, typ := range fields {
		facts = append(facts, prefix+path+" "+typ)
	}
	return facts
}
