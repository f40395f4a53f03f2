package rawjson

import "strings"

// RewriteLeaves returns the document with every array and object that holds no
// other replaced by what edit returns for it. edit is also given the key that
// holds it, directly or through arrays.
func RewriteLeaves(doc string, edit func(name, leaf string) string) string {
	var (
		out    strings.Builder
		copied int
		name   string
		outer  []string
		open   = -1 // where the innermost container starts, while it is a leaf
	)
	for i := 0; i < len(doc); i++ {
		switch doc[i] {
		case '"':
			end := skipString(doc, i)
			if next := skipSpace(doc, end); next < len(doc) && doc[next] == ':' {
				name = doc[i:end]
			}
			i = end - 1
		case '{', '[':
			outer, open = append(outer, name), i
		case '}', ']':
			name, outer = outer[len(outer)-1], outer[:len(outer)-1]
			if open < 0 {
				continue
			}
			leaf := doc[open : i+1]
			if edited := edit(strings.Trim(name, `"`), leaf); edited != leaf {
				if copied == 0 {
					out.Grow(editCapacity(doc))
				}
				out.WriteString(doc[copied:open])
				out.WriteString(edited)
				copied = i + 1
			}
			open = -1
		}
	}
	if copied == 0 {
		return doc
	}
	out.WriteString(doc[copied:])
	return out.String()
}
