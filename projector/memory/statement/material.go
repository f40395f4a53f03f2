package statement

import (
	"slices"
	"strings"
	"unicode"

	"github.com/hookledger/hookledger/internal/textx"
)

const (
	gap      = "\uFFFC" // stands for material that was removed: code, logs and the like
	maxProse = 8 << 10  // bytes that are read once it is gone; nobody types more
	maxTags  = 64       // searches for a closing tag; what follows so many is markup
)

// The shapes of what people do not type.
var (
	templateStart = textx.LazyRegexp(`^(/[\pL][\pL\d:_-]*(\s|$)|---\n|\[[^\]\n]*\pL \pL[^\]\n]*\pL[^\]\n\d]*\]|\[[A-Z]+:)`)
	sectionLabel  = textx.LazyRegexp(`(?m)^(\d+\. +|[-*] +)?(\*\*[^*\n]+\*\*|[A-Z][A-Z _]{5,}:)`)
	heading       = textx.LazyRegexp(`^(#{1,6} |={3,}|(From|Subject|To): )`)
	fenced        = textx.LazyRegexp("(?s)````.*?(````+\n?|$)|```.*?(```\n?|$)|~~~.*?(~~~+\n?|$)")
	openingTag    = textx.LazyRegexp(`^<([A-Za-z][\w:-]*)(\s[^<>]*)?>`)
	markup        = textx.LazyRegexp(`(?m)^[ \t]*(?:[-*•]|\d{1,2}[.)])[ \t]+|\*\*(\pL[^*\n]*)\*\*`)
	codeStart     = textx.LazyRegexp(`^(\t|    |[>|$➜❯+{}✓✗×]|// |/\*|@@|-{3,}|\d+ *[|│]|"[^"]*": |\S+ \S+ [$%] )`)
	logStart      = textx.LazyRegexp(`^(at \S+ ?\(|\[[\w:./ -]+\]|\d[\d:./T-]{7}|(\S+ )?(WARN|ERR|INFO|DEBUG|FAIL|FATAL|Traceback))`)
	errorStart    = textx.LazyRegexp(`^(\S*([eE]rror|Exception|[wW]arning|panic|fatal)(\[\w+\])?: |\S+\.\w+:\d+| *\d+:\d+ +(error|warning) )`)
)

// prose returns a prompt without its material and markup, or "" if all of it is a template.
func prose(prompt string) string {
	prompt = strings.TrimRightFunc(strings.TrimLeft(strings.Map(printable, prompt), "\n"), unicode.IsSpace)
	if templateStart().MatchString(textx.Head(prompt, maxText)) {
		return ""
	}
	if !strings.Contains(prompt, "\n") {
		prompt = strings.TrimPrefix(strings.TrimSpace(prompt), "# ") // some hosts' short way to make a note
	}
	text := withoutDocument(withoutFenced(withoutTagged(prompt)))
	hasSections := len(sectionLabel().FindAllStringIndex(textx.Head(text, maxProse), 3)) == 3
	text = withoutOutput(text)
	if hasSections || strings.Contains(text, "$ARGUMENTS") || strings.Contains(text, "{{args}}") {
		return ""
	}
	if len(text) > maxProse {
		text = text[:strings.LastIndexAny(text[:maxProse], ".\n")+1]
	}
	return markup().ReplaceAllString(strings.TrimSpace(text), "$1")
}

// printable drops control characters and byte order marks.
func printable(r rune) rune {
	if r == '\uFEFF' || unicode.IsControl(r) && r != '\n' && r != '\t' {
		return -1
	}
	return r
}

// withoutFenced puts a gap for each fenced block.
func withoutFenced(text string) string {
	if !strings.Contains(text, "```") && !strings.Contains(text, "~~~") {
		return text // the pattern is slow on a long text
	}
	return fenced().ReplaceAllString(text, "\n"+gap+"\n")
}

// withoutDocument puts a gap for a document, such as a handoff, which starts at a heading and takes the rest.
func withoutDocument(text string) string {
	start := 0
	for line := range strings.Lines(text) {
		if heading().MatchString(textx.Head(line, 16)) {
			return text[:start] + gap
		}
		start += len(line)
	}
	return text
}

// withoutTagged puts a gap for each tagged block. A block ends at the last closing tag
// of its name, so that its content cannot end it early.
func withoutTagged(text string) (kept string) {
	for range maxTags {
		before, after, found := strings.Cut(text, "<")
		if !found {
			return kept + text
		}
		kept, text = kept+before, text[len(before):]
		startsLine := before == "" || strings.HasSuffix(before, "\n")
		tag := openingTag().FindStringSubmatch(textx.Head(text, maxText))
		switch {
		case tag != nil && strings.Contains(text, "</"+tag[1]+">"):
			closing := "</" + tag[1] + ">"
			text = "\n" + gap + "\n" + text[strings.LastIndex(text, closing)+len(closing):]
		case tag != nil && (startsLine || tag[1] == "private"):
			return kept + "\n" + gap
		case strings.HasPrefix(after, "/") && startsLine: // the end of a block whose start was cut off
			kept = ""
			_, text, _ = strings.Cut(after, ">")
		default:
			kept, text = kept+"<", after
		}
	}
	return kept + "\n" + gap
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
