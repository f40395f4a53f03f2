package statement

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/hookledger/hookledger/internal/textx"
)

const (
	gap      = "\uFFFC" // stands for material that was removed: code, logs and the like
	maxProse = 8 << 10  // bytes that are read once it is gone; nobody types more
	tag      = `[A-Za-z][\w:-]*(\s[^<>]*)?>`
)

// blocks match material that spans lines. Each starts with a literal, which makes it quick to rule out.
var blocks = []func() *regexp.Regexp{
	textx.LazyRegexp(`(?s)<` + tag + `.*</` + tag), // to the last closing tag, so that its content cannot end it early
	textx.LazyRegexp(`(?s)\n<` + tag + `.*`),
	textx.LazyRegexp(`(?s)<private>.*`),
	textx.LazyRegexp("(?s)````.*?(````+\n?|$)"),
	textx.LazyRegexp("(?s)```.*?(```\n?|$)"),
	textx.LazyRegexp(`(?s)~~~.*?(~~~+\n?|$)`),
	textx.LazyRegexp(`(?s)\n(#{1,6} |={3,}|(From|Subject|To): ).*`), // a document, such as a handoff, takes the rest
}

// The shapes of what people do not type.
var (
	templateStart = textx.LazyRegexp(`^(/[\pL][\pL\d:_-]*(\s|$)|---\n|\[[^\]\n]*\pL \pL[^\]\n]*\pL[^\]\n\d]*\]|\[[A-Z]+:)`)
	sectionLabel  = textx.LazyRegexp(`\n(\d+\. +|[-*] +)?(\*\*[^*\n]+\*\*|[A-Z][A-Z _]{5,}:)`)
	markup        = textx.LazyRegexp(`(?m)^[ \t]*(?:[-*•]|\d{1,2}[.)])[ \t]+|\*\*(\pL[^*\n]*)\*\*|\[(Image #\d+|[a-z]+:\S+)\]`)
	codeStart     = textx.LazyRegexp(`^(\t|    |[>|$➜❯+{}✓✗×]|// |/\*|@@|-{3,}|\d+ *[|│]|"[^"]*": |\S+ \S+ [$%] )`)
	logStart      = textx.LazyRegexp(`^(at \S+ ?\(|\[[\w:./ -]+\]|\d[\d:./T-]{7}|(\S+ )?(WARN|ERR|INFO|DEBUG|FAIL|FATAL|Traceback))`)
	errorStart    = textx.LazyRegexp(`^(\S*([eE]rror|Exception|[wW]arning|panic|fatal)(\[\w+\])?: |\S+\.\w+:\d+| *\d+:\d+ +(error|warning) )`)
)

// prose returns a prompt without its material and markup, or "" if all of it is a template.
func prose(prompt string) string {
	prompt = strings.TrimRightFunc(strings.TrimLeft(strings.Map(printable, prompt), "\n"), unicode.IsSpace)
	if !strings.Contains(prompt, "\n") {
		prompt = strings.TrimPrefix(strings.TrimSpace(prompt), "# ") // some hosts' short way to make a note
	}
	text := "\n" + prompt
	for _, block := range blocks {
		text = block().ReplaceAllString(text, "\n"+gap+"\n")
	}
	if end := strings.LastIndex(text, "\n</"); end >= 0 { // of a block whose start was cut off
		_, text, _ = strings.Cut(text[end:], ">")
	}
	hasSections := len(sectionLabel().FindAllStringIndex(textx.Head(text, maxProse), 3)) == 3
	text = strings.TrimSpace(withoutOutput(text))
	hasPlaceholder := strings.Contains(text, "$ARGUMENTS") || strings.Contains(text, "{{args}}")
	if hasSections || hasPlaceholder || templateStart().MatchString(textx.Head(prompt, maxText)) {
		return ""
	}
	if len(text) > maxProse {
		text = text[:strings.LastIndexAny(text[:maxProse], ".\n")+1]
	}
	return markup().ReplaceAllString(text, "$1")
}

// printable drops control characters and byte order marks.
func printable(r rune) rune {
	if r == '\uFEFF' || unicode.IsControl(r) && r != '\n' && r != '\t' {
		return -1
	}
	return r
}

// withoutOutput puts a gap for logs, code and diffs that have no fence. They hold
// sentences too, so the gap runs from their first line to the end of their last
// paragraph, but for one line that ends the prompt.
func withoutOutput(text string) string {
	lines := strings.Split(text, "\n")
	first, end := slices.IndexFunc(lines, isOutput), len(lines)
	if first < 0 {
		return text
	}
	for !isOutput(lines[end-1]) {
		end--
	}
	oneLineFollows := end == len(lines)-1
	for !oneLineFollows && end < len(lines) && strings.TrimSpace(lines[end]) != "" {
		end++
	}
	return strings.Join(slices.Replace(lines, first, end, gap), "\n")
}

func isOutput(line string) bool {
	start := textx.Head(line, 160)
	endsLikeCode := strings.TrimRight(line, ";{}") != line
	return endsLikeCode || codeStart().MatchString(start) || logStart().MatchString(start) || errorStart().MatchString(start)
}
