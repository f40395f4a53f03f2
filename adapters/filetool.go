package adapters

import (
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
	"github.com/hookledger/hookledger/veto"
)

// FileUses returns the files that a call of a file tool names, and what it does to each.
func (a *Adapter) FileUses(t *envelope.Tool) []veto.Use {
	uses := veto.PatchUses(t.Patch)
	if len(uses) == 0 {
		action := veto.Overwrite
		if t.Class == taxonomy.ClassRead {
			action = veto.Read
		}
		for _, path := range t.Paths {
			uses = append(uses, veto.Use{Path: path, Action: action})
		}
	}
	for i := range uses {
		uses[i].Source = t.Name + " " + uses[i].Path
	}
	return uses
}
