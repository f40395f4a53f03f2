package wiring

import (
	"cmp"
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/adapters/wiring/internal/edit"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/rawjson"
)

// editMCP adds, refreshes or removes the MCP server's entry. One that has our
// name and runs something else is the user's.
func (j *job) editMCP(install bool) error {
	path, add := j.mcpFile(), install && j.Options.MCP
	switch {
	case add && j.Server == "":
		return errors.New("wiring.Options has MCP and no Server; Program gives one")
	case add && path == "":
		j.note("%s has no list of MCP servers that goes with %s, so the server is not registered", j.adapter.Name, j.File)
		return nil
	case path == "", install && j.Server == "":
		return nil
	}
	entry := dottedPath(j.Wiring.MCP.Path).To(adapters.PluginID)
	doc, err := j.openMCP(path, entry, add)
	if doc == nil {
		return err
	}
	old := doc.Get(entry...)
	program := j.serverIn(old)
	switch {
	case old != nil && program == "":
		if add {
			j.note("%s, so it was left alone", doc.Errorf(entry, "this MCP server is named hookledger and runs something else"))
		}
	case !install:
		doc.Prune(entry)
	case old != nil || add:
		j.putServer(doc, entry, j.serverWords(program))
	}
	if add && j.Wiring.MCP.Shared {
		j.note("whoever can chat with %s can have it search your ledger", j.adapter.Name)
	}
	return nil
}

// mcpFile returns the file of servers that goes with the hook file, or "".
func (j *job) mcpFile() string {
	list, declared := j.Wiring.MCP, j.adapter.Wiring(j.User).File
	switch {
	case list.File == "":
	case j.Config != "" && list.File == declared:
		return j.File
	case j.Config != "" && filepath.Dir(list.File) == filepath.Dir(declared):
		return filepath.Join(filepath.Dir(j.File), filepath.Base(list.File))
	case j.Config != "":
	case j.Scope == UserScope:
		return list.File
	case list.ProjectFile != "":
		path, _ := filepath.Abs(filepath.Join(j.Project, list.ProjectFile)) // it worked for the hook file
		return path
	}
	return ""
}

// openMCP returns nil for a file that has no entry and is to get none, so that
// a fault in it does not stand in the way of the hooks.
func (j *job) openMCP(path string, entry edit.Path, add bool) (*edit.Doc, error) {
	if i := slices.IndexFunc(j.files, func(f *file) bool { return f.path == path }); i >= 0 {
		return j.files[i].doc, nil
	}
	syntax := cmp.Or(j.Wiring.MCP.Syntax, j.Syntax)
	if !add {
		c, _ := read(path) // the host cannot read it either
		if doc, _ := edit.Parse(path, syntax, c.text); doc == nil || doc.Get(entry...) == nil {
			return nil, nil
		}
	}
	f, err := j.openConfig(path, syntax, "")
	if err != nil {
		return nil, err
	}
	return f.doc, nil
}

// serverIn returns the program of an entry that runs our server, or "".
func (j *job) serverIn(entry any) string {
	var words []string
	command := edit.Get(entry, "command")
	for _, value := range slices.Concat([]any{command}, list(command), list(edit.Get(entry, "args"))) {
		if word, ok := value.(string); ok {
			words = append(words, word)
		}
	}
	if len(words) == 3 && words[0] == "sh" && words[1] == "-c" {
		words = j.split(strings.TrimPrefix(words[2], "exec "))
	}
	if len(words) < 2 || words[1] != "mcp" {
		return ""
	}
	if name := programName(words[0]); !strings.HasPrefix(name, adapters.PluginID) && name != programName(j.Server) {
		return ""
	}
	return words[0]
}

// serverWords keeps an old path to the same program, as call does.
func (j *job) serverWords(old string) []string {
	if j.Scope == ProjectScope {
		return []string{programName(j.Server), "mcp"}
	}
	words := []string{filepath.ToSlash(j.Server), "mcp"}
	if found := j.lookPath(old); old != "" && fsx.SameFile(found, j.Server) {
		words[0] = old
	}
	if j.Home != defaultHome(j.User) {
		words = append(words, "--home", j.Home)
	}
	// Several hosts expand variables in these words, and have no way to escape one.
	if strings.Contains(strings.Join(words, ""), "$") && runtime.GOOS != "windows" {
		return []string{"sh", "-c", "exec " + shJoin(words...)}
	}
	return words
}

// putServer changes only the command of an entry that is there: the rest is the user's.
func (j *job) putServer(doc *edit.Doc, entry edit.Path, words []string) {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = common.Quote(word)
	}
	if extra := j.Wiring.MCP.Extra; extra != "" && doc.Get(entry...) == nil {
		for name, value := range rawjson.Members(extra) {
			doc.Set(entry.To(name), value)
		}
	}
	if j.Wiring.MCP.OneList {
		doc.Set(entry.To("command"), "["+strings.Join(quoted, ", ")+"]")
		return
	}
	doc.Set(entry.To("command"), quoted[0])
	doc.Set(entry.To("args"), "["+strings.Join(quoted[1:], ", ")+"]")
}
