package claude

import (
	"fmt"
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/veto"
)

var fileTools = adapters.FileTools{
	Tools: []adapters.FileTool{
		{Names: []string{"ExitWorktree"}, When: common.DiscardsWorktree, Use: veto.Use{Path: ".", Action: veto.Delete, Worktree: true}},
	},
	Respell: strings.TrimSpace,
}

// replaced writes a result's list of hunks as a unified diff, where the old text is left out.
func replaced(result normalize.Value) (old, diff string) {
	old = result.Get("originalFile").String()
	if old != "" {
		return old, ""
	}
	var text strings.Builder
	for hunk := range result.Get("structuredPatch").Elements() {
		fmt.Fprintf(&text, "@@ -%d,%d +%d,%d @@\n",
			hunk.Get("oldStart").Count(), hunk.Get("oldLines").Count(), hunk.Get("newStart").Count(), hunk.Get("newLines").Count())
		for line := range hunk.Get("lines").Elements() {
			text.WriteString(line.String() + "\n")
		}
	}
	return "", text.String()
}
