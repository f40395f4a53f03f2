package config

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hbollon/go-edlib"
	"github.com/pelletier/go-toml/v2"

	"github.com/hookledger/hookledger/internal/textio"
	"github.com/hookledger/hookledger/internal/textx"
)

// decode reads TOML into the struct that target points to.
//
// An unknown key is an error where ignoring it could record what the user meant
// to keep out: if it looks like a misspelling, or stands among the privacy
// settings. Any other is a warning, so that a later version's config still works.
func decode(path string, source []byte, target any) (warnings []string, err error) {
	text := textOf(source)
	if !textx.IsText(text) {
		return nil, fmt.Errorf("%s: the file is not in UTF-8; save it as UTF-8", path)
	}
	err = toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(target)
	unknown, ok := errors.AsType[*toml.StrictMissingError](err)
	if !ok {
		if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := bad.Position()
			return nil, fmt.Errorf("%s:%d:%d: %s", path, line, column, explain(bad, reflect.TypeOf(target)))
		} else if err != nil {
			return nil, fmt.Errorf("%s: %s", path, strings.TrimPrefix(err.Error(), "toml: "))
		}
		return nil, nil
	}
	var tree map[string]any
	_ = toml.Unmarshal([]byte(text), &tree) // it has just parsed
	keys := unknownKeys(reflect.TypeOf(target), nil, tree)
	for i := range unknown.Errors {
		// The library's key leaves out any inline tables that it is in.
		key := []string(unknown.Errors[i].Key())
		if at := slices.IndexFunc(keys, func(whole []string) bool { return slices.Contains(key, whole[len(whole)-1]) }); at >= 0 {
			key = keys[at]
		}
		line, _ := unknown.Errors[i].Position()
		message := fmt.Sprintf("%s:%d: unknown key %q", path, line, strings.Join(key, "."))
		if nearest := nearestKey(reflect.TypeOf(target), key); nearest != "" {
			return nil, fmt.Errorf("%s: did you mean %q", message, nearest)
		}
		if key[0] == "prices" { // a price that is passed over would give a wrong cost
			return nil, fmt.Errorf("%s: %s", message, pricesForm)
		}
		if slices.Contains([]string{"capture", "redact", "retention", "sinks"}, key[0]) {
			return nil, fmt.Errorf("%s: [%s] has %s", message, key[0], strings.Join(keysOf(typeAt(reflect.TypeOf(target), key[:1])), ", "))
		}
		warnings = append(warnings, message)
	}
	return warnings, nil
}

// textOf gives a string of several lines the same value on any system.
func textOf(source []byte) string { return strings.ReplaceAll(textio.Decode(source), "\r\n", "\n") }

// unknownKeys returns the keys in a decoded value that have no place in a type.
func unknownKeys(root reflect.Type, at []string, value any) (keys [][]string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			keys = append(keys, unknownKeys(root, at, item)...)
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if known := append(slices.Clone(at), strings.ToLower(name)); typeAt(root, known) != nil { // the library ignores case
				if typeAt(root, at).Kind() == reflect.Map {
					known[len(at)] = name
				}
				keys = append(keys, unknownKeys(root, known, value[name])...)
			} else {
				keys = append(keys, append(slices.Clone(at), name))
			}
		}
	}
	return keys
}

// explain puts a wrong type in TOML's words, in place of Go's.
func explain(bad *toml.DecodeError, root reflect.Type) string {
	message := strings.TrimPrefix(bad.Error(), "toml: ")
	t := typeAt(root, bad.Key())
	if len(bad.Key()) == 0 || t == nil || !strings.HasPrefix(message, "cannot ") {
		return message
	}
	want := map[reflect.Kind]string{
		reflect.String: "a string in quotes", reflect.Bool: "true or false", reflect.Slice: "a list in [brackets]",
		reflect.Struct: "a table", reflect.Map: "a table",
	}[t.Kind()]
	if want == "" {
		want = "a number"
	}
	return strings.Join(bad.Key(), ".") + " must be " + want
}

// nearestKey returns the key that an unknown one was probably meant to be: one
// spelled nearly the same, or the same name in another table.
func nearestKey(root reflect.Type, key []string) string {
	known := 0
	for known < len(key)-1 && typeAt(root, key[:known+1]) != nil {
		known++
	}
	if nearest := nearestName(key[known], keysOf(typeAt(root, key[:known]))); nearest != "" {
		return strings.Join(append(slices.Clone(key[:known]), nearest), ".")
	}
	for _, table := range keysOf(root) {
		if table == key[known] {
			return table
		}
		if slices.Contains(keysOf(typeAt(root, []string{table})), key[known]) {
			return table + "." + key[known]
		}
	}
	return ""
}

// nearestName returns the name that word is most likely a misspelling of, or "" if none is close.
func nearestName(word string, names []string) string {
	nearest, least := "", 2+len(word)/5
	for _, name := range names {
		if distance := edlib.OSADamerauLevenshteinDistance(strings.ToLower(word), name); distance < least {
			nearest, least = name, distance
		}
	}
	return nearest
}

// typeAt returns the type that a key is read into, or nil for an unknown key.
func typeAt(t reflect.Type, key []string) reflect.Type {
	for _, name := range key {
		t = element(t)
		switch {
		case t != nil && t.Kind() == reflect.Map:
			t = t.Elem()
		case slices.Contains(keysOf(t), name):
			for _, field := range reflect.VisibleFields(t) {
				if keyOf(field) == name {
					t = field.Type
					break
				}
			}
		default:
			return nil
		}
	}
	return t
}

func keysOf(t reflect.Type) (keys []string) {
	t = element(t)
	if t != nil && t.Kind() == reflect.Struct {
		for _, field := range reflect.VisibleFields(t) {
			if keyOf(field) != "" {
				keys = append(keys, keyOf(field))
			}
		}
	}
	return keys
}

func keyOf(field reflect.StructField) string {
	key, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
	return key
}

func element(t reflect.Type) reflect.Type {
	for t != nil && (t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice) {
		t = t.Elem()
	}
	return t
}
