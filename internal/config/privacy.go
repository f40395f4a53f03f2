package config

import (
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/hookledger/hookledger/internal/textx"
)

// MayKeepOutMore reports whether a broken config may be meant to keep out
// something that the last good one lets in. A nil one could not be read.
func MayKeepOutMore(broken, good []byte) bool {
	if broken == nil || !textx.IsText(textOf(broken)) {
		return true
	}
	known := privacyLines(good)
	for _, line := range privacyLines(broken) {
		i := slices.Index(known, line)
		if i < 0 {
			return true
		}
		known = known[i+1:]
	}
	return false
}

// privacyLines returns the lines that belong to [capture] or [redact], or look
// as if they were meant to. It goes by the text, since the file may be no TOML.
func privacyLines(source []byte) (lines []string) {
	tables := []string{"capture", "redact"}
	keys := slices.Concat(tables, keysOf(reflect.TypeFor[Capture]()), keysOf(reflect.TypeFor[Redact]()))
	like := func(name string, names []string) bool {
		return name != "" && (slices.Contains(names, name) || nearestName(name, names) != "")
	}
	var (
		table   string
		private bool // the latest table or key is, and so are the further lines of its value
	)
	for line := range strings.Lines(strings.ReplaceAll(textOf(source), "\r", "\n")) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		switch name := firstName(line); {
		case line[0] == '[':
			table, private = name, like(name, tables)
		case like(table, tables):
		case name == "model", name == "mode" && table == "memory", name == "metadata_only": // settings in their own right
			private = false
		case line[0] != '"' && line[0] != '\'' || like(name, keys):
			private = like(name, keys)
		}
		if private {
			lines = append(lines, line)
		}
	}
	return lines
}

// firstName returns the name with which a table's header or a key starts, in lower case.
func firstName(line string) string {
	line = strings.TrimLeft(line, "[\"' \t")
	if end := strings.IndexFunc(line, func(r rune) bool { return !unicode.IsLetter(r) && r != '_' && r != '-' }); end >= 0 {
		line = line[:end]
	}
	return strings.ToLower(line)
}
