package sessions

import "github.com/hookledger/hookledger/envelope"

// contextThresholds are the prompt lengths above which some provider charges more.
// The index keeps tokens apart by them, so changing them takes a new Version.
var contextThresholds = [...]int64{32_000, 128_000, 200_000, 256_000, 272_000, 512_000}

// contextBand returns the highest threshold that a request's prompt is above.
// It is 0 for a short prompt, and for a sum, whose prompts are of unknown length.
func contextBand(u *envelope.Usage) (band int64) {
	if u.Summed {
		return 0
	}
	prompt := u.InputTokens + u.CacheReadTokens + u.CacheWriteTokens
	for _, threshold := range contextThresholds {
		if prompt > threshold {
			band = threshold
		}
	}
	return band
}
