package textx

// Needles are strings to look for all at once. With a score of them, that is
// several times quicker than strings.Contains for each.
type Needles struct {
	all []string
	// starts has the hash of each one's first bytes.
	starts [startHashes]bool
}

const (
	needleStart = 3 // bytes
	startHashes = 1 << 12
)

func startHash(s string, at int) uint {
	return (uint(s[at])<<7 ^ uint(s[at+1])<<4 ^ uint(s[at+2])) % startHashes
}

// NewNeedles takes strings of at least three bytes.
func NewNeedles(needles ...string) *Needles {
	n := &Needles{all: needles}
	for _, needle := range needles {
		n.starts[startHash(needle, 0)] = true
	}
	return n
}

// AnyIn reports whether a text contains any of them.
func (n *Needles) AnyIn(text string) bool {
	for at := 0; at+needleStart <= len(text); at++ {
		if n.starts[startHash(text, at)] && HasAnyPrefix(text[at:], n.all...) {
			return true
		}
	}
	return false
}
