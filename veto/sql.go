package veto

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/veto/internal/argv"
	"github.com/hookledger/hookledger/veto/internal/shell"
)

// A statement is the words of one SQL statement in upper case, without its comments
// and what is in parentheses. A string or a quoted name is the word "?".
type statement []argv.Word

// runsSQL reports whether one of the texts has a statement that fits one of the patterns.
func runsSQL(texts []argv.Word, patterns []string) bool {
	for _, text := range texts {
		for _, s := range withoutRolledBack(statements(string(text))) {
			if slices.ContainsFunc(patterns, s.fits) {
				return true
			}
		}
	}
	return false
}

// splitPattern splits "DELETE without WHERE" into the start of a statement and a clause that it lacks.
func splitPattern(pattern string) (start, lacking string) {
	start, lacking, _ = strings.Cut(strings.ToUpper(pattern), " WITHOUT ")
	return strings.TrimSpace(start), strings.TrimSpace(lacking)
}

func checkStatement(pattern string) error {
	start, lacking := splitPattern(pattern)
	isForeign := func(r rune) bool { return !isSQLWordRune(r) && r != ' ' && r != '*' }
	contradicts := slices.Contains(strings.Fields(start), lacking)
	isMalformed := start == "" || strings.ContainsFunc(start+lacking, isForeign) || strings.Contains(lacking, " ")
	if isMalformed || contradicts {
		return fmt.Errorf(`sql %q must be the first words of a statement, such as "DROP TABLE" or "DELETE without WHERE"`, pattern)
	}
	return nil
}

func (s statement) fits(pattern string) bool {
	start, lacking := splitPattern(pattern)
	return argv.StartsWith(argv.AsOperands(s), start) && (lacking == "" || !s.hasClause(argv.Word(lacking)))
}

// hasClause reports whether s has a clause that may leave some rows out, or a variable that may be one.
func (s statement) hasClause(keyword argv.Word) bool {
	at := slices.Index(s, keyword)
	if at < 0 {
		const afterTable = 3 // as in DELETE FROM name
		return len(s) > afterTable && s[len(s)-1] == argv.Dynamic && s[len(s)-2] != "="
	}
	condition := argv.Join(s[at+1:])
	return condition != "TRUE" && condition != "1" && condition != "1 = 1"
}

// withoutRolledBack leaves out the changes to rows that a ROLLBACK undoes. Some
// databases commit a DROP or a TRUNCATE at once.
func withoutRolledBack(all []statement) (kept []statement) {
	begin := -1
	for _, s := range all {
		switch {
		case s[0] == "BEGIN" || s[0] == "START":
			begin = len(kept)
		case s[0] == "COMMIT" || s[0] == "END":
			begin = -1
		case s[0] == "ROLLBACK" && begin >= 0 && !slices.Contains(s, "TO"):
			lasting := slices.DeleteFunc(kept[begin:], func(s statement) bool { return s[0] == "DELETE" || s[0] == "UPDATE" })
			kept, begin = kept[:begin+len(lasting)], -1
		}
		kept = append(kept, s)
	}
	return kept
}

// statements reads SQL, as far as its dialects agree.
func statements(text string) (all []statement) {
	var current statement
	depth := 0
	for text != "" {
		var token string
		token, text = nextToken(text, len(current) == 0)
		switch {
		case token == ";" || token == "GO":
			all, current, depth = append(all, current), nil, 0
		case token == "(":
			depth++
		case token == ")":
			depth = max(0, depth-1)
		case token != "" && depth == 0:
			current = append(current, argv.Word(token))
		}
	}
	return slices.DeleteFunc(append(all, current), func(s statement) bool { return len(s) == 0 })
}

// nextToken cuts the first token off text. It is "" for white space and comments.
func nextToken(text string, startsStatement bool) (token, rest string) {
	after := func(skip int, end string) string {
		_, rest, _ := strings.Cut(text[skip:], end)
		return rest
	}
	word := text[:len(text)-len(strings.TrimLeftFunc(text, isSQLWordRune))]
	switch first := text[0]; {
	case first <= ' ':
		return "", text[1:]
	case strings.HasPrefix(text, "--"), startsStatement && (first == '#' || first == '.'): // or one of SQLite's dot commands
		return "", after(0, "\n")
	case strings.HasPrefix(text, "/*"):
		return "", after(2, "*/")
	case first == '\\': // a command of the client, which ends at the line's end
		return ";", after(0, "\n")
	case first == '\'' || first == '"' || first == '`':
		return "?", after(1, text[:1])
	case first == '$':
		tag := strings.TrimLeftFunc(text[1:], unicode.IsLetter)
		if strings.HasPrefix(tag, "$") {
			quote := text[:len(text)-len(tag)+1]
			return "?", after(len(quote), quote)
		}
	case strings.HasPrefix(text, argv.Dynamic):
		return argv.Dynamic, text[len(argv.Dynamic):]
	case word != "":
		return strings.ToUpper(word), text[len(word):]
	}
	return text[:1], text[1:]
}

func isSQLWordRune(r rune) bool {
	return textx.IsAlphanumeric(r) || r == '_' || r == '.'
}

// matchesInContainer reports whether c starts the rule's client in a container,
// which is how a database is most often reached during development.
func (r CustomRule) matchesInContainer(c shell.Command) bool {
	start := slices.IndexFunc(c.Args, func(arg argv.Word) bool { return arg == "exec" || arg == "run" })
	if start < 0 || !namesProgram(containerPrograms, c.Program) {
		return false
	}
	args := c.Args[start+1:]
	for i, arg := range args {
		switch program := arg.Program(); {
		case namesProgram(r.Program, program):
			c.Program, c.Args = program, slices.DeleteFunc(slices.Clone(args[i+1:]), func(w argv.Word) bool { return w == "--" })
			return r.matches(c)
		case program == "sh" || program == "bash":
			matched := false
			// What cannot be read there is as unknown as the rest of the container.
			_ = shell.NewScript(argv.Append(arg, args[i+1:]), time.Now().Add(timeout/4)).Walk(func(inner shell.Command) bool {
				matched = namesProgram(r.Program, inner.Program) && r.matches(inner)
				return !matched
			})
			return matched
		}
	}
	return false
}

const containerPrograms = "docker|podman|docker-compose|podman-compose|kubectl|oc"
