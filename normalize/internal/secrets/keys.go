package secrets

import "strings"

// armour hides the private key block whose BEGIN or END line starts with the
// word text[start:end], and reports whether the word starts such a line.
func (sc *scanner) armour(start, end int) bool {
	s := sc.text
	if s[start+1] != '-' || at(s, start+2) != '-' {
		return false
	}
	// A diff adds a dash of its own.
	start = max(start, skip(s, start, dash)-5)
	if n := armourLen(s[start:], "BEGIN"); n > 0 {
		sc.hide(start, keyEnd(s, start+n), kindPrivateKey)
		return true
	}
	if n := armourLen(s[start:], "END"); n > 0 {
		if first := keyStart(s[sc.done:], start-sc.done); start >= sc.done && first >= 0 {
			sc.hide(sc.done+first, start+n, kindPrivateKey)
		}
		return true
	}
	return end-start <= 5 && only(s[start:end], dash)
}

// armourLen measures the BEGIN or END line of a private key that s starts with.
func armourLen(s, edge string) int {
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
	end, words, prose := 0, 0, false
	sample, ownLines := true, breakLen(s, i) > 0 // a short body counts only between both lines, free of code
	for gap := i; i < len(s) && i-gap < reach; {
		if n := armourLen(s[i:], "END"); n > 0 {
			if end > 0 || words > 0 && sample {
				return i + n
			}
			break
		}
		if armourLen(s[i:], "BEGIN") > 0 || strings.HasPrefix(s[i:], "-----BEGIN") {
			break
		}
		if n := escapeLen(s[i:]); n > 0 {
			i += n
			continue
		}
		if isKeyHeader(s[i:]) {
			i = lineEnd(window(s, i, reach/2), i)
			continue
		}
		stop := skip(s, i, base64)
		switch run := s[i:stop]; {
		case run == "":
			sample = sample && !is(s[i], quote) && !among(s[i], "(){}[]<>$%*")
			stop++
			if end > 0 && is(at(s, i-1), quote) && among(s[i], "]}") {
				return end
			}
		case quoteLen(s, stop) > 0 && at(s, stop+quoteLen(s, stop)) == ':':
			return end // the next member of a JSON object
		case isKeyLine(run):
			if prose {
				return end
			}
			end, gap, words = stop, stop, 0
		case !has(run, letter):
		case words >= 8:
			return end
		case continuesInProse(s, stop):
			prose = true
			if end > 0 || !ownLines {
				return end
			}
			words++
		default:
			// The last line of a key is short.
			words++
			if words == 1 && (end > 0 || strings.HasPrefix(run, "MII")) && isKeyTail(s, run, stop) {
				end = stop
			}
		}
		i = stop
	}
	return end
}

func isKeyLine(run string) bool {
	return len(run) >= 16 && has(run, upper) && (len(run) >= 40 || isRandom(run) || !has(run, lower) ||
		strings.HasPrefix(strings.TrimPrefix(run, "+"), "MI") || strings.HasPrefix(run, "b3Bl"))
}

func isKeyTail(s, run string, end int) bool {
	return (has(run[1:], upper|digit) || strings.HasSuffix(run, "=")) &&
		(endsLine(s, end) || quoteLen(s, end) > 0 && at(s, end+1) != ':' || strings.HasPrefix(s[end:], "..."))
}

func isKeyHeader(s string) bool {
	s = strings.TrimPrefix(s, "+")
	for _, header := range [...]string{"Proc-Type:", "DEK-Info:", "Version:", "Comment:", "Charset:"} {
		if strings.HasPrefix(s, header) {
			return true
		}
	}
	return false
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
		} else if short++; start >= 0 {
			break
		}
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
