package sessions

import (
	"errors"
	"math"

	"github.com/ncruces/go-sqlite3"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector/sessions/prices"
)

// registerPrices gives a connection the SQL functions cost_usd and unpriced_tokens.
// Each takes the columns of a priceKey and then those of tokens. No cost is stored,
// so a changed price needs no rebuild.
func registerPrices(conn *sqlite3.Conn, list prices.List) error {
	arity := len(new(priceKey).columns()) + len(new(tokens).columns())
	costUSD := func(ctx sqlite3.Context, args ...sqlite3.Value) {
		usd, _ := list.Cost(spendOf(args))
		ctx.ResultFloat(usd)
	}
	unpriced := func(ctx sqlite3.Context, args ...sqlite3.Value) {
		_, tokens := list.Cost(spendOf(args))
		ctx.ResultInt64(tokens)
	}
	return errors.Join(
		conn.CreateFunction("cost_usd", arity, sqlite3.INNOCUOUS, costUSD),
		conn.CreateFunction("unpriced_tokens", arity, sqlite3.INNOCUOUS, unpriced),
	)
}

func spendOf(args []sqlite3.Value) *prices.Spend {
	key, sums := args[:4], args[4:]
	return &prices.Spend{
		Model: key[0].Text(), Tier: envelope.Tier(key[1].Text()), Band: key[2].Int64(),
		Input: sums[0].Int64(), Output: sums[1].Int64(), CacheRead: sums[2].Int64(), CacheWrite: sums[3].Int64(),
		CacheWrite1h: sums[4].Int64(), ReportedUSD: sums[5].Float() / 1e9,
	}
}

// priceCalls calls the two functions.
func priceCalls(arguments string) (usd, unpriced string) {
	return `cost_usd(` + arguments + `)`, `unpriced_tokens(` + arguments + `)`
}

// costOfGroup selects the cost of rows that are grouped by priceKeyNames.
func costOfGroup() string {
	usd, unpriced := priceCalls(priceKeyNames + ", " + formatNames("sum(%s)", new(tokens).columns()))
	return usd + ", " + unpriced
}

// costOfRows selects the cost of the rows that a FROM clause gives.
func costOfRows(model, from string) string {
	usd, unpriced := priceCalls(model + `, tier, band, reported, ` + names(new(tokens).columns()))
	return `(SELECT total(` + usd + `) ` + from + `), (SELECT coalesce(sum(` + unpriced + `), 0) ` + from + `)`
}

// A cost is the two columns that those select.
type cost struct {
	usd      float64
	unpriced int64
}

// addCost rounds to a billionth of a dollar, so that a sum does not depend on its order.
func (c *Counts) addCost(more cost) {
	c.CostUSD = (math.Round(c.CostUSD*1e9) + math.Round(more.usd*1e9)) / 1e9
	c.UnpricedTokens += more.unpriced
}
