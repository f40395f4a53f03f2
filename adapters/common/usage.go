package common

import (
	"strconv"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
)

// Usage reads token counts, and what decides their price, under the names that hosts give them.
func Usage(usage normalize.Value) envelope.Usage {
	return envelope.Usage{
		InputTokens:        usage.Get("input_tokens", "inputTokens", "input", "prompt_tokens").Count(),
		OutputTokens:       usage.Get("output_tokens", "outputTokens", "output", "completion_tokens").Count(),
		CacheReadTokens:    usage.Get("cache_read_tokens", "cacheReadTokens", "cacheRead").Count(),
		CacheWriteTokens:   usage.Get("cache_write_tokens", "cacheWriteTokens", "cacheWrite").Count(),
		CacheWrite1hTokens: usage.Get("cache_write_1h_tokens", "cacheWrite1h").Count(),
		Summed:             usage.Get("summed").Bool(),
		Tier:               Tier(usage.Get("tier").String()),
		// A bare "cost" is not read, since Copilot's counts premium requests.
		CostUSD: Dollars(usage.Get("cost_usd", "cost.total")),
	}
}

// Dollars reads a cost. It gives zero for anything that cannot be one.
func Dollars(v normalize.Value) float64 {
	cost, err := strconv.ParseFloat(v.String(), 64)
	if err == nil && cost > 0 && cost <= envelope.MaxCostUSD {
		return cost
	}
	return 0
}

// Tier reads a provider's word for a speed or a service tier.
func Tier(word string) envelope.Tier {
	switch word {
	case "fast", "priority":
		return envelope.TierFast
	case "flex":
		return envelope.TierFlex
	}
	return ""
}
