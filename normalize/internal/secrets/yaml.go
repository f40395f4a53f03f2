package secrets

// blockScalar hides the indented lines after the YAML | or > at i, and reports
// whether there is such a mark.
func (sc *scanner) blockScalar(b binding, i int) bool {
	s := sc.text
	if !b.colon || !among(at(s, i), "|>") {
		return false
	}
	i = skip(s, i+1, dash|plusSlash|digit)
	if !endsLine(s, i) || b.level < levelWeak {
		return true
	}
	column, start, end := b.start-lineStart(s, b.start), 0, 0
	if at(s, b.start-1) == '"' && b.quote == "" {
		column = 0 // the document starts with the JSON string around it
	}
	for i = lineEnd(window(s, i, maxLookahead), i); breakLen(s, i) > 0; {
		line := i + breakLen(s, i)
		escapes := breakLen(s, i) - 1
		first := skip(s, line, blank)
		if breakLen(s, first) > 0 {
			i = first
			continue
		}
		if first-line <= column || first == len(s) {
			break
		}
		i = lineEnd(s, first)
		if start == 0 {
			start = first
			if !b.acceptsBlock(s[first:i]) {
				return true
			}
		}
		end = i
		if escapes > 0 {
			// The block is inside a JSON string, and ends with it.
			end = stringEnd(s[:i], first, escapes)
			if end < i {
				break
			}
		}
	}
	sc.hideValue(start, end, b.kind)
	return true
}

// acceptsBlock reports whether a block that starts with the given line is b's secret.
func (b binding) acceptsBlock(firstLine string) bool {
	if b.level == levelWeak {
		return b.accepts(firstLine)
	}
	return !isPlaceholder(firstLine)
}
