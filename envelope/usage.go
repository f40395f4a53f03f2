package envelope

// Usage counts the tokens of one request to a model, and says what else decides
// its price. No token is in two of the first four counts, which alone go into the key.
type Usage struct {
	InputTokens      int64 `json:"input_tokens,omitempty"`
	OutputTokens     int64 `json:"output_tokens,omitempty"`
	CacheReadTokens  int64 `json:"cache_read_tokens,omitempty"`
	CacheWriteTokens int64 `json:"cache_write_tokens,omitempty"`

	// CacheWrite1hTokens are those of CacheWriteTokens that are kept for an hour.
	CacheWrite1hTokens int64 `json:"cache_write_1h_tokens,omitempty"`
	// Summed says that the counts add up several requests, so that they do not
	// tell how long any one prompt was.
	Summed bool `json:"summed,omitempty"`
	// Tier is empty for the standard one.
	Tier Tier `json:"tier,omitempty"`
	// CostUSD is what the host says that the tokens cost, or zero if it does not.
	CostUSD float64 `json:"cost_usd,omitempty"`

	unknown unknownFields
}

// Tokens returns the sum of the four counts.
func (u *Usage) Tokens() int64 {
	return u.InputTokens + u.OutputTokens + u.CacheReadTokens + u.CacheWriteTokens
}

// A Tier is a level of service that has prices of its own. A later release may add tiers.
type Tier string

// The tiers.
const (
	TierFast Tier = "fast" // also called priority
	TierFlex Tier = "flex"
)

// MaxCostUSD is the highest cost that one event may report.
const MaxCostUSD = 1e9
