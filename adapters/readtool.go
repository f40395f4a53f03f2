package adapters

import (
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/veto"
)

// readUses returns what a tool reads whose event lists no paths: a search of the content
// of files, or a tool that takes several. Tools that only list names read nothing.
func readUses(t *envelope.Tool) (uses []veto.Use) {
	var pathFields, globFields []string
	switch strings.ToLower(t.Name) {
	case "grep", "rg", "grep_search", "search_files", "search_file_content":
		pathFields = []string{"path", "paths", "dir_path", "file_path"}
		globFields = []string{"glob", "include", "include_pattern", "includePattern", "file_glob"}
	case "read_many_files":
		pathFields = []string{"include", "paths"}
	case "view_image", "zoom_image", "pdf":
		pathFields = []string{"path", "paths", "file_path", "pdf", "pdfs"}
	case "lsp":
		pathFields = []string{"filePath"}
	default:
		return nil
	}
	input, err := normalize.Decode(t.Input)
	listsNames := input.Get("target").String() == "files" // Hermes has one tool for both
	if err != nil || listsNames {
		return nil
	}
	paths, globs := texts(input, pathFields), splitGlobs(texts(input, globFields))
	if len(paths) == 0 && globFields != nil {
		paths = []string{"."}
	}
	for _, path := range paths {
		uses = append(uses, veto.Use{Path: path, Action: veto.Read, Recursive: len(globs) == 0})
		for _, glob := range globs {
			uses = append(uses, veto.Use{Path: strings.TrimSuffix(path, "/") + "/" + glob, Action: veto.Read})
		}
	}
	return uses
}

// texts returns the strings in some fields, each of which may hold one or a list.
func texts(input normalize.Value, fields []string) (list []string) {
	for _, field := range fields {
		value := input.Get(field)
		if text := value.String(); text != "" {
			list = append(list, text)
		}
		for element := range value.Elements() {
			list = append(list, element.String())
		}
	}
	return list
}

// splitGlobs separates patterns at spaces and commas, as Claude Code does, and drops those that exclude.
func splitGlobs(lists []string) (globs []string) {
	for _, list := range lists {
		separates := func(r rune) bool { return r == ' ' || r == ',' && !strings.Contains(list, "{") }
		for glob := range strings.FieldsFuncSeq(list, separates) {
			if !strings.HasPrefix(glob, "!") {
				globs = append(globs, glob)
			}
		}
	}
	return globs
}
