package sessions

import (
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/sessions/prices"
)

// ShortCost words the cost for a table's cell. A + marks one that leaves tokens out.
func (c *Counts) ShortCost() string {
	switch {
	case c.UnpricedTokens > 0 && c.CostUSD == 0:
		return "unpriced"
	case c.UnpricedTokens > 0:
		return textx.Dollars(c.CostUSD) + "+"
	case c.Tokens() == 0 && c.CostUSD == 0:
		return ""
	}
	return textx.Dollars(c.CostUSD)
}

// Cost words the cost, with the tokens that it leaves out.
func (c *Counts) Cost() string {
	if c.UnpricedTokens > 0 && c.CostUSD > 0 {
		return textx.Dollars(c.CostUSD) + " and " + textx.Roughly(c.UnpricedTokens) + " unpriced tokens"
	}
	return c.ShortCost()
}

// CostAtListPrices is Cost for a place that has no CostNotice.
func (c *Counts) CostAtListPrices() string {
	if c.CostUSD == 0 {
		return c.Cost()
	}
	return c.Cost() + " (list prices, not a subscriber's bill)"
}

// CostNotice says what the costs in a table are.
func CostNotice() string {
	return "Costs are at list prices (" + prices.Date() + "), not a subscriber's bill."
}

// TokensIn returns the tokens of the prompts that were not read from a cache.
func (c *Counts) TokensIn() int64 { return c.InputTokens + c.CacheWriteTokens }

// UncachedTokens returns all the tokens but the cache reads.
func (c *Counts) UncachedTokens() int64 { return c.TokensIn() + c.OutputTokens }

// TokenSummary words the counts of tokens, with the cheap cache reads apart.
func (c *Counts) TokenSummary() string {
	if c.Tokens() == 0 {
		return ""
	}
	text := textx.Roughly(c.TokensIn()) + " in, " + textx.Roughly(c.OutputTokens) + " out"
	if c.CacheReadTokens > 0 {
		text += ", " + textx.Roughly(c.CacheReadTokens) + " cache reads"
	}
	return text
}
