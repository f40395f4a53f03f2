package openclaw

import (
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
)

// modelCaller asks through the shim, since "openclaw infer" takes its prompt only on the command line.
type modelCaller struct{}

func (modelCaller) Program() string { return "openclaw" }

func (modelCaller) CallModel(call *adapters.ModelCall) (adapters.ModelReply, error) {
	return common.CallPlugin(call, "openclaw")
}
