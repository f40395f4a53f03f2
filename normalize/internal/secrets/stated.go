package secrets

import "strings"

// stated hides the value that a sentence gives to the name n, whose last word is cue.
func (sc *scanner) stated(n name, cue span) {
	c := sc.clauseAfter(cue)
	c.foreign = n.foreign
	for c.next() {
		mayBeValue := c.link != unlinked || c.words == 0
		if mayBeValue && sc.statedValue(n, &c) {
			return
		}
	}
}

// statedValue hides the value at the clause's place, and reports whether there is one.
func (sc *scanner) statedValue(n name, c *clause) bool {
	s := sc.text
	if c.link == linkCopula {
		if n.kind == kindPassword && sc.spacedPair(c.at, false) {
			return true
		}
		if strings.EqualFold(n.text, "passphrase") && sc.statedPassphrase(c.at) {
			return true
		}
	}
	place, inQuotes := proseValue(s, c.at)
	v := sc.word(place)
	if len(v) < 4 || isPlaceholder(v) {
		return false
	}
	var secret bool
	switch {
	case fullWidthEnd(v, 0) == len(v):
		secret = len(v) >= 4*cjkRuneLen
	case inQuotes && c.link != unlinked && n.isStrongPassword():
		secret = n.accepts(v) && c.statesQuotedPassword(v)
	case has(v, blank), isMentioned(v, at(s, place.end)), followsMeasure(s, place.end):
		return false
	case n.kind == kindPIN:
		secret = only(v, digit) && n.accepts(v) && c.statesPIN(n, endsClause(s, place.end))
	case n.kind == kindPassword:
		secret = c.statesPassword(n, v, endsClause(s, place.end))
	default:
		secret = n.accepts(v) && c.statesToken(n, v)
	}
	if secret && !isWholeToken(v) {
		sc.hideValue(place.start, fullEnd(s, place.start, place.end), n.kind)
	}
	return secret
}

// statesQuotedPassword judges a quoted v that a link ties to a password's name.
func (c *clause) statesQuotedPassword(v string) bool {
	if c.link == linkCopula {
		return c.words == 0 || !has(v, blank) || looksLikePassword(v)
	}
	return c.words == 0 && !c.foreign || looksLikePassword(v)
}

// statesPIN judges a number after the name of a PIN. last says that it ends the clause.
func (c *clause) statesPIN(n name, last bool) bool {
	if c.link == linkCopula {
		return true
	}
	isVerb := n.text == "pin" && (c.link != unlinked || !last) // pin to 2024
	return c.words == 0 && !isVerb
}

// statesToken judges v after a name that is neither a password's nor a PIN's.
func (c *clause) statesToken(n name, v string) bool {
	if c.link == unlinked {
		return len(v) >= 16 && n.level > levelHint && isRandom(v)
	}
	if isRandom(v) {
		return true
	}
	direct := n.level == levelStrong && (c.link == linkCopula || c.words == 0)
	return direct && len(v) >= 8 && isMixed(v)
}

// statedPassphrase hides the passphrase at i, if its words end the clause and describe nothing.
func (sc *scanner) statedPassphrase(i int) bool {
	s := sc.text
	end := skipBack(s, skip(window(s, i, 80), i, lower|digit|blank), blank)
	if end <= i || !endsClause(s, end) {
		return false
	}
	v := s[i:end]
	for w := range strings.FieldsSeq(v) {
		isGrammar := len(w) < 3 || qualifiers.has(w) || conjunctions.has(w)
		if isGrammar || strings.HasSuffix(w, "ed") {
			return false
		}
	}
	return strings.Count(v, " ") >= 2 && !isSentence(v, true) && sc.hide(i, end, kindPassword)
}

// isWholeToken reports whether the scanner will hide all of v by its shape, under a
// more exact kind.
func isWholeToken(v string) bool {
	user, key, _ := strings.Cut(v, ":")
	if len(v) < minTokenLen || !only(user, token68) {
		return false
	}
	if key != "" && !only(key, token68) {
		return false
	}
	redacted := Redact(v)
	return markerLen(redacted) == len(redacted)
}

