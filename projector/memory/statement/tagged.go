package statement

import "strings"

// A tag is an opening or closing XML-like tag.
type tag struct {
	name       string
	start, end int
	closing    bool
	partner    int // for an opening tag, the end of its closing one
}

// injected reports whether the name is of the kind that hosts and hooks use,
// unlike a type parameter or an HTML element that a person may mention.
func (t tag) injected() bool {
	switch t.name {
	case "system", "context", "instructions", "private", "memory", "memories", "document", "attachment", "reminder":
		return true
	}
	return strings.ContainsAny(t.name, "-_")
}

// tagAt reads the tag that starts at s[i], if there is one.
func tagAt(s string, i int) (t tag, ok bool) {
	t.start, t.closing = i, strings.HasPrefix(s[i:], "</")
	if i++; t.closing {
		i++
	}
	n := strings.IndexFunc(s[i:], func(r rune) bool { return !alphanumeric(r) && !unspaced(r) && r != '-' && r != ':' && r != '.' })
	if n <= 0 || !strings.ContainsRune("> \t\n", rune(s[i+n])) {
		return t, false
	}
	rest := strings.IndexAny(s[i+n:], "<>")
	if rest < 0 || s[i+n+rest] == '<' || s[i+n+rest-1] == '/' {
		return t, false
	}
	t.name, t.end = strings.ToLower(s[i:i+n]), i+n+rest+1
	return t, true
}

// withoutTagged removes tagged blocks. An injected block that lost its end
// runs to the end of the prompt, and one that lost its start from the start.
func withoutTagged(s string) string {
	if !strings.Contains(s, "<") {
		return s
	}
	var tags []tag
	open := map[string][]int{}
	from := 0
	for i := range len(s) {
		if s[i] != '<' {
			continue
		}
		t, ok := tagAt(s, i)
		switch stack := open[t.name]; {
		case !ok:
		case !t.closing:
			open[t.name] = append(stack, len(tags))
			tags = append(tags, t)
		case len(stack) > 0:
			tags[stack[len(stack)-1]].partner = t.end
			open[t.name] = stack[:len(stack)-1]
		case t.injected():
			from = t.end
		}
	}
	var b strings.Builder
	for _, t := range tags {
		if t.partner == 0 && t.injected() && (startsLine(s, t.start) || isHostTag(t.name)) && t.start >= from {
			t.partner = len(s)
		}
		if t.partner > from {
			b.WriteString(s[from:max(from, t.start)])
			b.WriteByte('\n')
			from = t.partner
		}
	}
	return b.String() + s[from:]
}

// isHostTag tells the blocks that are never a placeholder such as <ticket-id>.
func isHostTag(name string) bool {
	return strings.HasPrefix(name, "hook") || strings.HasPrefix(name, "system") || name == "private"
}

func startsLine(s string, i int) bool {
	before := strings.TrimRight(s[:i], " \t")
	return before == "" || before[len(before)-1] == '\n'
}
