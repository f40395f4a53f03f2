package statement

import (
	"slices"
	"strings"
)

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(s, p) })
}

func hasAnySuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(p string) bool { return strings.HasSuffix(s, p) })
}

// isBoilerplate reports whether a host wrote the whole prompt.
func isBoilerplate(prompt string) bool {
	return hasAnyPrefix(strings.TrimSpace(prompt), "<command-name>", "<command-message>",
		"Caveat: The messages below were generated", "This session is being continued from",
		"Base directory for this skill:", "# AGENTS.md instructions", "Please analyze this codebase and create",
		"Another language model started to solve", "[SYSTEM", "[System", "Stop hook feedback:")
}

// withoutPasted removes the lines that a machine wrote or that are set off as
// someone else's. A letter leaves a cut, since only its start can be told.
func withoutPasted(s string) string {
	var b strings.Builder
	fence, inBlock := "", false
	several := strings.Contains(strings.TrimSpace(s), "\n")
	leaveGap := func() {
		if !hasAnySuffix(b.String(), gap, gap+"\n") {
			b.WriteString(gap)
		}
	}
	for line := range strings.Lines(s) {
		text := strings.TrimSpace(line)
		if fence != "" {
			if strings.HasPrefix(text, fence) && strings.Trim(text, fence[:1]) == "" || fence == text[max(0, len(text)-len(fence)):] {
				fence = ""
			}
			continue
		}
		if before, marker, after := cutFence(text); marker != "" {
			if !strings.Contains(after, marker) {
				fence = marker
			}
			if before != "" && !isMachineLine(before) {
				b.WriteString(before + "\n")
			}
			leaveGap()
			continue
		}
		switch {
		case text == "":
			inBlock = false
			if !strings.HasSuffix(b.String(), "\n\n") {
				b.WriteByte('\n')
			}
		case hasAnyPrefix(text, "diff --git", "@@ ", "--- a/", "+++ ", "Traceback (", "goroutine "):
			inBlock = true
			leaveGap()
		case inBlock && strings.ContainsRune("+- \t\\", rune(line[0])):
		case several && isLetterHead(text):
			b.WriteString(letter + "\n")
		case several && (hasAnyPrefix(line, "    ", "\t") && bullet(text) == 0 || strings.HasPrefix(text, "#")),
			isMachineLine(text):
			leaveGap()
		default:
			inBlock = false
			b.WriteString(line)
		}
	}
	return b.String()
}

// Control characters, which the prompt is cleared of, carry what was removed to
// the reader of sentences.
const (
	gap    = "\x01\n" // a pasted line was here
	letter = "\x02"   // a letter starts here
)

func cutFence(line string) (before, marker, after string) {
	for _, fence := range [...]string{"```", "~~~", `"""`} {
		if i := strings.Index(line, fence); i >= 0 {
			after = strings.TrimLeft(line[i:], fence[:1])
			return line[:i], line[i : len(line)-len(after)], after
		}
	}
	return line, "", ""
}

func isLetterHead(line string) bool {
	return hasAnyPrefix(line, "From: ", "Subject: ", "Von: ", "Betreff: ", "Asunto: ", "Objet : ", "发件人", "-----Original", "---------- Forwarded", "Begin forwarded") ||
		len(line) < 40 && hasAnySuffix(line, ",", ":") && hasAnyPrefix(line, "Dear ", "Hi ", "Hello ", "Hey all", "Hey team", "Team,", "All,") &&
			!hasAnySuffix(line, "Claude,", "Codex,", "Gemini,", "there,")
}

// isMachineLine tells quotations, commands, code and log output.
func isMachineLine(line string) bool {
	if line == "" {
		return false
	}
	if hasAnyPrefix(line, ">", "$ ", "% ", "❯", "➜", "//", "/*", "*/", "<!--", "|", "│", "⎿", "!", "{", "}", "+", "⚠", "✖", "✗", "npm WARN", "npm ERR", "npm warn", "npm error", "npm notice", "Caused by", `File "`) ||
		hasAnySuffix(line, "{", "}", ");", "*/", "\";", "],", "\",") && !strings.Contains(line, ". ") ||
		line[0] == '-' && len(line) > 1 && line[1] != ' ' || strings.HasPrefix(line, "at ") && strings.ContainsAny(line, "(:") {
		return true
	}
	first, rest, _ := strings.Cut(line, " ")
	if first[0] == '/' && len(first) > 1 && !strings.ContainsAny(first[1:], "/.") && first != "/tmp" {
		return true // a slash command, and its arguments
	}
	second, _, _ := strings.Cut(rest, " ")
	return isLogField(first) || second == "=" || second == ":=" ||
		isLogField(second) && (!isLetters(strings.ToLower(first)) || strings.ContainsAny(second, "[(") || hasAnyPrefix(second, "WARN", "ERR"))
}

// isLogField tells a level, a time or a place in a file.
func isLogField(field string) bool {
	switch bare := strings.Trim(field, "[]():"); bare {
	case "ERROR", "ERR", "WARN", "WARNING", "INFO", "DEBUG", "TRACE", "FATAL", "FAIL", "FAILED", "PASS", "NOTICE", "HINT", "DETAIL", "DEPRECATION", "DEPRECATED":
		return true
	case "error", "Error", "warning", "Warning", "warn", "info", "hint", "fatal", "panic", "remote", "help", "User", "Assistant", "Human", "System", "TODO", "FIXME":
		return bare != field
	default:
		if strings.HasSuffix(field, ":") && hasAnySuffix(bare, "Error", "Exception", "Warning") || hasAnyPrefix(field, "error[", "level=", "time=") {
			return true
		}
		colon := strings.IndexByte(bare, ':')
		return colon > 0 && colon+1 < len(bare) && isDigit(bare[colon+1]) && (isDigit(bare[colon-1]) || strings.HasSuffix(field, ":")) ||
			len(bare) == len("2006-01-02") && isDigit(bare[0]) && bare[4] == bare[7] && !isDigit(bare[4])
	}
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// bullet returns the length of the list marker that line starts with.
func bullet(line string) int {
	if rest := strings.TrimLeft(line, "0123456789"); len(rest) < len(line) {
		for _, marker := range [...]string{". ", ") ", "、"} {
			if strings.HasPrefix(rest, marker) {
				return len(line) - len(rest) + len(marker)
			}
		}
	}
	for _, marker := range [...]string{"- ", "* ", "• ", "# "} {
		if strings.HasPrefix(line, marker) {
			return len(marker)
		}
	}
	return 0
}
