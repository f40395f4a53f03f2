package history

import (
	"cmp"
	"slices"
	"strings"
)

// An UnknownKind is a kind of record that its host's reader does not know.
type UnknownKind struct {
	Agent   string `json:"agent"`
	Kind    string `json:"kind"`
	Records int    `json:"records"`
	// Path is that of the first transcript that had one.
	Path string `json:"path"`
}

// UnknownKinds counts records by agent and kind, and is sorted by them.
type UnknownKinds []UnknownKind

// maxUnknownKinds bounds a list. A damaged file could have a new kind on every line.
const maxUnknownKinds = 200

// Add counts more records of a kind.
func (u *UnknownKinds) Add(more UnknownKind) {
	i, found := u.find(more)
	if !found && len(*u) >= maxUnknownKinds {
		more.Kind = "(other)"
		i, found = u.find(more)
	}
	if found {
		(*u)[i].Records += more.Records
	} else {
		*u = slices.Insert(*u, i, more)
	}
}

func (u *UnknownKinds) find(wanted UnknownKind) (index int, found bool) {
	return slices.BinarySearchFunc(*u, wanted, func(a, b UnknownKind) int {
		return cmp.Or(cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Kind, b.Kind))
	})
}

// printableKind keeps a record's content out of reports, where a kind is not a plain name.
func printableKind(kind string) string {
	const (
		maxLength   = 80
		nameLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:$"
	)
	switch {
	case kind == "":
		return "(none)"
	case len(kind) > maxLength || strings.Trim(kind, nameLetters) != "":
		return "(other)"
	}
	return strings.Clone(kind)
}
