package copilot

import (
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/veto"
)

var fileTools = adapters.FileTools{Tools: []adapters.FileTool{
	{Names: []string{"str_replace_editor"}, When: isView, Path: []string{"path"}, Use: veto.Use{Action: veto.Read}},
	{Names: []string{"str_replace_editor", "insert"}, Path: []string{"path"}, Use: veto.Use{Action: veto.Overwrite}},
	// These are VS Code's, which runs the same hooks.
	{
		Names: []string{"create_file", "replace_string_in_file", "insert_edit_into_file", "edit_notebook_file"},
		Path:  []string{"filePath"}, Use: veto.Use{Action: veto.Overwrite},
	},
	{Names: []string{"multi_replace_string_in_file"}, Each: "replacements", Path: []string{"filePath"}, Use: veto.Use{Action: veto.Overwrite}},
}}

func isView(input normalize.Value) bool { return input.Get("command").String() == "view" }

// replaced reads a result in the transcript. The hooks do not have its diff.
func replaced(result normalize.Value) (old, diff string) {
	return "", result.Get("detailedContent").String()
}
