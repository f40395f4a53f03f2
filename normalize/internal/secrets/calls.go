package secrets

import "strings"

// namedArgument hides the value in Setenv("API_KEY", "x"), at its comma.
func (sc *scanner) namedArgument(comma int) {
	s, w := sc.text, sc.last
	q := comma - w.end // the length of each quote around the name
	if q == 0 || q > 8 {
		return
	}
	open := w.start - q - 1
	if at(s, open) != '(' || quoteLen(s, w.end) != q {
		return
	}
	n := classify(sc.word(w))
	if n.level == levelNone {
		return
	}
	if sc.previous.end == open && containsFold(sc.word(sc.previous), "env") {
		sc.secondArgument(n, open+1)
	}
	i := skip(s, comma+1, blank)
	if quoteLen(s, i) == 0 || sc.header(n, i) {
		return
	}
	// A list of names looks the same, so a plain word is not enough.
	start, end, closed := quoted(s, i)
	if v := s[start:end]; closed && isMixedWord(v) && n.accepts(v) {
		sc.hideValue(start, end, n.kind)
	}
}

// authCall hides the password in auth=("user", "x"), BasicAuth("user", "x") and
// setPassword("x"), at the opening parenthesis.
func (sc *scanner) authCall(open int) {
	s, w := sc.text, sc.last
	if quoteLen(s, open+1) == 0 || open-w.end > 1 {
		return
	}
	callee := sc.word(w)
	if hasSuffixFold(callee, "setpassword") || hasSuffixFold(callee, "set_password") || hasSuffixFold(callee, "setapikey") {
		sc.literal(classify(callee), open+1)
		return
	}
	isAuthTuple := callee == "auth" && s[w.end] == '='
	if !isAuthTuple && !hasSuffixFold(callee, "basicauth") {
		return
	}
	if _, end, closed := quoted(window(s, open, maxLookahead), open+1); closed {
		end += quoteLen(s, end)
		if at(s, end) == ',' {
			sc.literal(password(), skip(s, end+1, blank))
		}
	}
}

// typingCall hides what a browser test types in fill("#password", "x") and
// getByLabel("Password").fill("x"), at the opening parenthesis.
func (sc *scanner) typingCall(open int) {
	s, callee := window(sc.text, open, maxLookahead), sc.last
	if callee.end != open || quoteLen(s, open+1) == 0 {
		return
	}
	method := sc.word(callee)
	switch method[strings.LastIndexByte(method, '.')+1:] {
	case "fill", "type", "send_keys", "sendKeys":
	default:
		return
	}
	start, end, closed := quoted(s, open+1)
	if !closed {
		return
	}
	field, typed := locatorBefore(s, callee.start), open+1
	if after := end + quoteLen(s, end); at(s, after) == ',' {
		field, typed = s[start:end], skip(s, after+1, blank)
	}
	if containsFold(field, "password") {
		sc.literal(password(), typed)
	}
}

// locatorBefore returns the arguments of the call that ends at i, or "".
func locatorBefore(s string, i int) string {
	before, isCall := strings.CutSuffix(strings.TrimSuffix(s[max(0, i-maxLookahead):i], "."), ")")
	open := strings.LastIndexByte(before, '(')
	if !isCall || open < 0 {
		return ""
	}
	return before[open+1:]
}
