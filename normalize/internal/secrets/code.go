package secrets

import (
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
)

// isCodeFor reports whether the unquoted v, which ends at end, is code. In a shell
// or a line of configuration little is, so there it has to be plainly so.
func (sc *scanner) isCodeFor(b binding, v string, end int) bool {
	s := sc.text
	next := at(s, end)
	if !isExpression(v, next) {
		return false
	}
	n := b.name
	if n.inShell {
		n = n.asData(v)
	}
	if n.level < levelStrong || among(next, ",;)]}") && !b.inShell {
		return true
	}
	isPasswordKey := b.kind == kindPassword && b.colon && b.quote == ""
	isSetting := isPasswordKey && fillsLine(s, b.start, end)
	switch {
	case isCode(v, next):
		return true
	case b.inShell:
		return !has(v, alnum) || among(v[0], "<>|&=")
	case isSetting && isSelector(v):
		return false
	case !isSetting && among(v[0], "&*[{"):
		return true
	}
	return !looksLikePassword(v) || is(v[0], ident) || has(v, dot|underscore)
}

// isCode reports whether all of v, followed by next, is a call, an index or a
// field, as in get_key(), os.environ["A"] and settings.SECRET.
func isCode(v string, next byte) bool {
	const receivers wordList = " this self process os env config cfg conf settings opts options args req request props var "
	end := skip(v, 0, ident|dot)
	head, rest := v[:end], v[end:]
	if head == "" || is(head[0], digit) {
		return false
	}
	if rest == "" {
		root, _, _ := strings.Cut(head, ".")
		last := head[strings.LastIndexByte(head, '.')+1:]
		isField := receivers.has(root) || mentionsSecret(last) && !hasMadeUpPrefix(root)
		return isField && isSelector(head) || isStringPrefix(head, next)
	}
	endsAtBracket := among(rest[0], "([") && among(v[len(v)-1], ")]([")
	unclosedCall := rest[0] == '(' && is(next, quote|blank) && !strings.Contains(rest, ")")
	return (endsAtBracket || unclosedCall) && isExpression(v, next)
}

// isStringPrefix reports whether head, followed by next, is as the f of f"...".
func isStringPrefix(head string, next byte) bool {
	return is(next, quote) && len(head) <= 2
}

// isExpression reports whether v, followed by next, is a call, an index, a
// pointer, a collection or the like.
func isExpression(v string, next byte) bool {
	i := 0
	for i < len(v) && among(v[i], "&*!@-+:\\") {
		i++
	}
	end := skip(v, i, ident|dot)
	head, rest := v[i:end], v[end:]
	switch {
	case head == "":
		if rest == "" {
			return true
		}
		isRegexp := rest[0] == '/' && among(at(rest, 1), `\[(^`)
		return isRegexp || among(rest[0], "([{<>=|?")
	case textx.HasAnyPrefix(head, "this.", "self."), isSelector(head) && among(at(rest, 0), ";,|&"):
		return true
	case rest == "":
		if isStringPrefix(head, next) {
			return true
		}
		isPointerOrSymbol := among(v[0], "&*:") && !isRandom(head)
		hasOperator := i > 0 && !has(head, digit)
		return isPointerOrSymbol || hasOperator || isSelector(head)
	case among(rest[0], "([{<"):
		return isCallOrIndex(v, head, rest)
	}
	return textx.HasAnyPrefix(rest, "::", "->", "?.", "!.", "!(")
}

// isCallOrIndex judges v, in which the identifier head is followed by rest, which opens a bracket.
func isCallOrIndex(v, head, rest string) bool {
	closer := strings.LastIndexAny(v, ")]}")
	wordFollows := closer > 0 && is(at(v, closer+1), alnum)
	isGoType := strings.HasPrefix(rest, "[]") || head == "map"
	if wordFollows && !isGoType {
		return false // no language puts a word right after a call
	}
	if !isMixed(head) || isSelector(head) {
		return true
	}
	return among(v[len(v)-1], ")]}>([{") || !isRandom(v)
}

// isSelector reports whether v is a path of identifiers such as cfg.db.password.
func isSelector(v string) bool {
	if !has(v, dot) {
		return false
	}
	for part := range strings.SplitSeq(v, ".") {
		if is(at(part, 0), digit) || isRandom(part) {
			return false
		}
	}
	return !is(at(v, len(v)-2), digit) || mentionsSecret(v)
}
