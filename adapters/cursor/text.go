package cursor

import (
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/rawjson"
)

// textFormat is that of the transcripts until early 2026:
//
//	user:
//	<user_query>...</user_query>
//
//	assistant:
//	[Thinking] ...
//	[Tool call] Read
//	  path: notes.txt
//
//	[Tool result] Read
var textFormat = adapters.TextFormat{Recognize: isText, Records: textRecords}

func isText(head string) bool {
	first, rest, _ := strings.Cut(strings.TrimSpace(head), "\n")
	isYAML := strings.HasPrefix(rest, " ")
	return strings.TrimSpace(first) == "user:" && !isYAML
}

// A section is a role's line or a marker, and the lines up to the next.
type section struct {
	marker string
	lines  []string
}

func sections(text string) (all []section) {
	inQuery := false // the user may have pasted a transcript
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		marker, rest := "", line
		if !inQuery {
			marker, rest = cutMarker(line)
		}
		if marker != "" {
			all = append(all, section{marker: marker})
		}
		if len(all) == 0 {
			continue
		}
		current := &all[len(all)-1]
		current.lines = append(current.lines, rest)
		opens := current.marker == "user:" && strings.HasPrefix(line, "<user_query>")
		inQuery = (inQuery || opens) && !strings.Contains(line, "</user_query>")
	}
	return all
}

func cutMarker(line string) (marker, rest string) {
	if line == "user:" || line == "assistant:" {
		return line, ""
	}
	for _, marker := range [...]string{"[Thinking]", "[Tool call]", "[Tool result]"} {
		if rest, found := strings.CutPrefix(line, marker); found {
			return marker, strings.TrimSpace(rest)
		}
	}
	return "", line
}

// textRecords gives the records that later versions would have written. Nothing
// marks the end of the model's thoughts, so text that follows them goes with them.
func textRecords(text string) (records []byte) {
	for _, s := range sections(text) {
		role, block := "assistant", []byte{'{'}
		switch s.marker {
		case "user:", "assistant:":
			role = strings.TrimSuffix(s.marker, ":")
			block = appendMember(appendMember(block, "type", "text"), "text", strings.TrimSpace(strings.Join(s.lines, "\n")))
		case "[Tool call]":
			block = appendMember(appendMember(block, "type", "tool_use"), "name", s.lines[0])
			block = append(rawjson.AppendName(block, "input"), arguments(s.lines[1:])...)
		default:
			continue
		}
		records = append(records, `{"role":"`+role+`","message":{"content":[`...)
		records = append(append(records, block...), "}]}}\n"...)
	}
	return records
}

// arguments returns a call's lines of "  name: value" as an object. A value may go on for more lines.
func arguments(lines []string) []byte {
	object := []byte{'{'}
	var (
		name  string
		value []string
	)
	finish := func() {
		if name != "" {
			object = appendMember(object, name, strings.TrimRight(strings.Join(value, "\n"), "\n"))
		}
	}
	for _, line := range lines {
		next, first, found := strings.Cut(line, ": ")
		next, indented := strings.CutPrefix(next, "  ")
		isName := next != "" && strings.Trim(next, "abcdefghijklmnopqrstuvwxyz_-") == ""
		if found && indented && isName {
			finish()
			name, value = next, []string{first}
		} else {
			value = append(value, line)
		}
	}
	finish()
	return append(object, '}')
}

func appendMember(object []byte, name, value string) []byte {
	return rawjson.AppendQuote(rawjson.AppendName(object, name), value)
}
