package openclaw

import (
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/veto"
)

var fileTools = adapters.FileTools{
	Tools: []adapters.FileTool{
		{Names: []string{"view_image", "pdf"}, Path: []string{"path", "paths", "file_path", "pdf", "pdfs"}, Use: veto.Use{Action: veto.Read}},
	},
	Respell: common.MentionedPath,
}
