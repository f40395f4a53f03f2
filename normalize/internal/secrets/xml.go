package secrets

import "strings"

// element hides the text of the XML element at i if its name is a secret's.
func (sc *scanner) element(i int) {
	s := sc.text
	end := skip(s, i+1, word)
	if at(s, end) == ':' {
		i, end = end, skip(s, end+1, word)
	}
	if !among(at(s, end), "> ") {
		return
	}
	n := classify(s[i+1 : end])
	if n.level == levelNone {
		return
	}
	near := window(s, end, maxLookahead)
	start := end + strings.IndexByte(near[end:], '>') + 1
	if start == end || s[start-2] == '/' || strings.Contains(s[end:start], "<") {
		return
	}
	closer := "</"
	start = skip(s, start, space)
	if strings.HasPrefix(s[start:], "<![CDATA[") {
		start, closer = start+len("<![CDATA["), "]]></"
	}
	stop := start + strings.IndexByte(s[start:], '<') + len("</") - len(closer)
	if stop <= start || !strings.HasPrefix(s[stop:], closer) {
		return
	}
	stop = skipBack(s, stop, space)
	if stop > start && n.accepts(s[start:stop]) {
		sc.hideValue(start, stop, n.kind)
	}
}
