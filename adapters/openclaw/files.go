package openclaw

import (
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
)

var fileTools = adapters.FileTools{Respell: common.MentionedPath}
