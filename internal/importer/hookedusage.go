package importer

import "github.com/hookledger/hookledger/envelope"

// priceHookedUsage tells a hook's count of a whole turn what the transcript's
// requests know of its price. Their own counts are not stored; see hooks.cover.
func (s *session) priceHookedUsage() {
	requests := map[*hookTurn][]*item{}
	for _, it := range s.window {
		turn := it.turn.hooked()
		if turn != nil && turn.counted && it.e.Data.Usage.Tokens() > 0 {
			requests[turn] = append(requests[turn], it)
		}
	}
	for turn, items := range requests {
		sum := *items[0]
		sum.e = new(*sum.e)
		sum.e.Data.Usage = sumUsage(items)
		for _, r := range turn.records {
			sameTokens := r.tokens == sum.e.Data.Usage.Tokens()
			if sameTokens && pricePartsOf(sum.e)&^r.has != 0 {
				s.supplements[r.key] = &sum
			}
		}
	}
}

// sumUsage has a cost only if every request has one.
func sumUsage(items []*item) envelope.Usage {
	sum, allCosted := envelope.Usage{Summed: len(items) > 1}, true
	for _, it := range items {
		u := &it.e.Data.Usage
		sum.InputTokens += u.InputTokens
		sum.OutputTokens += u.OutputTokens
		sum.CacheReadTokens += u.CacheReadTokens
		sum.CacheWriteTokens += u.CacheWriteTokens
		sum.CacheWrite1hTokens += u.CacheWrite1hTokens
		sum.CostUSD += u.CostUSD
		sum.Summed = sum.Summed || u.Summed
		allCosted = allCosted && u.CostUSD > 0
	}
	if !allCosted {
		sum.CostUSD = 0
	}
	return sum
}
