package claude

import (
	"cmp"
	"strconv"
	"time"

	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
)

func usageOf(usage normalize.Value) envelope.Usage {
	u := envelope.Usage{
		InputTokens:      usage.Get("input_tokens").Count(),
		OutputTokens:     usage.Get("output_tokens").Count(),
		CacheReadTokens:  usage.Get("cache_read_input_tokens").Count(),
		CacheWriteTokens: usage.Get("cache_creation_input_tokens").Count(),
		Tier:             common.Tier(usage.Get("speed").String()),
	}
	oneHour := usage.Get("cache_creation.ephemeral_1h_input_tokens").Count()
	// Where the total is missing or short, its parts are the better count.
	u.CacheWriteTokens = max(u.CacheWriteTokens, oneHour+usage.Get("cache_creation.ephemeral_5m_input_tokens").Count())
	u.CacheWrite1hTokens = oneHour
	return u
}

// countMessage counts the tokens of an assistant record. A message's own counts
// leave out what an advisor or a compaction on the server used.
func (t *thread) countMessage(id string, at time.Time, v normalize.Value) {
	usage := v.Get("message.usage")
	own := usageOf(usage)
	own.CostUSD = common.Dollars(v.Get("costUSD"))
	index, requests := 0, 0
	for iteration := range usage.Get("iterations").Elements() {
		index++
		switch kind := iteration.Get("type").String(); kind {
		case "message", "fallback_message":
			requests++
		case "advisor_message", "compaction":
			t.countApart(id+":"+strconv.Itoa(index), at, iteration.Get("model").String(), usageOf(iteration))
		default:
			t.Reading.Unknown("usage/" + kind)
		}
	}
	own.Summed = requests > 1
	t.CountUsage(id, at, own)
}

// countApart gives the tokens of a request that no message of the thread counts.
// Each line of a message repeats them.
func (t *thread) countApart(id string, at time.Time, model string, usage envelope.Usage) {
	if usage.Tokens() == 0 || t.countedApart[id] == usage {
		return
	}
	t.countedApart[id] = usage
	t.EmitUsage(id, at, model, usage)
}

// modelCalls stands for a subagent in the records of the requests that Claude Code
// makes for itself, such as for a compaction. Only their tokens are taken.
const modelCalls = "model-calls"

func (t *thread) modelCall(v normalize.Value, at time.Time) {
	t.TurnID = cmp.Or(v.Get("promptId").String(), t.TurnID)
	t.Unique = t.TurnID != ""
	t.Routing.Model = cmp.Or(v.Get("attachment.sent.model").String(), t.Routing.Model)
	t.countApart(v.Get("uuid").String(), at, "", usageOf(v.Get("attachment.came.usage")))
}
