package cli

import (
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/projector/sessions/prices"
)

// priceList returns the built-in prices with the user's over them.
func (h *openedHome) priceList() prices.List {
	overrides := map[string]prices.Override{}
	for model, price := range h.Prices {
		overrides[model] = prices.Override(price)
	}
	return prices.NewList(overrides)
}

// explainCosts says, below a table, what its costs are and what they leave out.
func (a *app) explainCosts(total *sessions.Counts) {
	a.say("%s", sessions.CostNotice())
	if total.UnpricedTokens > 0 {
		a.say(`They leave out %s unpriced tokens (+). stats --by model names the models; price them under [prices."MODEL"] in config.toml.`,
			roughly(total.UnpricedTokens))
	}
}
