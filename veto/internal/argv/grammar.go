// Package argv reads a command's arguments as far as their text tells, the way
// that git and GNU getopt do: bundles, attached and separate values,
// abbreviations and negations.
package argv

import "strings"

// A Grammar lists a command's options, separated by white space. It is a string
// so that tables are constants and cost nothing at start-up.
//
//	-f/--force      a flag with both spellings; either may be left out
//	-m/--message=   takes a value, attached or as the next word
//	--prune?        takes a value only when it is attached
//	|               what follows exists in newer versions only
//
// A newer option never makes an abbreviation of an older one ambiguous, because
// the version that will run is unknown.
type Grammar string

type arity uint8

const (
	noValue arity = iota
	attachedValue
	requiredValue
)

// A spec is one entry of a Grammar.
type spec struct {
	short, long string
	arity       arity
}

func parseSpec(field string) spec {
	var s spec
	switch last := len(field) - 1; field[last] {
	case '=':
		s.arity, field = requiredValue, field[:last]
	case '?':
		s.arity, field = attachedValue, field[:last]
	}
	if strings.HasPrefix(field, "--") {
		s.long = field
	} else {
		s.short, s.long, _ = strings.Cut(field, "/")
	}
	return s
}

func (s spec) name() string {
	if s.long != "" {
		return s.long
	}
	return s.short
}

// short looks up a letter. An unknown one is a flag named after itself.
func (g Grammar) short(letter byte) spec {
	for field := range strings.FieldsSeq(string(g)) {
		if len(field) > 1 && field[1] == letter && letter != '-' {
			return parseSpec(field)
		}
	}
	return spec{short: string([]byte{'-', letter})}
}

// long looks up a long option, its negation, or an abbreviation of either. An
// unknown or ambiguous one is a flag named after itself.
func (g Grammar) long(typed string) (found spec, negated bool) {
	name := typed[len("--"):]
	candidates, settled := 0, false
	for field := range strings.FieldsSeq(string(g)) {
		if field == "|" {
			settled = candidates > 0
			continue
		}
		s := parseSpec(field)
		if s.long == "" {
			continue
		}
		full := s.long[len("--"):]
		plain, opposite := compare(name, full), compareNegation(name, full)
		switch {
		case plain == exact || opposite == exact:
			return s, plain != exact
		case s.long == found.long: // a second letter for the same option
		case !settled && (plain == prefix || opposite == prefix):
			found, negated = s, plain != prefix
			candidates++
		}
	}
	if candidates != 1 {
		return spec{long: typed}, false
	}
	return found, negated
}

type likeness uint8

const (
	different likeness = iota
	prefix
	exact
)

func compare(typed, full string) likeness {
	switch {
	case typed == full:
		return exact
	case typed != "" && strings.HasPrefix(full, typed):
		return prefix
	}
	return different
}

// compareNegation compares typed with the opposite of full: "no-force" for
// "force", and "verify" for "no-verify".
func compareNegation(typed, full string) likeness {
	if positive, ok := strings.CutPrefix(full, "no-"); ok {
		return compare(typed, positive)
	}
	if rest, ok := strings.CutPrefix(typed, "no-"); ok {
		return compare(rest, full)
	}
	return different
}
