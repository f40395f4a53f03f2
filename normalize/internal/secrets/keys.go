package secrets

import (
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
)

// pemBlock hides the private key block whose BEGIN or END line starts with the
// word text[start:end], and reports whether the word starts such a line.
func (sc *scanner) pemBlock(start, end int) bool {
	s := sc.text
	if s[start+1] != '-' || at(s, start+2) != '-' {
		return false
	}
	// A diff adds a dash of its own.
	start = max(start, skip(s, start, dash)-5)
	if n := pemLineLen(s[start:], "BEGIN"); n > 0 {
		sc.hide(start, keyEnd(s, start+n), kindPrivateKey)
		return true
	}
	if n := pemLineLen(s[start:], "END"); n > 0 {
		if first := keyStart(s[sc.done:], start-sc.done); start >= sc.done && first >= 0 {
			sc.hide(sc.done+first, start+n, kindPrivateKey)
		}
		return true
	}
	return end-start <= 5 && only(s[start:end], dash)
}

// pemLineLen measures the BEGIN or END line of a private key that s starts with.
func pemLineLen(s, edge string) int {
	s = window(s, 0, 80)
	i := skip(s, 0, dash)
	if i < 3 {
		return 0
	}
	i = skip(s, i, blank)
	if !strings.HasPrefix(s[i:], edge) {
		return 0
	}
	end := skip(s, i, upper|digit|blank)
	if label := s[i:end]; !strings.Contains(label, "PRIVATE KEY") && !strings.Contains(label, "SECRET KEY") {
		return 0
	}
	return skip(window(s, end, 5), end, dash)
}

// keyEnd returns the end of the key whose body starts at i, or 0 if there is no
// body, as in code that only names the BEGIN line.
//
// It follows runs of base64 and passes whatever little lies between them: line
// breaks, escapes, line numbers, diff marks, quotes. With no END line the key
// ends at the last run.
func keyEnd(s string, i int) int {
	body := keyBody{mayBeSample: true, onOwnLines: breakLen(s, i) > 0, gapStart: i}
	for i < len(s) && i-body.gapStart < maxLookahead {
		if n := pemLineLen(s[i:], "END"); n > 0 {
			if body.end > 0 || body.words > 0 && body.mayBeSample {
				return i + n
			}
			break
		}
		if pemLineLen(s[i:], "BEGIN") > 0 || strings.HasPrefix(s[i:], "-----BEGIN") {
			break
		}
		if n := escapeLen(s[i:]); n > 0 {
			i += n
			continue
		}
		if isKeyHeader(s[i:]) {
			i = lineEnd(window(s, i, maxLookahead/2), i)
			continue
		}
		stop := skip(s, i, base64)
		var more bool
		if stop == i {
			more = body.readPunctuation(s, i)
			stop++
		} else {
			more = body.readRun(s, i, stop)
		}
		if !more {
			break
		}
		i = stop
	}
	return body.end
}

// A keyBody is what keyEnd has read so far.
type keyBody struct {
	end      int // of the latest line of the key, or 0
	gapStart int // where the text that is no line of the key starts
	words    int // in that text

	sawProse    bool
	onOwnLines  bool // the body starts on the line after BEGIN
	mayBeSample bool // no code has been seen, so even a short body counts if an END line follows
}

// readPunctuation reads the byte at i, and reports whether the key may go on.
func (k *keyBody) readPunctuation(s string, i int) bool {
	if is(s[i], quote) || among(s[i], "(){}[]<>$%*") {
		k.mayBeSample = false
	}
	closesJSON := is(at(s, i-1), quote) && among(s[i], "]}")
	return k.end == 0 || !closesJSON
}

// readRun reads the run of base64 s[start:stop], and reports whether the key may go on.
func (k *keyBody) readRun(s string, start, stop int) bool {
	switch run := s[start:stop]; {
	case quoteLen(s, stop) > 0 && at(s, stop+quoteLen(s, stop)) == ':':
		return false // the next key of a JSON object
	case isKeyLine(run):
		if k.sawProse {
			return false
		}
		k.end, k.gapStart, k.words = stop, stop, 0
	case !has(run, letter): // a line number
	case k.words >= 8:
		return false
	case continuesInProse(s, stop):
		k.sawProse = true
		k.words++
		return k.end == 0 && k.onOwnLines
	default:
		// The last line of a key is short.
		k.words++
		inKey := k.end > 0 || strings.HasPrefix(run, "MII")
		if k.words == 1 && inKey && isKeyTail(s, run, stop) {
			k.end = stop
		}
	}
	return true
}

// isKeyLine reports whether a run of base64 looks like a full line of a key.
func isKeyLine(run string) bool {
	if len(run) < 16 || !has(run, upper) {
		return false
	}
	if len(run) >= 40 || isRandom(run) || !has(run, lower) {
		return true
	}
	return textx.HasAnyPrefix(run, "MI", "+MI", "b3Bl") // how DER and OpenSSH keys start
}

// isKeyTail reports whether run, which ends at end, looks like the short last line of a key.
func isKeyTail(s, run string, end int) bool {
	if !has(run[1:], upper|digit) && !strings.HasSuffix(run, "=") {
		return false
	}
	endsQuotedValue := quoteLen(s, end) > 0 && at(s, end+1) != ':'
	return endsQuotedValue || endsLine(s, end) || strings.HasPrefix(s[end:], "...")
}

func isKeyHeader(s string) bool {
	return textx.HasAnyPrefix(strings.TrimPrefix(s, "+"), "Proc-Type:", "DEK-Info:", "Version:", "Comment:", "Charset:")
}

// keyStart returns the start of the lines of base64 before the END line at i,
// as tail prints them, or -1.
func keyStart(s string, i int) int {
	start := -1
	for short := 0; i > 0 && short <= 2; {
		end := skipBack(s, i, space)
		if strings.HasSuffix(s[:end], `\n`) {
			end -= 2
		}
		if end == i {
			break
		}
		i = skipBack(s, end, base64)
		if at(s, i-1) == '\\' && at(s, i) == 'n' {
			i++
		} else if i > 0 && s[i-1] != '\n' {
			break
		}
		if i >= end {
			break
		}
		if end-i >= 40 && isKeyLine(s[i:end]) {
			start = i
			continue
		}
		if start >= 0 {
			break
		}
		short++
	}
	return start
}

// putty hides the lines that a PuTTY key's "Private-Lines: N" header counts.
func (sc *scanner) putty(i int) {
	s := sc.text
	i = skip(s, i, blank|digit)
	for breakLen(s, i) > 0 {
		i += breakLen(s, i)
	}
	if end := keyEnd(s, i); end > 0 {
		sc.hide(i, end, kindPrivateKey)
	}
}
