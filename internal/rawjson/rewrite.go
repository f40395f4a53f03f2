package rawjson

// A Scalar is a string or a number inside a document, with what stands round it.
type Scalar struct {
	Text   string // the string unquoted, or the number as written
	IsName bool   // it is a key, not a value
	Name   string // the key that holds it, directly or through arrays
}

// Rewrite returns the document with every string and number replaced by what
// edit returns for it. A number that is changed becomes a string. If nothing
// changes, nothing is copied.
func Rewrite(doc string, edit func(Scalar) string) string {
	var (
		out    []byte
		copied int
		here   Scalar
		outer  []Scalar
	)
	for i := 0; i < len(doc); {
		c, end := doc[i], i+1
		switch c {
		case '{', '[':
			outer = append(outer, here)
		case '}', ']':
			here, outer = outer[len(outer)-1], outer[:len(outer)-1]
		case '"', '-', '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
			end = skipValue(doc, i)
			s := here
			s.Text = doc[i:end]
			if c == '"' {
				s.Text = Unquote(s.Text)
			}
			next := skipSpace(doc, end)
			s.IsName = next < len(doc) && doc[next] == ':'
			if s.IsName {
				here.Name = s.Text
			}
			if edited := edit(s); edited != s.Text {
				if out == nil {
					out = make([]byte, 0, editCapacity(doc))
				}
				out = append(out, doc[copied:i]...)
				out = AppendQuote(out, edited)
				copied = end
			}
		}
		i = end
	}
	if out == nil {
		return doc
	}
	return View(append(out, doc[copied:]...))
}

// editCapacity is enough for most edits of doc. Pages that stay unused cost nothing.
func editCapacity(doc string) int { return len(doc) + len(doc)/64 + 64 }
