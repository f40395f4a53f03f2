package cursor

import (
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/veto"
)

var pathArguments = []string{"file_path", "path", "target_file", "target_notebook"}

var fileTools = adapters.FileTools{Tools: []adapters.FileTool{
	{Names: []string{"Delete", "delete_file"}, Path: pathArguments, Use: veto.Use{Action: veto.Delete, Recursive: true}},
	{
		Names: []string{"EditNotebook", "edit_notebook", "MultiStrReplace", "search_replace"},
		Path:  pathArguments, Use: veto.Use{Action: veto.Overwrite},
	},
}}
