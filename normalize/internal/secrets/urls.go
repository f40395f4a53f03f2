package secrets

import "strings"

// url hides the credentials in the URL whose authority starts at i.
func (sc *scanner) url(i int) {
	if sc.webhook(i) {
		return
	}
	u := sc.text[i:urlEnd(sc.text, i)]
	user, secret, ok := cutUserInfo(u)
	if !ok {
		return
	}
	userMayBeToken := secret == "" || secret == "x-oauth-basic"
	switch {
	case userMayBeToken:
		if len(user) >= 20 && only(user, word) && isRandom(user) {
			sc.hideValue(i, i+len(user), kindToken)
		}
	case !isPlaceholder(secret):
		start := i + len(user) + len(":")
		sc.hideValue(start, start+len(secret), kindPassword)
	}
}

// webhook hides the path of the webhook's address at i, and reports whether there is such an address.
func (sc *scanner) webhook(i int) bool {
	s := sc.text
	for _, hook := range &webhooks {
		if !strings.HasPrefix(s[i:], hook.prefix) {
			continue
		}
		start := i + len(hook.prefix)
		end := skip(s, start, base64URL|plusSlash)
		if end-start >= 16 && has(s[start:end], digit) {
			sc.hide(start, end, hook.kind)
		}
		return true
	}
	return false
}

// cutUserInfo returns the user and the password that u, a URL without its scheme, starts with.
func cutUserInfo(u string) (user, secret string, ok bool) {
	isIPv6 := at(u, 0) == '[' && markerLen(u) == 0
	if isIPv6 || strings.IndexByte(u, '@') < 0 {
		return "", "", false
	}
	end := markerLen(u)
	for end < len(u) && !among(u[end], ":/?#") {
		if strings.HasPrefix(u[end:], "${") {
			end += max(0, strings.IndexByte(window(u, end, 64)[end:], '}'))
		}
		end++
	}
	if at(u, end) == ':' {
		rest := u[end+1:]
		if n := passwordLen(rest); n >= 0 {
			return u[:end], rest[:n], true
		}
	}
	n := strings.LastIndexByte(u[:end], '@')
	if n < 0 {
		return "", "", false
	}
	return u[:n], "", true
}

// urlEnd returns where the URL at i ends, or where the next one starts.
func urlEnd(s string, i int) int {
	for ; i < len(s); i++ {
		switch b := s[i]; {
		case is(b, word):
		case b <= ' ', is(b, quote),
			b == '\\' && !among(at(s, i+1), "$!"),
			b == '<' && at(s, i+1) == '/',
			strings.HasPrefix(s[i:], "://"):
			return i
		}
	}
	return i
}

// passwordLen measures the password that s, the text after "user:", starts
// with. It returns -1 if s starts with a port or an image's tag instead.
func passwordLen(s string) int {
	slash := strings.IndexByte(s, '/')
	if slash < 0 {
		slash = len(s)
	}
	if port := skip(s, 0, digit); port > 0 && port <= 5 && among(at(s, port), "/?;,)") {
		return -1
	}
	n := strings.IndexByte(s, '@')
	if n < 0 || strings.HasPrefix(s[n:], "@sha256:") {
		return -1
	}
	if n > slash && isPathBeforeAt(s[:n], slash) {
		return -1
	}
	// A later @ ends the password unless a host and its path or query came first.
	for {
		next := strings.IndexByte(s[n+1:], '@')
		if next < 0 {
			return n
		}
		between := s[n+1 : n+1+next]
		if cut := strings.IndexAny(between, "/?,;)"); cut >= 0 {
			host := between[:cut]
			isHost := strings.ContainsAny(host, ".:") || host == "localhost"
			if isHost || has(between, equals) || strings.HasSuffix(between, "/") {
				return n
			}
		}
		n += 1 + next
	}
}

// isPathBeforeAt reports whether v, the text between a colon and an @, is a path
// and not a password. Its first slash is at the given index.
func isPathBeforeAt(v string, slash int) bool {
	if strings.HasSuffix(v, "/") {
		return true
	}
	if slash == 0 {
		return !isRandom(v)
	}
	port := v[:slash]
	return isReference(port) || strings.EqualFold(port, "port")
}

// dsn hides the password before the @ at i in an address with no scheme:
// user:pass@tcp(host)/db, user:pass@host:5432, or Oracle's thin:user/pass@host.
func (sc *scanner) dsn(i int) {
	s := sc.text
	host := skip(s, i+1, word)
	driver := at(s, host) == '(' && (strings.HasPrefix(s[i+1:], "tcp") || s[i+1:host] == "unix")
	port := skip(window(s, host, 8), host+1, digit) - host - 1
	isPortLength := port >= 2 && port <= 5
	hasPort := at(s, host) == ':' && isPortLength && !is(at(s, host+1+port), letter)
	if !driver && !hasPort && !strings.HasPrefix(s[i:], "@//") {
		return
	}
	start := i
	for start > max(0, i-maxLookahead) {
		if b := s[start-1]; b <= ' ' || b == '\\' || is(b, quote) {
			break
		}
		start--
	}
	info, separator := s[start:i], byte(':')
	if j := strings.Index(info, ":thin:"); j >= 0 {
		start, separator = start+j+len(":thin:"), '/'
	} else if strings.Contains(info, "://") || hasPrefixFold(info, "mailto:") || hasPrefixFold(info, "sip:") {
		return
	}
	j := strings.IndexByte(s[start:i], separator)
	if j < 0 || strings.Contains(s[start:i], markerOpen) {
		return
	}
	user, v := s[start:start+j], s[start+j+1:i]
	if isPlaceholder(v) || strings.Contains(user, "${") {
		return
	}
	isDatabase := driver || separator == '/'
	if isDatabase || isMixed(v) && !has(v, plusSlash) {
		sc.hideValue(start+j+1, i, kindPassword)
	}
}

// classifyParameter knows the names that are secret only in a query string.
func classifyParameter(text string) name {
	var buf wordBuffer
	switch string(buf.fold(text)) {
	case "sig", "signature", "x-amz-signature", "x-goog-signature":
		return name{text: text, kind: "signature", level: levelHint}
	case "key", "appid":
		return name{text: text, kind: kindAPIKey, level: levelHint}
	case "code":
		return name{text: text, kind: kindToken, level: levelHint}
	}
	return name{}
}
