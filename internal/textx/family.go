package textx

import "strings"

// InFamily reports whether a dotted name is family, or begins with it and a dot.
func InFamily(name, family string) bool {
	rest, ok := strings.CutPrefix(name, family)
	return ok && (rest == "" || rest[0] == '.')
}
