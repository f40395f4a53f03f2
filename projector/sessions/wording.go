package sessions

import (
	"fmt"
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
)

// Calls words the session's counts of tool calls.
func (s *Session) Calls() string {
	own := WordCalls(s.ToolCalls, s.FailedCalls, s.DeniedCalls-s.SubagentDeniedCalls)
	if s.SubagentDeniedCalls == 0 {
		return own
	}
	return textx.Join(", ", own, textx.Roughly(s.SubagentDeniedCalls)+" denied in subagents")
}

// WordCalls words a count of tool calls, and of those among them that went badly.
func WordCalls(all, failed, denied int64) string {
	var bad []string
	if failed != 0 {
		bad = append(bad, fmt.Sprint(failed, " failed"))
	}
	if denied != 0 {
		bad = append(bad, fmt.Sprint(denied, " denied"))
	}
	text := textx.Counted(all, "tool call")
	if len(bad) == 0 {
		return text
	}
	return text + " (" + strings.Join(bad, ", ") + ")"
}
