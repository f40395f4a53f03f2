package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Prices are the user's own, by model.
type Prices map[string]Price

// A Price is in dollars for a million tokens. A rate that is left out is nil.
type Price struct {
	Input        *float64 `toml:"input,omitempty" json:"input,omitempty"`
	Output       *float64 `toml:"output,omitempty" json:"output,omitempty"`
	CacheRead    *float64 `toml:"cache_read,omitempty" json:"cache_read,omitempty"`
	CacheWrite   *float64 `toml:"cache_write,omitempty" json:"cache_write,omitempty"`
	CacheWrite1h *float64 `toml:"cache_write_1h,omitempty" json:"cache_write_1h,omitempty"`
}

// maxRate keeps a cost finite, and is far above any real rate.
const maxRate = 1e9

func (p Prices) check() error {
	for _, model := range slices.Sorted(maps.Keys(p)) {
		if strings.TrimSpace(model) == "" {
			return fmt.Errorf("prices.%q names no model", model)
		}
		price := p[model]
		for _, rate := range [...]struct {
			name  string
			value *float64
		}{
			{"input", price.Input}, {"output", price.Output},
			{"cache_read", price.CacheRead}, {"cache_write", price.CacheWrite}, {"cache_write_1h", price.CacheWrite1h},
		} {
			valid := rate.value == nil || *rate.value >= 0 && *rate.value <= maxRate
			if !valid {
				return fmt.Errorf("prices.%q.%s is %v; give dollars for a million tokens, from 0 to %g",
					model, rate.name, *rate.value, maxRate)
			}
		}
	}
	return nil
}

// pricesForm is the advice for a key that has no place under [prices].
const pricesForm = `write [prices."MODEL"], in quotes, with input, output, cache_read, cache_write or cache_write_1h`
