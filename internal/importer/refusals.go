package importer

import (
	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

// endsHookedCallBadly reports whether an item tells that a call which the hooks
// recorded was denied, failed or was cancelled. Hosts fire no hook for some of these.
func (it *item) endsHookedCallBadly() bool {
	t := &it.e.Data.Tool
	wentBadly := t.Outcome != "" && t.Outcome != envelope.OK
	wasHooked := it.turn != nil && it.turn.hookedCalls[t.CallID]
	return it.e.Kind == taxonomy.ToolAfter && wentBadly && wasHooked
}

// isSilentRefusal reports whether an item is the refusal of a recorded call, for
// which no hook is to be waited for.
func (it *item) isSilentRefusal() bool {
	return it.endsHookedCallBadly() && it.e.Data.Tool.Outcome == envelope.Denied && builtin.TraitsOf(it.e.Agent).HooksSkipRefusals
}
