package secrets

import "strings"

const (
	minTokenLen = 15

	// Further into a word than this, a prefix is chance in encoded data.
	maxTokenOffset = 48
)

// token looks for a known shape at the start of each part of a word.
func (sc *scanner) token(start, end int) {
	s := sc.text
	last := min(end-minTokenLen, start+maxTokenOffset)
	for i := start; i <= last; i = skip(s[:last], i, alnum) + 1 {
		if i > start && is(s[i-1], alnum) {
			break
		}
		n, kind := matchToken(s[i:])
		if n == 0 || inDigest(s, start) {
			continue
		}
		if sc.hide(i, i+n, kind) {
			if kind == "aws-access-key-id" {
				sc.awsSecret(i + n)
			}
			return
		}
	}
	sc.azureSecret(start, end)
}

// inDigest reports whether the word at i continues a lock file's base64 hash.
func inDigest(s string, i int) bool {
	if !is(at(s, i-1), plusSlash) {
		return false
	}
	before := s[:skipBack(s, i, alnum|plusSlash)]
	return strings.HasSuffix(before, "h1:") || strings.HasSuffix(before, "sha512-") || strings.HasSuffix(before, "sha256-")
}

// kindOf returns the kind of the token that value is, or else fallback.
func kindOf(value, fallback string) string {
	if n, kind := matchToken(value); n > 0 && n == len(value) {
		return kind
	}
	return fallback
}

// matchToken returns the length and kind of the token that s starts with.
func matchToken(s string) (int, string) {
	if len(s) < minTokenLen || int(s[0]) >= len(tokenFormats) {
		return 0, ""
	}
	row := tokenFormats[s[0]]
	for i := range row {
		if format := &row[i]; s[1] == format.prefix[1] && strings.HasPrefix(s, format.prefix) {
			if n := format.match(s); n > 0 {
				return n, format.kind
			}
		}
	}
	switch s[0] {
	case 'e':
		return jwtLen(s), "jwt"
	case 'M', 'N', 'O':
		return discordLen(s), "discord-token"
	}
	return 0, ""
}

func (format *tokenFormat) match(s string) int {
	start := len(format.prefix)
	end := skip(window(s, start, maxLookahead), start, format.body)
	body := strings.TrimRight(s[start:end], ".")
	if len(body) < format.shortest || !isOpaque(body) {
		return 0
	}
	if format.longest > 0 {
		if len(body) > format.longest || is(at(s, end), ident) {
			return 0
		}
		if format.body&lower == 0 && isCapitalWords(format.prefix, body) {
			return 0
		}
		return end
	}
	return len(strings.TrimRight(s[:skip(s, end, format.body)], "."))
}

// isCapitalWords tells ASIAPACIFICOPERATIONS from a key: with no digit, only
// the prefix that starts no word is believed.
func isCapitalWords(prefix, body string) bool {
	return prefix != "AKIA" && !has(body, digit)
}

// isOpaque tells a token's body from words that happen to follow its prefix,
// as in sk-learn-compatible-model, and from a short placeholder.
func isOpaque(body string) bool {
	if len(body) < 32 && strings.Trim(body, "xX-_.") == "" {
		return false
	}
	digits, capitals, longest, run := 0, 0, 0, 0
	for i := range len(body) {
		run++
		if !is(body[i], base64) {
			run = 0
		}
		longest = max(longest, run)
		if is(body[i], digit) {
			digits++
		} else if is(body[i], upper) {
			capitals++
		}
	}
	fewCapitals := capitals > 0 && capitals*4 < len(body)
	shortAndDigitless := digits == 0 && len(body) < 32
	if shortAndDigitless && fewCapitals && is(body[len(body)-1], lower) {
		return false // camelCase
	}
	unbroken := longest >= 16 || longest == len(body)
	mixed := digits > 0 && capitals >= 3
	return unbroken || mixed || digits >= 5
}

// jwtLen measures a signed, unsigned or encrypted JSON Web Token.
func jwtLen(s string) int {
	if !strings.HasPrefix(s, "eyJ") && !strings.HasPrefix(s, "eyAi") && !strings.HasPrefix(s, "ewo") {
		return 0
	}
	end, parts := skip(s, 0, base64URL), 1
	if end < 10 {
		return 0
	}
	limit := 5
	if strings.HasPrefix(s[end:], ".ey") {
		limit = 3
	} else if s[1] == 'w' {
		return 0
	}
	header := end
	for i := end; parts < limit; {
		i = skip(window(s, i, 2), i, equals)
		if at(s, i) != '.' {
			break
		}
		next := skip(s, i+1, base64URL)
		parts++
		if next > i+1 {
			end = next
		}
		i = next
	}
	if end-header < 6 || parts < 3 && limit != 3 {
		return 0
	}
	return end
}

// discordLen measures a bot token: an id, a time and a signature, in base64.
func discordLen(s string) int {
	id := skip(window(s, 0, 32), 0, alnum)
	if id < 23 || at(s, id) != '.' {
		return 0
	}
	stamp := skip(window(s, id, 9), id+1, base64URL)
	if stamp-id < 6 || at(s, stamp) != '.' {
		return 0
	}
	end := skip(s, stamp+1, base64URL)
	if end-stamp < 26 || !isRandom(s[:end]) {
		return 0
	}
	return end
}

// telegram hides a bot token, a number and a key joined by the colon at i.
func (sc *scanner) telegram(i int) bool {
	s := sc.text
	if at(s, i+1) != 'A' {
		return false
	}
	start, end := skipBack(s, i, digit), skip(s, i+1, base64URL)
	isBotID := i-start >= 6 && i-start <= 12
	isKey := end-i > 30 && end-i < 48
	if !isBotID || !isKey || !has(s[i:end], lower) {
		return false
	}
	return sc.hide(start, end, "telegram-token")
}

// azureSecret hides an Entra client secret, whose mark is Q~ after four bytes,
// or a service key, whose mark is JQQJ99 after 52.
func (sc *scanner) azureSecret(start, end int) {
	s := sc.text
	if end-start >= 84 && end-start <= 88 && s[start+52:start+58] == "JQQJ99" {
		sc.hide(start, start+len(strings.TrimRight(s[start:end], ".")), "azure-key")
	}
	afterMark := start >= 6 && s[start-2:start] == "Q~"
	if afterMark && is(s[start-3], digit) && only(s[start-6:start], word|tilde) {
		end = skip(window(s, start, 40), start, word|tilde)
		if end-start >= 30 {
			sc.hide(start-6, skipBack(s, end, dot), "azure-key")
		}
	}
}

// awsSecret hides the secret key that follows a key id ending at i. It has no
// prefix of its own, so only that neighbour gives it away.
func (sc *scanner) awsSecret(i int) {
	s := sc.text
	for limit := min(len(s), i+100); i < limit; {
		i += escapeLen(s[i:])
		end := skip(window(s, i, maxLookahead), i, alnum|plusSlash)
		v := s[i:end]
		mayBeKey := len(v) == 40 && has(v, upper) && has(v, lower)
		if mayBeKey && isRandom(v) {
			sc.hide(i, end, "aws-secret-key")
			return
		}
		i = max(end, i+1)
	}
}
