// Package prices turns token counts into dollars.
//
// A user's own price comes first, then a cost that the host reported, then the
// built-in table of list prices. Tokens that none of them covers are unpriced,
// never free. Nothing is fetched at run time: refresh.go rewrites the table.
package prices

import (
	"maps"
	"slices"

	"github.com/hookledger/hookledger/envelope"
)

// A Spend is the tokens of requests that all have the same rates.
type Spend struct {
	Model string
	Tier  envelope.Tier
	// Band is what Band returned for each of the requests.
	Band int64

	Input, Output, CacheRead, CacheWrite int64
	// CacheWrite1h is a part of CacheWrite.
	CacheWrite1h int64
	// ReportedUSD is what the host says that all of them cost, or zero.
	ReportedUSD float64
}

// The kinds of token that are priced apart.
const (
	input = iota
	output
	cacheRead
	cacheWrite
	cacheWrite1h
	kinds
)

func (s *Spend) tokens() [kinds]int64 {
	hourly := min(s.CacheWrite1h, s.CacheWrite)
	return [kinds]int64{s.Input, s.Output, s.CacheRead, s.CacheWrite - hourly, hourly}
}

// An Override is a user's price for a model, in dollars for a million tokens.
// A rate that is nil is the table's, or if the table lacks the model, unknown.
// One that is set holds for every tier and length of prompt.
type Override struct {
	Input, Output, CacheRead, CacheWrite *float64
	// CacheWrite1h is CacheWrite unless it is set.
	CacheWrite1h *float64
}

func (o Override) rates() [kinds]*float64 {
	if o.CacheWrite1h == nil {
		o.CacheWrite1h = o.CacheWrite
	}
	return [kinds]*float64{o.Input, o.Output, o.CacheRead, o.CacheWrite, o.CacheWrite1h}
}

// A List is the table with a user's prices over it. The zero List is the table alone.
type List struct {
	byName map[string]Override // as the user spelled it
	byKey  map[string]Override
}

// NewList takes a user's prices by model. A name also covers the longer forms of
// it, such as those with a date or a provider.
func NewList(overrides map[string]Override) List {
	list := List{byName: map[string]Override{}, byKey: map[string]Override{}}
	for _, model := range slices.Sorted(maps.Keys(overrides)) {
		if override := overrides[model]; override != (Override{}) {
			list.byName[model], list.byKey[Key(model)] = override, override
		}
	}
	return list
}

// Cost returns what a spend cost, and how many of its tokens that leaves out
// because they have no price.
func (l List) Cost(s *Spend) (usd float64, unpriced int64) {
	model := resolve(s.Model)
	override, overridden := l.override(s.Model, model.keys)
	if !overridden && s.ReportedUSD > 0 {
		return s.ReportedUSD, 0
	}
	own := override.rates()
	listed := model.entry.ratesFor(s.Tier, s.Band)
	for kind, tokens := range s.tokens() {
		switch {
		case own[kind] != nil:
			usd += float64(tokens) * *own[kind] / 1e6
		case model.entry != nil:
			usd += float64(tokens) * listed[kind] / 1e6
		default:
			unpriced += tokens
		}
	}
	return usd, unpriced
}

func (l List) override(name string, keys []string) (Override, bool) {
	if override, ok := l.byName[name]; ok {
		return override, true
	}
	for _, key := range keys {
		if override, ok := l.byKey[key]; ok {
			return override, true
		}
	}
	return Override{}, false
}

// PromptLength returns the tokens in a request's prompt. It is 0 for a sum, which
// does not tell how long its prompts were.
func PromptLength(u *envelope.Usage) int64 {
	if u.Summed {
		return 0
	}
	return u.InputTokens + u.CacheReadTokens + u.CacheWriteTokens
}

// Band returns the highest of a model's thresholds that a prompt's length is above,
// or 0 for the ordinary rates. The answer depends on the table, and so on Date.
func Band(model string, promptLength int64) (band int64) {
	entry := resolve(model).entry
	if entry == nil {
		return 0
	}
	for _, long := range entry.long {
		if promptLength > long.above {
			band = long.above
		}
	}
	return band
}
