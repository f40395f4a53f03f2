package qwen

import (
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/veto"
)

var fileTools = adapters.FileTools{
	Tools: []adapters.FileTool{
		{
			Names: []string{"exit_worktree"}, When: common.DiscardsWorktree,
			Path: []string{"name"}, Use: veto.Use{Path: ".qwen/worktrees/", Action: veto.Delete, Worktree: true},
		},
		{Names: []string{"read_many_files"}, Path: []string{"include", "paths"}, Use: veto.Use{Action: veto.Read, Recursive: true}},
		{Names: []string{"zoom_image"}, Path: []string{"file_path", "path"}, Use: veto.Use{Action: veto.Read}},
	},
	Respell: unescapePath,
}

// unescapePath drops the backslashes with which a path would be typed in a shell.
func unescapePath(path string) string {
	path = strings.TrimSpace(path)
	if !strings.Contains(path, `\`) {
		return path
	}
	for _, special := range " \t()[]{};|*?$`'\"#&<>!~," {
		path = strings.ReplaceAll(path, `\`+string(special), string(special))
	}
	return path
}
