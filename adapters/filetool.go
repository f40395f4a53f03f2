package adapters

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
	"github.com/hookledger/hookledger/veto"
)

// FileTools says how a host's tools change files, where [Tool] cannot tell that from their names and arguments.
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
	// Path lists the arguments that may hold the path, which is added to that of Use.
	// They are in the call itself, or in each item of the list named by Each.
	Path []string
	Each string
	Use  veto.Use
}

// FileUses returns the files that a call of a file tool names, and what it does to each.
func (a *Adapter) FileUses(t *envelope.Tool) []veto.Use {
	uses, isListed := a.Files.uses(t)
	if !isListed {
		uses = append(usesByClass(t), readUses(t)...)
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

func (f *FileTools) uses(t *envelope.Tool) (uses []veto.Use, isListed bool) {
	for _, row := range f.Tools {
		if !slices.ContainsFunc(row.Names, func(name string) bool { return strings.EqualFold(name, t.Name) }) {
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
		use := row.Use
		use.Path += item.Get(row.Path...).String()
		if use.Path != "" {
			uses = append(uses, use)
		}
	}
	return uses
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
