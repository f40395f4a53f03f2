package argv

import (
	"slices"
	"strings"
)

// An Option is one occurrence of an option.
type Option struct {
	Name    string // with its dashes; the full long spelling where there is one
	Value   Word
	Negated bool
}

// Options are a command's options in the order given.
type Options []Option

// Last returns the last occurrence of any of the named options, which is the
// one that counts. It returns the zero Option if there is none or it is negated.
func (opts Options) Last(names ...string) Option {
	for _, o := range slices.Backward(opts) {
		if slices.Contains(names, o.Name) {
			if o.Negated {
				break
			}
			return o
		}
	}
	return Option{}
}

// Has reports whether any of the named options is in force.
func (opts Options) Has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return opts.Last(name).Name != "" })
}

// Values returns the value of each occurrence of an option since it was last negated.
func (opts Options) Values(name string) []Word {
	var values []Word
	for _, o := range opts {
		switch {
		case o.Name != name:
		case o.Negated:
			values = nil
		default:
			values = append(values, o.Value)
		}
	}
	return values
}

// Args is a parsed argument list.
type Args struct {
	Options
	Operands []Word

	// HasSeparator reports a "--", and Separated is the tail of Operands after it.
	HasSeparator bool
	Separated    []Word
}

// Parse reads words, in which options may stand before or after operands.
func (g Grammar) Parse(words []Word) Args {
	var a Args
	optionsEnded := false
	for len(words) > 0 {
		switch {
		case words[0] == "--":
			a.HasSeparator, a.Separated = true, words[1:]
			a.Operands = append(a.Operands, a.Separated...)
			return a
		case optionsEnded:
		case words[0] == "--end-of-options":
			optionsEnded, words = true, words[1:]
			continue
		default:
			if used := g.read(&a.Options, words); used > 0 {
				words = words[used:]
				continue
			}
		}
		a.Operands, words = append(slices.Grow(a.Operands, len(words)), words[0]), words[1:]
	}
	return a
}

// Leading reads options up to the first operand, or up to and including one
// named in final. It returns the rest unread.
func (g Grammar) Leading(words []Word, final ...string) (opts Options, rest []Word) {
	for len(words) > 0 && (len(opts) == 0 || !slices.Contains(final, opts[len(opts)-1].Name)) {
		if words[0] == "--" {
			return opts, words[1:]
		}
		used := g.read(&opts, words)
		if used == 0 {
			break
		}
		words = words[used:]
	}
	return opts, words
}

// read adds the options in words[0] to opts, and returns how many words they
// take up: 0 for an operand. An expansion anywhere but in a value makes the
// word an operand.
func (g Grammar) read(opts *Options, words []Word) int {
	switch w := words[0]; {
	case len(w) < 2 || w[0] != '-':
		return 0
	case w[1] == '-':
		return g.readLong(opts, words)
	}
	return g.readBundle(opts, words)
}

func (g Grammar) readLong(opts *Options, words []Word) int {
	typed, value, attached := strings.Cut(string(words[0]), "=")
	if !Word(typed).IsLiteral() {
		return 0
	}
	s, negated := g.long(typed)
	o, used := Option{Name: s.name(), Value: Word(value), Negated: negated}, 1
	needsValue := s.arity == requiredValue && !attached && !negated
	if needsValue && len(words) > 1 {
		o.Value, used = words[1], 2
	}
	*opts = append(*opts, o)
	return used
}

func (g Grammar) readBundle(opts *Options, words []Word) int {
	w, before := words[0], len(*opts)
	var seen [256]uint8
	for i := 1; i < len(w); i++ {
		if w[i:].HasPrefix(Dynamic) {
			*opts = (*opts)[:before]
			return 0
		}
		// Twice can differ from once, as in "clean -ff"; more only costs memory.
		if seen[w[i]] == 2 {
			continue
		}
		seen[w[i]]++
		s := g.short(w[i])
		if s.arity == noValue {
			*opts = append(*opts, Option{Name: s.name()})
			continue
		}
		o, used := Option{Name: s.name(), Value: w[i+1:]}, 1
		if s.arity == requiredValue && o.Value == "" && len(words) > 1 {
			o.Value, used = words[1], 2
		}
		*opts = append(*opts, o)
		return used
	}
	return 1
}
