package prices

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/envelope"
)

func TestEveryRowOfTheTableIsSound(t *testing.T) {
	_, err := time.Parse(time.DateOnly, Date())
	if err != nil {
		t.Error(err)
	}
	for line := range strings.Lines(table) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		key, _, _ := strings.Cut(line, "\t")
		if Key(key) != key {
			t.Errorf("%s can never be looked up", key)
		}
		e := lookUp(key)
		for _, tier := range []envelope.Tier{"", envelope.TierFast, envelope.TierFlex} {
			for _, band := range []int64{0, math.MaxInt64} {
				for _, rate := range e.ratesFor(tier, band) {
					if isFree := strings.HasSuffix(key, "free"); !isFree && rate <= 0 || rate > 2000 {
						t.Errorf("%s has a rate of %v", key, rate)
					}
				}
			}
		}
	}
}

func TestNames(t *testing.T) {
	for model, want := range map[string]string{
		"claude-sonnet-4-5-20250929":                  "claude-sonnet-4-5-20250929",
		"claude-sonnet-4.5":                           "claude-sonnet-4-5",
		"claude-4.5-sonnet-thinking":                  "claude-sonnet-4-5",
		"claude-3-5-haiku-20241022":                   "claude-haiku-3-5-20241022",
		"Claude-Opus-4-6[1m]":                         "claude-opus-4-6",
		"claude-opus-4.6-1m":                          "claude-opus-4-6",
		"claude-opus-4-1@20250805":                    "claude-opus-4-1-20250805",
		"claude-3-5-sonnet-v2@20241022":               "claude-sonnet-3-5-20241022",
		"vertex_ai/claude-opus-4-6@default":           "claude-opus-4-6",
		"apac.anthropic.claude-3-haiku-20240307-v1:0": "claude-haiku-3-20240307",
		"bedrock/eu.anthropic.claude-opus-4-6-v1":     "eu-anthropic-claude-opus-4-6-v1",
		"openrouter/deepseek/deepseek-v4-pro:max":     "deepseek-v4-pro",
		"moonshotai/kimi-k2:free":                     "kimi-k2:free",
		"models/gemini-2.5-pro":                       "gemini-2-5-pro",
		"gpt-5-2025-08-07":                            "gpt-5",
		"gpt-4o-2024-05-13":                           "gpt-4o-2024-05-13",
		"gpt-5.1-codex-max-high":                      "gpt-5-1-codex-max",
		"MiniMax-M2.1":                                "minimax-m2-1",

		"arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-opus-4-6-v1": "us-anthropic-claude-opus-4-6-v1",

		"":                     "",
		"auto":                 "",
		"sonnet":               "",
		"my/router":            "",
		"gpt-5-turbo":          "",
		"gpt-5.99":             "",
		"gpt-5:free":           "",
		"my-gpt-5":             "",
		"claude-opus-4-99":     "",
		"claude-opus-4-6-tiny": "",
		"gpt-oss:20b":          "",
		"gpt-5\topenai":        "",
	} {
		var got string
		for _, key := range keysOf(model) {
			if got == "" && lookUp(key) != nil {
				got = key
			}
		}
		if got != want {
			t.Errorf("%q is priced as %q, want %q", model, got, want)
		}
	}
}

// The models are retired ones, whose prices a refresh does not change.
func TestCost(t *testing.T) {
	const sonnet, million = "claude-sonnet-4-20250514", 1_000_000
	own := NewList(map[string]Override{
		"Local.Model":     {Input: new(1.0), Output: new(0.0)},
		"claude-opus-4-1": {CacheWrite: new(2.0)},
		sonnet:            {},
	})
	type usage = envelope.Usage
	for _, c := range []struct {
		name, model string
		usage       usage
		usd         float64
		unpriced    int64
	}{
		{"each kind apart", sonnet, usage{InputTokens: 1000, OutputTokens: 100, CacheReadTokens: 10000, CacheWriteTokens: 2000}, 0.015, 0},
		{"an hour's cache", sonnet, usage{CacheWriteTokens: 3000, CacheWrite1hTokens: 1000}, 0.0135, 0},
		{"more hourly writes than writes", sonnet, usage{CacheWriteTokens: 1000, CacheWrite1hTokens: 5000}, 0.006, 0},
		{"at the threshold", sonnet, usage{CacheReadTokens: 200_000, OutputTokens: 1000}, 0.075, 0},
		{"above it", sonnet, usage{InputTokens: 1000, CacheReadTokens: 200_000, OutputTokens: 1000}, 0.1485, 0},
		{"a sum is not a long prompt", sonnet, usage{InputTokens: million, Summed: true}, 3, 0},
		{"fast", "gpt-5", usage{OutputTokens: million, Tier: envelope.TierFast}, 20, 0},
		{"a tier that is not listed", sonnet, usage{OutputTokens: million, Tier: envelope.TierFast}, 15, 0},
		{"no rate for the cache", "gpt-4", usage{CacheReadTokens: million}, 30, 0},
		{"really free", "moonshotai/kimi-k2:free", usage{InputTokens: million}, 0, 0},
		{"unknown", "mystery", usage{InputTokens: 1, OutputTokens: 2, CacheReadTokens: 3, CacheWriteTokens: 4}, 0, 10},
		{"the host before the table", sonnet, usage{OutputTokens: million, CostUSD: 0.5}, 0.5, 0},
		{"the host for an unknown model", "mystery", usage{OutputTokens: million, CostUSD: 0.5}, 0.5, 0},
		{"the user before the host", "ollama/local-model", usage{InputTokens: million, OutputTokens: 9, CostUSD: 7}, 1, 0},
		{"left out and unknown", "local.model", usage{InputTokens: million, CacheReadTokens: 5}, 1, 5},
		{"left out and listed", "claude-opus-4-1-20250805", usage{OutputTokens: million, CacheWriteTokens: million, CacheWrite1hTokens: 9}, 77, 0},
	} {
		u := &c.usage
		usd, unpriced := own.Cost(&Spend{
			Model: c.model, Tier: u.Tier, Band: Band(c.model, PromptLength(u)), ReportedUSD: u.CostUSD,
			Input: u.InputTokens, Output: u.OutputTokens, CacheRead: u.CacheReadTokens,
			CacheWrite: u.CacheWriteTokens, CacheWrite1h: u.CacheWrite1hTokens,
		})
		if math.Abs(usd-c.usd) > 1e-9 || unpriced != c.unpriced {
			t.Errorf("%s: $%v and %d unpriced, want $%v and %d", c.name, usd, unpriced, c.usd, c.unpriced)
		}
	}
}

func TestOfTwoPricesThatAreSpelledAlikeTheExactOneHolds(t *testing.T) {
	list := NewList(map[string]Override{"my-1.5": {Input: new(1.0)}, "my-1-5": {Input: new(2.0)}})
	for model, want := range map[string]float64{"my-1.5": 1, "my-1-5": 2} {
		if usd, _ := list.Cost(&Spend{Model: model, Input: 1e6}); usd != want {
			t.Errorf("%s costs %v, want %v", model, usd, want)
		}
	}
}
