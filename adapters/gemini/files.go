package gemini

import (
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/veto"
)

var fileTools = adapters.FileTools{
	Tools: []adapters.FileTool{
		{Names: []string{"replace"}, Path: []string{"file_path"}, Use: veto.Use{Action: veto.Overwrite, Searches: true}},
		{Names: []string{"read_many_files"}, Path: []string{"include", "paths"}, Use: veto.Use{Action: veto.Read, Recursive: true}},
	},
	Respell: respell,
}

func respell(path string) string { return common.UnescapedPath(common.MentionedPath(path)) }

// Replaced is adapters.Traits.Replaced for Gemini CLI and the hosts that are built on it.
func Replaced(display normalize.Value) (old, diff string) {
	return display.Get("originalContent").String(), display.Get("fileDiff").String()
}
