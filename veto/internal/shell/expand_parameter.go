package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// lookUp finds a variable that the script has set, or else one that it inherits.
func (t *tracer) lookUp(name string, in state) (value string, known bool) {
	switch name {
	case "PWD":
		return in[dirKey], true
	case "$", "RANDOM", "BASHPID":
		return freshName, true
	}
	value, known = in[name]
	differsFromHooks := name == "OLDPWD" || name == "_"
	if known || t.Getenv == nil || differsFromHooks {
		return value, known
	}
	value = t.Getenv(name)
	return value, value != ""
}

// variable returns a variable's value. One that is not found is unknown, since the shell's start-up files may set it.
func (t *tracer) variable(name string, in state) string {
	value, known := t.lookUp(name, in)
	if !known {
		return argv.Dynamic
	}
	return value
}

// parameter expands $name and the common forms of ${name...}.
func (t *tracer) parameter(p *syntax.ParamExp, in state) []argv.Word {
	isRareForm := p.Excl || p.Length || p.Slice != nil
	if p.Param == nil || isRareForm {
		t.substitutions(p, in)
		return []argv.Word{argv.Dynamic}
	}
	name := p.Param.Value
	values := t.selected(name, p.Index, in)
	switch {
	case p.Repl != nil:
		old, replacement := t.pattern(p.Repl.Orig, in), t.join(p.Repl.With, in)
		return mapWords(values, func(value string) string { return replaceIn(value, old, replacement, p.Repl.All) })
	case p.Exp == nil:
		return values
	}
	operand := t.single(p.Exp.Word, in)
	switch op := p.Exp.Op; op {
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		if slices.Contains(values, "") {
			return []argv.Word{freshName} // the shell stops here
		}
		return values
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		_, known := t.lookUp(name, in)
		isUnset := !known && t.Getenv != nil && syntax.ValidName(name)
		if isUnset || slices.Equal(values, []argv.Word{""}) {
			return []argv.Word{argv.Word(operand.text)}
		}
		return values
	case syntax.RemSmallPrefix, syntax.RemLargePrefix, syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		return mapWords(values, func(value string) string { return trim(value, string(operand.pattern), op) })
	default:
		return []argv.Word{argv.Dynamic}
	}
}

// selected returns the elements that a name and an index, which may be nil, stand for.
func (t *tracer) selected(name string, index syntax.ArithmExpr, in state) []argv.Word {
	list, subscript := elements(t.spelledVariable(name, in)), "0"
	position, err := strconv.Atoi(name)
	switch {
	case name == "@" || name == "*":
		return in.arguments()
	case err == nil && position > 0:
		list, subscript = in.arguments(), strconv.Itoa(position-1)
	case index != nil:
		t.substitutions(index, in)
		subscript = argv.Dynamic
		if word, ok := index.(*syntax.Word); ok {
			subscript = word.Lit()
		}
	}
	i, err := strconv.Atoi(subscript)
	switch {
	case subscript == "@" || subscript == "*":
		return list
	case err != nil || i < 0:
		return []argv.Word{argv.Dynamic}
	case i < len(list):
		return list[i : i+1]
	case len(list) > 0 && !list[len(list)-1].IsLiteral():
		return []argv.Word{argv.Dynamic} // that may be several
	}
	return []argv.Word{""}
}

// mapWords edits each word that is known.
func mapWords(words []argv.Word, edit func(string) string) (edited []argv.Word) {
	for _, w := range words {
		result := argv.Dynamic
		if w.IsLiteral() && len(w) <= maxPath {
			result = edit(string(w))
		}
		edited = append(edited, argv.Word(result))
	}
	return edited
}

// trim removes a prefix or a suffix, as ${name#pattern} and ${name%pattern} do.
func trim(value, glob string, op syntax.ParExpOperator) string {
	if !argv.Word(glob).IsLiteral() {
		return argv.Dynamic
	}
	matches := Matcher(glob, 0)
	for n := range len(value) + 1 {
		if op == syntax.RemLargePrefix || op == syntax.RemLargeSuffix {
			n = len(value) - n
		}
		removed, rest := value[:n], value[n:]
		if op == syntax.RemSmallSuffix || op == syntax.RemLargeSuffix {
			rest, removed = value[:len(value)-n], value[len(value)-n:]
		}
		if matches(removed) {
			return rest
		}
	}
	return value
}

// replaceIn is ${name/old/new} for an old text without wildcards.
func replaceIn(value, old, replacement string, all bool) string {
	isPlain := old != "" && !pattern.HasMeta(old, 0) && !strings.ContainsAny(old, `\#%`+argv.Dynamic)
	switch {
	case !isPlain || len(replacement) > maxPath:
		return argv.Dynamic
	case all:
		return strings.ReplaceAll(value, old, replacement)
	}
	return strings.Replace(value, old, replacement, 1)
}
