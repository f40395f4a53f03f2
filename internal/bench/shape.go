package bench

import "math"

// A shape gives the typical sizes of what a session holds.
type shape struct {
	promptWords, replyWords int
	// outputLines is for a search or a test run, and readLines for a file.
	outputLines, readLines int
	editLines              int
	// outputSpread and sessionSpread are the standard deviations of the logarithms
	// of an output's size and of a session's length.
	outputSpread, sessionSpread float64
}

var (
	// lifelike follows 836 public sessions of Claude Code and Codex. Their medians were
	// 160 bytes in a prompt, 800 in a reply, 1,400 in a command's output, 2,000 in a
	// file that was read and 860 in an edit. The means were 2 to 4 times those.
	lifelike = shape{promptWords: 24, replyWords: 120, outputLines: 28, readLines: 55, editLines: 22, outputSpread: 1.5, sessionSpread: 1.2}
	// brief keeps a million events under 2 GB.
	brief = shape{promptWords: 18, replyWords: 50, outputLines: 2, readLines: 7, editLines: 3, outputSpread: 0.9, sessionSpread: 1}
)

// outputSize returns the number of lines in an output, which hosts cut off at some size.
func (s *session) outputSize(typical int) int {
	const most = 1000
	return min(1+int(float64(typical)*math.Exp(s.NormFloat64()*s.shape.outputSpread)), 40*typical, most)
}
