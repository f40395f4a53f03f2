package hermes

import (
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/veto"
)

var fileTools = adapters.FileTools{Tools: []adapters.FileTool{{
	Names: []string{"search_files"}, When: searchesContent,
	Path: []string{"path"}, Globs: []string{"file_glob"}, Use: veto.Use{Action: veto.Read, Recursive: true},
}}}

// searchesContent is false for a search that only lists names.
func searchesContent(input normalize.Value) bool { return input.Get("target").String() != "files" }

func keystrokes(input normalize.Value) string { return input.Get("data").String() }
