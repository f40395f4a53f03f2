package statement

import (
	"slices"
	"strings"
	"unicode"

	"github.com/hookledger/hookledger/internal/textx"
)

// gap stands for material that was removed: code, logs and the like.
const gap = "\uFFFC"

// The most that is read once the material is gone. Nobody types more.
const (
	maxProse      = 8 << 10
	maxProseLines = 500
)

// The shapes of what people do not type.
var (
	templateStart = textx.LazyRegexp(`^(/[\pL][\pL\d:_-]*(\s|$)|---\n|\[[^\]\n]*\pL \pL[^\]\n]*\pL[^\]\n\d]*\]|\[[A-Z]+:)`)
	sectionLabel  = textx.LazyRegexp(`^(\d+\. +|[-*] +)?(\*\*[^*]+\*\*|[A-Z][A-Z _]{3,}:)`)
	heading       = textx.LazyRegexp(`^(#{1,6} |={3,}|(From|Subject|To): )`)
	emphasis      = textx.LazyRegexp(`\*\*(\pL[^*\n]*)\*\*`)
	openingTag    = textx.LazyRegexp(`^<([A-Za-z][\w:-]*)(\s[^<>]*)?>`)
	listBullet    = textx.LazyRegexp(`^[ \t]*([-*•]|\d{1,2}[.)])[ \t]+`)
	outputStart   = textx.LazyRegexp(`^(\t|    |[>|$➜❯+{}✓✗×]|// |/\*|@@|-{3,}|at \S+ ?\(|\[[\w:. -]+\]|\d[\d:./T-]{7}|\d+ *[|│]|"[^"]*": )`)
	outputWord    = textx.LazyRegexp(`^(\S*([eE]rror|Exception|[wW]arning|panic|fatal)(\[\w+\])?: |\S+\.\w+:\d+)`)
	logLevel      = textx.LazyRegexp(`^(WARN|ERR|INFO|DEBUG|FAIL|FATAL|Traceback)`)
)

// prose returns a prompt without its material and markup, or "" if all of it is a template.
func prose(prompt string) string {
	prompt = strings.TrimRightFunc(strings.TrimLeft(printable(prompt), "\n"), unicode.IsSpace)
	if templateStart().MatchString(textx.Head(prompt, maxText)) {
		return ""
	}
	if !strings.Contains(prompt, "\n") {
		prompt = strings.TrimPrefix(strings.TrimSpace(prompt), "# ") // some hosts' short way to make a note
	}
	lines := withoutBlocks(prompt)
	if isDocument(lines) {
		return ""
	}
	text := strings.Join(withoutOutput(lines), "\n")
	if len(text) > maxProse {
		text = text[:strings.LastIndexAny(text[:maxProse], ".\n")+1]
	}
	var plain strings.Builder
	for line := range strings.Lines(strings.TrimSpace(text)) {
		bullet := listBullet().FindString(textx.Head(line, 16))
		plain.WriteString(emphasis().ReplaceAllString(line[len(bullet):], "$1"))
	}
	isExpanded := strings.Contains(prompt, "<command-name>") || strings.Contains(text, "$ARGUMENTS") || strings.Contains(text, "{{args}}")
	if isExpanded {
		return ""
	}
	return plain.String()
}

// isDocument reports whether lines are set out under labels, as templates and agents' replies are.
func isDocument(lines []string) bool {
	labels := 0
	for _, line := range lines[:min(len(lines), maxProseLines)] {
		if sectionLabel().MatchString(textx.Head(line, maxText)) && !logLevel().MatchString(line) {
			labels++
		}
	}
	return labels >= 3
}

// printable replaces invalid bytes, and drops control characters and byte order marks.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\uFEFF' || unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

// withoutBlocks returns the lines of a text, with a gap for each fenced or tagged block.
// A heading starts a document, such as a handoff, which takes the rest.
func withoutBlocks(text string) (lines []string) {
	for text = withoutTagged(text); text != ""; {
		line, rest, _ := strings.Cut(text, "\n")
		before, fence := cutAtFence(line)
		switch {
		case heading().MatchString(textx.Head(line, 16)):
			return append(lines, gap)
		case fence != "":
			_, rest, _ = strings.Cut(text[len(before)+len(fence):], fence)
			lines = append(lines, before, gap)
			rest = strings.TrimPrefix(rest, "\n")
		default:
			lines = append(lines, line)
		}
		text = rest
	}
	return lines
}

func cutAtFence(line string) (before, fence string) {
	start := max(strings.Index(line, "```"), strings.Index(line, "~~~"))
	if start < 0 {
		return line, ""
	}
	rest := strings.TrimLeft(line[start:], line[start:start+1])
	return line[:start], line[start : len(line)-len(rest)]
}

// maxTags bounds the searches for a closing tag. What follows so many is markup.
const maxTags = 64

// withoutTagged puts a gap for each tagged block. A block ends at the last closing tag
// of its name, so that its content cannot end it early.
func withoutTagged(text string) string {
	var kept strings.Builder
	for range maxTags {
		before, after, found := strings.Cut(text, "<")
		if !found {
			return kept.String() + text
		}
		kept.WriteString(before)
		text = text[len(before):]
		startsLine := before == "" || strings.HasSuffix(before, "\n")
		tag := openingTag().FindStringSubmatch(textx.Head(text, maxText))
		switch {
		case tag != nil && strings.Contains(text, "</"+tag[1]+">"):
			closing := "</" + tag[1] + ">"
			text = "\n" + gap + "\n" + text[strings.LastIndex(text, closing)+len(closing):]
		case tag != nil && (startsLine || tag[1] == "private"):
			return kept.String() + "\n" + gap
		case strings.HasPrefix(after, "/") && startsLine: // the end of a block whose start was cut off
			kept.Reset()
			_, text, _ = strings.Cut(after, ">")
		default:
			kept.WriteByte('<')
			text = after
		}
	}
	return kept.String() + "\n" + gap
}

// withoutOutput puts a gap for logs, code and diffs that have no fence. They hold
// sentences too, so the gap runs from their first line to the end of their last
// paragraph, but for one line that ends the prompt.
func withoutOutput(lines []string) []string {
	first := slices.IndexFunc(lines[:min(len(lines), maxProseLines)], isOutput)
	if first < 0 {
		return lines[:min(len(lines), maxProseLines)]
	}
	end := len(lines)
	for !isOutput(lines[end-1]) {
		end--
	}
	if end < len(lines)-1 {
		for end < len(lines) && strings.TrimSpace(lines[end]) != "" {
			end++
		}
	}
	return slices.Replace(lines, first, end, gap)
}

// isOutput reports whether a line is shaped like code, a log or a shell prompt.
func isOutput(line string) bool {
	first, rest, _ := strings.Cut(line, " ")
	_, third, _ := strings.Cut(rest, " ")
	switch {
	case strings.TrimRight(line, ";{}") != line, strings.HasPrefix(third, "$ "), strings.HasPrefix(third, "% "):
		return true
	case strings.Contains(first, ":") && outputWord().MatchString(textx.Head(line, maxText)):
		return true
	}
	start := textx.Head(line, 80)
	return outputStart().MatchString(start) || logLevel().MatchString(start) || logLevel().MatchString(textx.Head(rest, 16))
}
