package secrets

import "strings"

// header hides the credentials at i if they follow a scheme or are cookies. It
// reports whether the value has such a form.
func (sc *scanner) header(n name, i int) bool {
	s := sc.text
	start := i + quoteLen(s, i)
	if n.kind == kindCookie && isCookie(window(s, start, maxLookahead)[start:]) {
		sc.hide(start, headerEnd(s, start), kindCookie)
		return true
	}
	skipped := schemeLen(s[start:])
	if skipped == 0 && n.kind == kindAuthorization {
		skipped = customSchemeLen(s[start:])
	}
	if skipped == 0 || n.kind == kindPassword {
		return false
	}
	start += skipped
	end := skip(s, start, token68)
	if startsParameters(s, start, end) {
		// Digest username="...", response="..."
		if near := window(s, start, maxLookahead); !isPlaceholder(near[start:headerEnd(near, start)]) {
			sc.hide(start, headerEnd(s, start), kindAuthorization)
		}
		return true
	}
	if among(at(s, end), ":|%!@") && end > start && is(at(s, end+1), alnum) {
		end = bareEnd(s, end)
	}
	v := strings.TrimRight(s[start:end], ".")
	if isPlaceholder(v) || isKeyword(v) || isCredentialWord(v) {
		return true
	}
	sure := n.kind == kindAuthorization && (len(v) >= 12 || !continuesInProse(s, end))
	if sure || isMixed(v) {
		sc.hideValue(start, start+len(v), kindAuthorization)
	}
	return true
}

// startsParameters reports whether the credentials s[start:end] begin with key=value.
func startsParameters(s string, start, end int) bool {
	keyEnd := skip(s, start, ident)
	if keyEnd == start || at(s, keyEnd) != '=' {
		return false
	}
	return end > skip(s, keyEnd, equals) || isParameter(s, keyEnd)
}

// isParameter tells the = of username="x" from base64 padding before a quote.
func isParameter(s string, i int) bool {
	n := quoteLen(s, i+1)
	return n > 0 && is(at(s, i+1+n), alnum)
}

func continuesInProse(s string, i int) bool {
	return at(s, i) == ' ' && is(at(s, i+1), lower) && !strings.HasPrefix(s[i+1:], "http")
}

// isCredentialWord reports whether v stands for credentials in documentation.
func isCredentialWord(v string) bool {
	var buf wordBuffer
	switch string(buf.fold(v)) {
	case "token", "jwt", "key", "credentials", "auth", "header", "scheme", "access_token", "api_key":
		return true
	}
	return false
}

// schemeLen measures the well-known authorization scheme, with its blanks, that
// s starts with.
func schemeLen(s string) int {
	end := skip(window(s, 0, 20), 0, base64URL)
	if at(s, end) != ' ' {
		return 0
	}
	var buf wordBuffer
	switch string(buf.fold(s[:end])) {
	case "bearer", "basic", "token", "digest", "bot", "apikey", "api-key", "key", "oauth", "negotiate",
		"ntlm", "aws4-hmac-sha256", "sharedkey", "dpop":
		return skip(s, end, blank)
	}
	return 0
}

// customSchemeLen is schemeLen for any word that random credentials follow.
func customSchemeLen(s string) int {
	s = window(s, 0, maxLookahead)
	end := skip(s, 0, letter|dash)
	if end == 0 || at(s, end) != ' ' || !isRandom(s[end+1:skip(s, end+1, token68)]) {
		return 0
	}
	return end + 1
}

// isCookie reports whether v starts with a cookie's name and a literal value.
func isCookie(v string) bool {
	i := skip(v, 0, word)
	if i == 0 || at(v, i) != '=' || at(v, i+1) == '=' {
		return false
	}
	i++
	if n := quoteLen(v, i); n > 0 && is(at(v, i+n), alnum) {
		i += n
	}
	value := v[i:bareValueEnd(v, i)]
	return !isPlaceholder(value) && value != "value"
}

// headerEnd returns the end of a header's value: that of its line or of the
// string that holds it. Quotes around a parameter's value belong to it.
func headerEnd(s string, start int) int {
	i, open := start, ""
	for i < len(s) {
		if breakLen(s, i) > 0 || ansiLen(s[i:]) > 0 || s[i] >= 0xe0 {
			break
		}
		if n := quoteLen(s, i); n > 0 {
			if q := s[i : i+n]; q == open {
				open = ""
			} else if open == "" && s[i-1] == '=' && isParameter(s, i-1) {
				open = q
			} else {
				break
			}
			i += n
			continue
		}
		unquotedSpace := s[i] == ' ' && open == ""
		if unquotedSpace && !among(s[i-1], ";, ") && !is(at(s, i+1), digit|upper) {
			break
		}
		i++
	}
	return max(start, skipBack(s, i, blank))
}
