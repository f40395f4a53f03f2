package codex

import (
	"time"

	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
)

// A counter follows a thread's token counts.
type counter struct {
	itemized bool // each response has a token_usage_record, which token_count only repeats
	// inherited says that the totals go on from a parent's, and that the model has not responded yet.
	inherited bool
	tier      envelope.Tier

	total envelope.Usage // so far, with cached tokens in its input
	sum   int64          // the total as Codex adds it up
}

func (c *parser) usageRecord(p normalize.Value, at time.Time) {
	c.Reading.Keep("usage")
	c.responded()
	c.counter.itemized = true
	c.count(p.Get("response_id").String(), at, usageIn(p.Get("usage")))
}

// tokenCount reads the running total and the last request's counts. Codex writes them
// again whenever it learns its rate limits, and some versions restart the total on resume.
func (c *parser) tokenCount(p normalize.Value, at time.Time) {
	total, last := p.Get("info.total_token_usage"), p.Get("info.last_token_usage")
	if p.Has("input_tokens") { // before there were totals
		last = p
	}
	switch {
	case c.counter.itemized:
	case total.Exists():
		c.runningTotal(total, last, at)
	case last.Exists():
		c.count("", at, usageIn(last))
	}
}

func (c *parser) runningTotal(total, last normalize.Value, at time.Time) {
	sum := total.Get("total_tokens")
	before, now := c.counter.total, usageIn(total)
	if now == before && sum.Count() == c.counter.sum {
		return
	}
	c.Reading.Keep("usage")
	c.counter.total, c.counter.sum = now, sum.Count()
	switch {
	case c.counter.inherited:
		c.counter.inherited = false
	case last.Exists():
		c.count(sum.String(), at, usageIn(last))
	default:
		c.count(sum.String(), at, growth(before, now))
	}
}

// growth returns what a total has gained. One that has fallen has started again from zero.
func growth(before, now envelope.Usage) envelope.Usage {
	if now.InputTokens < before.InputTokens {
		return now
	}
	return envelope.Usage{
		InputTokens:      now.InputTokens - before.InputTokens,
		OutputTokens:     max(now.OutputTokens-before.OutputTokens, 0),
		CacheReadTokens:  max(now.CacheReadTokens-before.CacheReadTokens, 0),
		CacheWriteTokens: max(now.CacheWriteTokens-before.CacheWriteTokens, 0),
	}
}

func usageIn(v normalize.Value) envelope.Usage {
	return envelope.Usage{
		InputTokens:      v.Get("input_tokens").Count(),
		OutputTokens:     v.Get("output_tokens").Count(), // reasoning is part of it
		CacheReadTokens:  v.Get("cached_input_tokens", "cache_read_input_tokens").Count(),
		CacheWriteTokens: v.Get("cache_write_input_tokens").Count(),
	}
}

// count gives one request's tokens.
func (c *parser) count(id string, at time.Time, usage envelope.Usage) {
	c.flushPrompts()
	usage.Tier = c.counter.tier
	c.CountUsage(id, at, transcript.WithoutCached(usage))
	c.FlushUsage()
}