// statesPassword judges an unquoted v. The less the sentence says that it is the
// password, the more it has to look like one.
func (c *clause) statesPassword(n name, v string, last bool) bool {
	if !password().accepts(v) {
		return false
	}
	said := c.link == linkCopula || c.link == linkDirection && c.words == 0
	switch {
	case n.level < levelStrong: // also a verb, a key or a folder
		if c.link != linkCopula || has(v, plusSlash) {
			return false
		}
		return looksLikePassword(v) || c.words == 0 && isSimplePassword(v)
	case only(v, digit):
		return said || c.words == 0 && len(v) >= 6
	case isMixed(v):
		if said && len(v) >= 6 {
			return true
		}
		if said && last && has(v, digit) {
			return true
		}
		followsName := c.words == 0 && len(v) >= 6
		return !has(v, equals) && (followsName || looksLikePassword(v))
	}
	return c.link == linkCopula && last && isUnusualWord(v)
}

// looksLikePassword reports whether v mixes characters as password rules demand, which
// few names of hosts, branches or variables do.
func looksLikePassword(v string) bool {
	if len(v) < 6 || !isMixed(v) {
		return false
	}
	mixedCase := has(v, upper) && has(v, lower)
	return mixedCase || strings.ContainsAny(v[1:], "!#$%^&*") || isRandom(v)
}

// isUnusualWord reports whether v, which has no digit, is no word that describes a password.
func isUnusualWord(v string) bool {
	v = strings.TrimRight(v, "!")
	if len(v) < 6 || !only(v, letter|dash) || predicates.has(v) {
		return false
	}
	for _, ending := range [...]string{
		"ed", "ing", "ly", "able", "ible", "ive", "ical", "less", "lich", "tig", "tiv", "tif", "ado", "ada", "ido", "ida",
	} {
		if strings.HasSuffix(v, ending) {
			return false
		}
	}
	isParticiple := strings.HasPrefix(v, "ge") && strings.HasSuffix(v, "t") // gesetzt
	return !isParticiple && !strings.HasPrefix(v, "non-")
}

// isMentioned reports whether v, followed by next, is something that a sentence
// mentions beside a secret: a technical term, a file, a variable or a call.
func isMentioned(v string, next byte) bool {
	v = strings.TrimLeft(v, "(*&")
	if v == "" {
		return true
	}
	isFile := isFileName(v) && (has(v, plusSlash) || !looksLikePassword(v))
	isVariable := isSnakeEnvName(v) && mentionsSecret(v)
	if isFile || isVariable {
		return true
	}
	return isTechnicalTerm(v) || isURL(v) || isCode(v, next)
}

// followsMeasure reports whether the Chinese or Japanese at i makes a measure, a
// place or a means of the word before it.
func followsMeasure(s string, i int) bool {
	rest := s[skip(window(s, i, 2), i, blank):]
	if at(rest, 0) < firstCJKByte {
		return false
	}
	isMeasure := cjkUnits.prefixLen(rest) > 0 && is(s[i-1], digit)
	return isMeasure || cjkPlaces.prefixLen(rest) > 0
}

// statedBefore hides the value in "use x as the password", at the name's start.
func (sc *scanner) statedBefore(start, end int) {
	s := sc.text
	if !endsClause(s, end) && !strings.HasPrefix(s[end:], " for ") {
		return
	}
	for _, words := range [...]string{
		" as the ", " as my ", " as ", " is the ", " is my ", " als ", " ist das ", " como ", " es la ", " comme ", " est le ", " é a ",
	} {
		before, found := strings.CutSuffix(s[:start], words)
		if !found {
			continue
		}
		from := max(0, len(before)-maxLookahead)
		from += strings.LastIndexAny(before[from:], " \t\n\"\\") + 1
		place, _ := proseValue(before, from)
		v := sc.word(place)
		if at(s, from-1) == '\\' {
			return
		}
		if looksLikePassword(v) && !isMentioned(v, ' ') && password().accepts(v) {
			sc.hideValue(place.start, place.end, kindPassword)
		}
		return
	}
}
