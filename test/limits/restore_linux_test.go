package limits

import (
	"fmt"
	"strings"
	"testing"
)

// planFor keeps so many files with some content, empties them, and returns the plan of their restore.
func (r *rig) planFor(files int, content string) string {
	write := func(content string) {
		for i := range files {
			r.Write(fmt.Sprint("work/", i), content)
		}
	}
	write(content)
	r.fire(fmt.Sprintf(`{"session_id":"s","cwd":%q,"tool_name":"Bash","tool_input":{"command":"rm -r work"}}`, r.Dir), "claude", "PreToolUse")
	write("")
	return r.run("restore", "work")
}

func TestRestore(t *testing.T) {
	const diffHeader = 3 // lines
	check(t, []limit{
		{"files with a difference", 20, ceiling(func(r *rig, n int) int { return strings.Count(r.planFor(n, "x\n"), "(kept)") })},
		{"lines of a difference", 200, ceiling(func(r *rig, n int) int {
			return diffHeader + strings.Count(r.planFor(1, strings.Repeat("x\n", n-diffHeader)), "+x\n")
		})},
		{"a file with a difference", 1 << 20, edge{
			try:    func(r *rig, n int) string { return r.planFor(1, strings.Repeat("x", n)) },
			within: "(kept)", past: "the difference is not shown",
		}},
	})
}
