package argv

import (
	"slices"
	"strings"
)

// An Invocation is the arguments of a program other than git, read as that program
// reads them where its syntax is known, and by convention where it is not.
type Invocation struct {
	Operands []Operand
	flags    []flag
	syntax   syntax // in force after the last operand
}

// An Operand is an argument that is no option.
type Operand struct {
	Word
	// MayBeValue says that it follows an unknown option, which may take it.
	MayBeValue bool
}

// A flag is one option of an Invocation.
type flag struct {
	typed    string // with its dashes, and without a value
	value    Word
	attached bool // the value is in the same word
	certain  bool // the option is known to take the value
	syntax   syntax
}

// Read reads the arguments of a program.
func Read(program string, args []Word) Invocation {
	in := Invocation{syntax: syntaxOf(program, nil)}
	mayBeValue := false
	for len(args) > 0 {
		word := args[0]
		switch {
		case word == "--" && program != "find":
			in.addOperands(args[1:])
			return in
		case len(word) > 1 && word[0] == '-':
			flags, used := in.syntax.read(args)
			in.flags = append(in.flags, flags...)
			last := flags[len(flags)-1]
			_, isKnown := in.syntax.lookUp(last.typed)
			mayBeValue, args = !isKnown && !last.attached, args[used:]
			continue
		}
		// A toolchain, as in "cargo +nightly", stands where an option does.
		in.Operands = append(in.Operands, Operand{word, mayBeValue || word.HasPrefix("+")})
		if in.syntax.runsOperands && !mayBeValue {
			in.addOperands(args[1:])
			return in
		}
		in.syntax = syntaxOf(program, in.Operands)
		mayBeValue, args = false, args[1:]
	}
	return in
}

func (in *Invocation) addOperands(words []Word) {
	for _, word := range words {
		in.Operands = append(in.Operands, Operand{Word: word})
	}
}

// Has reports whether the call sets the option that spelling stands for, or each
// of them if it is a cluster. A spelling with a value needs that value.
func (in Invocation) Has(spelling string) bool {
	wanted, _ := in.syntax.read([]Word{Word(spelling)})
	if in.syntax.style == guessed && len(wanted) > 1 {
		// The first is the whole word, and the rest are its letters.
		if in.sets(wanted[0]) {
			return true
		}
		wanted = wanted[1:]
	}
	for i, want := range wanted {
		isRepeat := slices.Contains(wanted[:i], want) // as in -vv
		if !in.sets(want) || isRepeat && len(in.occurrences(want.typed)) < 2 {
			return false
		}
	}
	return true
}

func (in Invocation) sets(want flag) bool {
	given := in.occurrences(want.typed)
	if want.attached {
		return slices.ContainsFunc(given, func(f flag) bool { return f.value == want.value })
	}
	if len(given) == 0 {
		return false
	}
	last := given[len(given)-1]
	switchedOff := last.attached && !last.certain && last.value.Is("false", "none")
	return !switchedOff
}

func (in Invocation) occurrences(typed string) (given []flag) {
	for _, f := range in.flags {
		if f.typed == typed || f.syntax.name(f.typed) == f.syntax.name(typed) {
			given = append(given, f)
		}
	}
	return given
}

// Texts returns the operands and the options' values.
func (in Invocation) Texts() (texts []Word) {
	for _, f := range in.flags {
		if f.certain || f.attached {
			texts = append(texts, f.value)
		}
	}
	for _, operand := range in.Operands {
		texts = append(texts, operand.Word)
	}
	return texts
}

// AsksForHelp reports whether the program only prints its help.
func (in Invocation) AsksForHelp() bool { return in.Has("--help") }

// read returns the options in words[0], and how many words they take up.
func (s syntax) read(words []Word) (flags []flag, used int) {
	typed, value, attached := strings.Cut(string(words[0]), "=")
	whole := flag{typed: typed, value: Word(value), attached: attached, syntax: s}
	switch {
	case strings.HasPrefix(typed, "--"), s.style == singleDash, len(typed) <= len("-x"):
		flags = []flag{whole}
	case s.style != guessed:
		flags = s.readCluster(words[0])
	case looksLikeCluster(typed):
		flags = append([]flag{whole}, s.readCluster(words[0])...)
	default:
		flags = []flag{whole}
	}
	last := &flags[len(flags)-1]
	known, _ := s.lookUp(last.typed)
	last.certain = known.arity == requiredValue
	if last.attached || len(words) == 1 {
		return flags, 1
	}
	last.value = words[1] // in case it is one
	if last.certain {
		return flags, 2
	}
	return flags, 1
}

func (s syntax) readCluster(word Word) (flags []flag) {
	const maxLetters = 64
	for i := 1; i < min(len(word), maxLetters); i++ {
		f := flag{typed: "-" + string(word[i:i+1]), syntax: s}
		known, _ := s.lookUp(f.typed)
		rest := word[i+1:]
		if rest.HasPrefix("=") || known.arity != noValue && rest != "" {
			f.value, f.attached = Word(strings.TrimPrefix(string(rest), "=")), true
			return append(flags, f)
		}
		flags = append(flags, f)
	}
	return flags
}

// looksLikeCluster tells -xzvf from a long option with one dash, such as -force or -auto-approve.
func looksLikeCluster(typed string) bool {
	letters, vowels := typed[1:], 0
	for _, r := range strings.ToLower(letters) {
		isLetter := 'a' <= r && r <= 'z'
		isDigit := '0' <= r && r <= '9'
		if !isLetter && !isDigit {
			return false
		}
		if strings.ContainsRune("aeiou", r) {
			vowels++
		}
	}
	isWord := len(letters) > 4 && vowels > 1
	return !isWord
}
