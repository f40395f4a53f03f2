package adapters

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
	"github.com/hookledger/hookledger/veto"
)

// FileTools says how a host's tools read and change files, where [Tool] cannot tell that from their names and arguments.
type FileTools struct {
	// Tools is the table. The first row that fits a call describes it.
	Tools []FileTool
	// Respell returns the path that the host may take an argument for, such as "a.js" for "@a.js".
	Respell func(path string) string
}

// A FileTool is one row of a host's table.
type FileTool struct {
	// Names match in any letter case.
	Names []string
	// When, if set, tells the calls that the row is for by their arguments.
	When func(input normalize.Value) bool
	// Path lists the arguments that may hold a path or a list of paths, each of which is added
	// to that of Use. They are in the call itself, or in each item of the list named by Each.
	Path []string
	Each string
	// Globs is for a search. It lists the arguments with patterns that narrow down the files
	// below Path, which is then the current folder by default.
	Globs []string
	Use   veto.Use
}

// usualTools are those that many hosts have, under the same names.
var usualTools = []FileTool{
	{
		Names: []string{"grep", "rg", "grep_search", "search_file_content"},
		Path:  []string{"path", "paths", "dir_path", "file_path"},
		Globs: []string{"glob", "include", "include_pattern", "includePattern"},
		Use:   veto.Use{Action: veto.Read, Recursive: true},
	},
	{Names: []string{"lsp"}, Path: []string{"filePath"}, Use: veto.Use{Action: veto.Read}},
}

// FileUses returns the files that a call of a file tool names, and what it does to each.
func (a *Adapter) FileUses(t *envelope.Tool) []veto.Use {
	uses, isListed := usesByTable(a.Files.Tools, t)
	if !isListed {
		uses, isListed = usesByTable(usualTools, t)
	}
	if !isListed {
		uses = usesByClass(t)
	}
	for i := range uses {
		uses[i].Source = t.Name + " " + uses[i].Path
	}
	return a.Files.respelled(uses)
}

func usesByClass(t *envelope.Tool) []veto.Use {
	uses := veto.PatchUses(t.Patch)
	action := veto.Overwrite
	if t.Class == taxonomy.ClassRead {
		action = veto.Read
	}
	for _, path := range t.Paths[min(len(uses), len(t.Paths)):] { // those of the patch come first
		uses = append(uses, veto.Use{Path: path, Action: action})
	}
	return uses
}

func usesByTable(table []FileTool, t *envelope.Tool) (uses []veto.Use, isListed bool) {
	for _, row := range table {
		if !hasName(row.Names, t.Name) {
			continue
		}
		input, err := normalize.Decode(t.Input)
		if err == nil && (row.When == nil || row.When(input)) {
			return row.uses(input), true
		}
	}
	return nil, false
}

func (row *FileTool) uses(input normalize.Value) (uses []veto.Use) {
	items := []normalize.Value{input}
	if row.Each != "" {
		items = slices.Collect(input.Get(row.Each).Elements())
	}
	for _, item := range items {
		paths := texts(item, row.Path)
		switch {
		case len(paths) > 0:
		case row.Globs != nil:
			paths = []string{"."}
		case row.Use.Path != "":
			paths = []string{""}
		}
		globs := splitGlobs(texts(item, row.Globs))
		for _, path := range paths {
			use := row.Use
			use.Path += path
			use.Recursive = use.Recursive && len(globs) == 0
			uses = append(uses, use)
			for _, glob := range globs {
				uses = append(uses, veto.Use{Path: strings.TrimSuffix(use.Path, "/") + "/" + glob, Action: use.Action})
			}
		}
	}
	return uses
}

// hasName reports whether a list has a tool's name, in any letter case.
func hasName(names []string, tool string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, tool) })
}

// texts returns the strings in some fields, each of which may hold one or a list.
func texts(input normalize.Value, fields []string) (list []string) {
	for _, field := range fields {
		value := input.Get(field)
		list = append(list, value.String())
		for element := range value.Elements() {
			list = append(list, element.String())
		}
	}
	return slices.DeleteFunc(list, func(text string) bool { return text == "" })
}

// splitGlobs separates patterns at spaces and at commas outside braces, and drops those that exclude.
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

// respelled adds the host's own reading of each path. Hosts try both, or differ by version.
func (f *FileTools) respelled(uses []veto.Use) []veto.Use {
	if f.Respell == nil {
		return uses
	}
	for _, use := range uses {
		if path := f.Respell(use.Path); path != use.Path && path != "" {
			use.Path = path
			uses = append(uses, use)
		}
	}
	return uses
}
