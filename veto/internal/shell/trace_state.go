package shell

import (
	"maps"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// A state holds a shell's variables. It is never changed, only copied.
type state map[string]string

// A state keeps everything else under keys that no variable can have.
const (
	dirKey       = ".dir"
	dirStackKey  = ".dirs"
	argumentsKey = "@"

	// These are set to any text while the option is on.
	errexit  = ".errexit"
	dotglob  = ".dotglob"
	globstar = ".globstar"
	nocase   = ".nocaseglob"

	// hiddenVariables is set once a variable that is found nowhere can no longer be taken for empty.
	hiddenVariables = ".hidden"
)

const (
	// elementEnd follows each element of an array. It is a Unicode noncharacter.
	elementEnd = "\ufdd4"

	// maxStates bounds the ways through a script that are told apart.
	maxStates = 8

	// maxVariables and maxValue bound the copying of states. What is past them is unknown.
	maxVariables = 200
	maxValue     = 64 << 10
)

func (s state) has(option string) bool { return s[option] != "" }

func (s state) with(name, value string) state {
	if len(value) > maxValue {
		value = argv.Dynamic
	}
	old, exists := s[name]
	isFull := len(s) >= maxVariables && !strings.HasPrefix(name, ".")
	isUnchanged := exists && old == value
	if isUnchanged || !exists && isFull {
		return s
	}
	s = maps.Clone(s)
	s[name] = value
	return s
}

func (s state) withArray(name string, elements []argv.Word) state {
	var value strings.Builder
	for _, element := range elements {
		value.WriteString(string(element) + elementEnd)
	}
	return s.with(name, value.String())
}

// withoutNumbers forgets the variables that arithmetic may have changed.
func (s state) withoutNumbers() state {
	for name, value := range s {
		if value != "" && strings.Trim(value, "-0123456789") == "" {
			s = s.with(name, argv.Dynamic)
		}
	}
	return s
}

// separators returns the characters at which unquoted values are split.
func (s state) separators() string {
	ifs := s["IFS"]
	if ifs == "" || !argv.Word(ifs).IsLiteral() {
		return " \t\n"
	}
	return ifs
}

// arguments returns the positional parameters.
func (s state) arguments() []argv.Word {
	value, known := s[argumentsKey]
	if !known {
		return []argv.Word{argv.Dynamic}
	}
	return elements(value)
}

// elements splits a variable's value. Plain text is one element.
func elements(value string) (list []argv.Word) {
	for value != "" {
		var element string
		element, value, _ = strings.Cut(value, elementEnd)
		list = append(list, argv.Word(element))
	}
	return list
}

// union returns the distinct states of a and b. Too many are merged to one for each folder, or else to one.
func union(a, b []state) []state {
	all := slices.Clip(a)
	for _, s := range b {
		if !slices.ContainsFunc(all, func(other state) bool { return maps.Equal(s, other) }) {
			all = append(all, s)
		}
	}
	if len(all) <= maxStates {
		return all
	}
	var merged []state
	for _, s := range all {
		i := slices.IndexFunc(merged, func(other state) bool { return other[dirKey] == s[dirKey] })
		switch {
		case i >= 0:
			merged[i] = merge(merged[i], s)
		case len(merged) < maxStates:
			merged = append(merged, s)
		default:
			merged[maxStates-1] = merge(merged[maxStates-1], s)
		}
	}
	return merged
}

// merge returns a state in which whatever a and b disagree on is unknown.
func merge(a, b state) state {
	merged := maps.Clone(a)
	for _, s := range [...]state{a, b} {
		for name := range s {
			if a[name] != b[name] {
				merged[name] = argv.Dynamic
			}
		}
	}
	return merged
}
