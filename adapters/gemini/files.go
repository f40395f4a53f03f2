package gemini

import (
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/veto"
)

var fileTools = adapters.FileTools{
	Tools: []adapters.FileTool{
		{Names: []string{"replace"}, Path: []string{"file_path"}, Use: veto.Use{Action: veto.Overwrite, Searches: true}},
	},
	Respell: respell,
}

func respell(path string) string { return common.UnescapedPath(common.MentionedPath(path)) }
