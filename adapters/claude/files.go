package claude

import (
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/veto"
)

var fileTools = adapters.FileTools{
	Tools: []adapters.FileTool{
		{Names: []string{"ExitWorktree"}, When: common.DiscardsWorktree, Use: veto.Use{Path: ".", Action: veto.Delete, Worktree: true}},
	},
	Respell: strings.TrimSpace,
}
