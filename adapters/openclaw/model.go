package openclaw

import (
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
)

// modelCaller asks through the shim, since "openclaw infer" takes its prompt only on the command line.
type modelCaller struct{}

func (modelCaller) Program() string { return "openclaw" }

func (modelCaller) CallModel(call *adapters.ModelCall) (adapters.ModelReply, error) {
	// Otherwise it starts itself again in a process group of its own, which no deadline would end.
	return common.CallPlugin(call, "openclaw", "OPENCLAW_NO_RESPAWN=1")
}
