package edit

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/hookledger/hookledger/adapters"
)

// A Path leads to a value.
type Path = adapters.Path

// A literal is a number or a date, kept as text so that nothing rounds it.
type literal string

// Get returns the value at a path: a map[string]any, a []any, a string, a bool,
// something comparable for any other scalar, or nil if there is none.
func Get(value any, path ...any) any {
	for _, step := range path {
		switch step := step.(type) {
		case string:
			table, _ := value.(map[string]any)
			value = table[step]
		case int:
			list, _ := value.([]any)
			if step >= len(list) {
				return nil
			}
			value = list[step]
		}
	}
	return value
}

// Decode returns a JSON value in the form that Get gives, or nil if it is not JSON.
func Decode(json string) any {
	n, err := parseValue(json)
	if err != nil {
		return nil
	}
	return n.data()
}

// Alike reports whether two values are the same but for nulls, and lists and
// tables with nothing in them.
func Alike(a, b any) bool { return reflect.DeepEqual(withoutEmpty(a), withoutEmpty(b)) }

func withoutEmpty(value any) any {
	switch v := value.(type) {
	case map[string]any:
		kept := map[string]any{}
		for key, member := range v {
			member = withoutEmpty(member)
			if member != nil {
				kept[key] = member
			}
		}
		if len(kept) == 0 {
			return nil
		}
		return kept
	case []any:
		if len(v) == 0 {
			return nil
		}
	}
	return value
}

func size(value any) int {
	table, _ := value.(map[string]any)
	list, _ := value.([]any)
	return len(table) + len(list)
}

// with returns a copy of value in which path holds member.
func with(value any, path Path, member any) any {
	if len(path) == 0 {
		return member
	}
	member = with(Get(value, path[0]), path[1:], member)
	if i, ok := path[0].(int); ok {
		list, _ := value.([]any)
		return slices.Concat(list[:min(i, len(list))], []any{member}, list[min(i+1, len(list)):])
	}
	old, _ := value.(map[string]any)
	table := map[string]any{}
	maps.Copy(table, old)
	table[path[0].(string)] = member
	return table
}

// without returns a copy of value that lacks what is at path, which must exist.
func without(value any, path Path) any {
	switch last := path[len(path)-1].(type) {
	case int:
		return with(value, path.Parent(), slices.Delete(slices.Clone(Get(value, path.Parent()...).([]any)), last, last+1))
	default:
		table := maps.Clone(Get(value, path.Parent()...).(map[string]any))
		delete(table, last.(string))
		return with(value, path.Parent(), table)
	}
}

// plain converts what a library decoded to the form that Get gives.
func plain(value any) any {
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Invalid, reflect.String, reflect.Bool:
		return value
	case reflect.Map:
		table := map[string]any{}
		for key, member := range v.Seq2() {
			table[fmt.Sprint(key)] = plain(member.Interface())
		}
		return table
	case reflect.Slice:
		list := []any{}
		for _, member := range v.Seq2() {
			list = append(list, plain(member.Interface()))
		}
		return list
	default:
		return literal(fmt.Sprint(value))
	}
}
