package recall

import (
	"cmp"
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
)

// FailureLine returns the first line near either end of the call's output that tells of a failure, or "".
func (r *Result) FailureLine() string {
	const end = 4 << 10
	var heading string
	for _, text := range [...]string{r.tool.Output, r.tool.Error} {
		for line := range strings.Lines(textx.Head(text, end) + "\n" + textx.Tail(text, end)) {
			line = strings.TrimSpace(line)
			lower := strings.ToLower(line)
			isStatus := containsAny(lower, "exit code", "exited with code", "exit status")
			switch {
			case isStatus || !isFailureLine(lower, hasKnownError(lower)):
			case strings.HasSuffix(line, ":"): // as over a traceback, whose last line says more
				heading = cmp.Or(heading, line)
			default:
				return line
			}
		}
	}
	return heading
}
