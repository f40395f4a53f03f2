package secrets

import "strings"

// login hides the password in "the login is admin / x" and "creds are ops:x",
// after the introducing word. If sure, that word means nothing else.
func (sc *scanner) login(cue span, sure bool) {
	c := sc.clauseAfter(cue)
	c.foreign, c.free = true, true
	for c.next() {
		announced := c.link != unlinked || c.words == 0
		if sc.spacedPair(c.at, sure && announced) || sc.loginWith(&c) {
			return
		}
		stated := c.link == linkCopula
		expectsPair := announced || sure
		plainCounts := sure && stated
		mixedCounts := sure || stated
		if expectsPair && sc.tightPair(c.at, plainCounts, mixedCounts) {
			return
		}
	}
}

// loginBefore hides the password in "use ops / x to log in", at the verb.
func (sc *scanner) loginBefore(verb int) {
	before, found := strings.CutSuffix(sc.text[:verb], " to ")
	if !found {
		return
	}
	from := max(0, len(before)-clauseBytes)
	slash := strings.LastIndex(before[from:], " / ")
	if slash >= 0 && !has(before[from+slash+len(" / "):], space) {
		sc.spacedPair(skipBack(before, from+slash, word), false)
	}
}

// mailPair hides the password in "ann@example.com / x", at the @.
func (sc *scanner) mailPair(i int) {
	if sc.last.end == i && strings.HasPrefix(sc.text[userEnd(sc.text, sc.last.start):], " / ") {
		sc.spacedPair(sc.last.start, false)
	}
}

// userEnd returns the end of the user's name or mail address at i.
func userEnd(s string, i int) int {
	s = window(s, i, 80)
	end := skip(s, i, word)
	if end > i && among(at(s, end), "@+") {
		end = skip(s, end+1, word)
	}
	return end
}

// spacedPair hides the password of "user / password" at i. If sure, or if the
// user is well known, a plain word counts too.
func (sc *scanner) spacedPair(i int, sure bool) bool {
	s := sc.text
	q := quoteLen(s, i)
	end := userEnd(s, i+q)
	user := s[i+q : end]
	unbalanced := q > 0 && quoteLen(s, end) != q
	if user == "" || unbalanced {
		return false
	}
	slash := skipSpacing(s, end+q)
	setApart := slash > end || q > 0
	var start int
	switch {
	case strings.HasPrefix(s[slash:], "／"):
		start = skipSpacing(s, slash+len("／"))
	case at(s, slash) == '/' && setApart && !is(at(s, slash+1), word|plusSlash):
		start = skipSpacing(s, slash+1)
	default:
		return false
	}
	if looksLikePassword(user) && !strings.Contains(user, "@") && !sure {
		return false // two passwords, or two identifiers
	}
	place, _ := proseValue(s, start)
	v := sc.word(place)
	plainCounts := (sure || accounts.has(user)) && endsClause(s, place.end)
	return sc.pairPassword(place, plainCounts || looksLikePassword(v) || isSimplePassword(v))
}

// tightPair hides the password of user:password or user/password at i, which
// paths, addresses and images resemble.
func (sc *scanner) tightPair(i int, plainCounts, mixedCounts bool) bool {
	s := sc.text
	i += quoteLen(s, i)
	end := userEnd(s, i)
	user := s[i:end]
	if user == "" || !among(at(s, end), ":/") {
		return false
	}
	if among(at(s, end+1), ":/") || quoteLen(s, end+1) > 0 {
		return false
	}
	place, _ := proseValue(s, end+1)
	v := sc.word(place)
	if len(v) < 4 || strings.Contains(v, "/") {
		return false
	}
	isPort := len(v) <= 5 && only(v, digit)
	if isPort || isVersion(v) {
		return false
	}
	isHostOrFile := has(user, dot) && !strings.Contains(user, "@")
	known := accounts.has(user)
	var convincing bool
	switch {
	case isHostOrFile:
		convincing = plainCounts && looksLikePassword(v)
	case plainCounts && known,
		plainCounts && s[end] == ':' && endsClause(s, place.end):
		convincing = true
	case mixedCounts || known:
		repeatsUser := known && v == user
		convincing = repeatsUser || looksLikePassword(v) || isSimplePassword(v)
	default:
		convincing = s[end] == ':' && looksLikePassword(v)
	}
	return sc.pairPassword(place, convincing)
}

// loginWith hides the password in "log in as root with x", "creds admin x" and
// "user bob pass x".
func (sc *scanner) loginWith(c *clause) bool {
	s := sc.text
	if c.words == 0 || c.words > 3 {
		return false
	}
	before := strings.TrimSuffix(strings.TrimSuffix(s[:c.at], " "), " with")
	last := before[skipBack(before, len(before), word):]
	if last != "pass" && !accounts.has(last) {
		return false
	}
	place, _ := proseValue(s, c.at)
	v := sc.word(place)
	return sc.pairPassword(place, looksLikePassword(v) || last == "pass" && isSimplePassword(v))
}

// pairPassword hides the second half of a pair if the caller finds it convincing,
// and nothing shows it to be something else.
func (sc *scanner) pairPassword(place span, convincing bool) bool {
	v := sc.word(place)
	if !convincing || len(v) < 4 {
		return false
	}
	if has(v, blank) || pairWords.has(v) {
		return false
	}
	if isMentioned(v, at(sc.text, place.end)) || !password().accepts(v) {
		return false
	}
	sc.hideValue(place.start, fullEnd(sc.text, place.start, place.end), kindPassword)
	return true
}

// isSimplePassword reports whether v has letters and digits, or many digits, and
// none of the punctuation of a ticket, a variable or a file.
func isSimplePassword(v string) bool {
	isTicket := has(v, dash) && !has(v, lower)
	if len(v) < 6 || isTicket || isPlainWord(v) {
		return false
	}
	return !has(v, underscore|dot|equals|plusSlash)
}
