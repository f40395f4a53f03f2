package importer

import (
	"maps"
	"strings"

	"github.com/hookledger/hookledger/internal/rawjson"
)

// applyDifference returns the JSON value target, changed wherever from and to
// differ. Objects are compared key by key; "" is a missing value.
func applyDifference(target, from, to string) string {
	switch {
	case from == to:
		return target
	case !isObject(target) || !isObject(from) || !isObject(to):
		return to
	}
	was, now := maps.Collect(rawjson.Members(from)), maps.Collect(rawjson.Members(to))
	out := []byte{'{'}
	add := func(name, value string) {
		// A tool's input is the host's own document, and is taken whole.
		if name == "input" && was[name] != now[name] {
			value = now[name]
		} else {
			value = applyDifference(value, was[name], now[name])
		}
		if value != "" {
			out = append(rawjson.AppendName(out, name), value...)
		}
	}
	present := map[string]bool{}
	for name, value := range rawjson.Members(target) {
		present[name] = true
		add(name, value)
	}
	for name := range rawjson.Members(to) {
		if !present[name] {
			add(name, "")
		}
	}
	if len(out) == 1 {
		return ""
	}
	return string(append(out, '}'))
}

// isObject takes a missing value for an empty object.
func isObject(value string) bool { return value == "" || strings.HasPrefix(value, "{") }
