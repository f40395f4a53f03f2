//go:build ignore

// Refresh rewrites table.tsv from the data of models.dev. Run it in this folder:
//
//	go run refresh.go [-from api.json] [-date 2006-01-02]
//
// A model that the source no longer lists keeps its rows, since old sessions used it.
package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"math"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/sessions/prices"
)

const header = `# date: %s
# List prices from https://models.dev, under the LICENSE beside this file. Written by refresh.go.
# Rates are in dollars for a million tokens. "when" is -, a tier, or the length of prompt above which the row holds.
# model, provider, when, input, output, cache read, cache write, cache write for an hour
`

// providers are asked in this order: the models' makers, and then resellers.
var providers = []string{
	"anthropic", "openai", "google", "xai", "deepseek", "moonshotai", "zai", "minimax", "mistral", "meta", "xiaomi", "stepfun-ai",
	"alibaba", "amazon-bedrock", "github-copilot", "opencode", "openrouter",
}

type cost struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cache_read"`
	CacheWrite float64 `json:"cache_write"`
}

type longCost struct {
	cost
	Tier struct{ Size int64 } `json:"tier"`
}

type model struct {
	Cost *struct {
		cost
		Tiers    []longCost `json:"tiers"`
		Over200k *cost      `json:"context_over_200k"`
	} `json:"cost"`
	Experimental json.RawMessage `json:"experimental"`
}

// A catalog is the source's data, by provider.
type catalog map[string]struct{ Models map[string]model }

// An entry is one model's rows, without their first two columns.
type entry struct {
	provider string
	rows     []string
}

func main() {
	from := flag.String("from", "https://models.dev/api.json", "the address or path of the data")
	date := flag.String("date", time.Now().UTC().Format(time.DateOnly), "the day of the data")
	flag.Parse()
	err := refresh(*from, *date)
	if err != nil {
		log.Fatal(err)
	}
}

func refresh(from, date string) error {
	text, err := read(from)
	if err != nil {
		return err
	}
	var source catalog
	err = json.Unmarshal(text, &source)
	if err != nil {
		return fmt.Errorf("%s: %w", from, err)
	}
	if len(source[providers[0]].Models) == 0 {
		return fmt.Errorf("%s lists no model of %s; its format may have changed", from, providers[0])
	}
	table, err := readTable()
	if err != nil {
		return err
	}
	discounts := cacheDiscounts(source)
	for _, provider := range providers {
		models := source[provider].Models
		// Backwards, so that a name without a date has the last word on its key.
		for _, id := range slices.Backward(slices.Sorted(maps.Keys(models))) {
			key := prices.Key(path.Base(id))
			// A bare word, such as "router", names a model only together with its vendor.
			if id != path.Base(id) && !strings.ContainsAny(key, "-:0123456789") {
				continue
			}
			fresh := entry{provider, rowsOf(key, models[id], discounts[key])}
			put(table, key, fresh)
			if strings.HasPrefix(key, "claude-") {
				put(table, dated().ReplaceAllString(key, ""), fresh)
			}
		}
	}
	return writeTable(table, date)
}

var dated = textx.LazyRegexp(`-20\d{6}$`)

// cacheDiscounts returns, by key, the share of the input's rate that a cache read
// costs at the first provider that tells. It stands in where another does not.
func cacheDiscounts(source catalog) map[string]float64 {
	discounts := map[string]float64{}
	for _, provider := range providers {
		models := source[provider].Models
		for _, id := range slices.Sorted(maps.Keys(models)) {
			key, c := prices.Key(path.Base(id)), models[id].Cost
			if c != nil && c.known() {
				discounts[key] = cmp.Or(discounts[key], math.Round(100*c.CacheRead/c.Input)/100)
			}
		}
	}
	return discounts
}

func read(from string) ([]byte, error) {
	if !strings.HasPrefix(from, "https://") {
		return os.ReadFile(from)
	}
	response, err := http.Get(from)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", from, response.Status)
	}
	return io.ReadAll(response.Body)
}

// put replaces an entry, unless that is from a provider that comes earlier.
func put(table map[string]entry, key string, fresh entry) {
	old, known := table[key]
	outranked := known && slices.Index(providers, old.provider) < slices.Index(providers, fresh.provider)
	if len(fresh.rows) == 0 || outranked {
		return
	}
	// A tier that has been withdrawn is kept, like a model.
	samePrice := known && old.rows[0] == fresh.rows[0]
	for _, row := range old.rows {
		when, _, _ := strings.Cut(row, "\t")
		listed := slices.ContainsFunc(fresh.rows, func(row string) bool { return strings.HasPrefix(row, when+"\t") })
		if samePrice && !listed && !strings.HasPrefix(when, ">") {
			fresh.rows = append(slices.Clip(fresh.rows), row)
		}
	}
	table[key] = fresh
}

// rowsOf returns no rows for a model without a price. The source also writes zero
// for what a plan covers or what it does not know, so a model is free only by its name.
func rowsOf(key string, m model, discount float64) []string {
	if m.Cost == nil {
		return nil
	}
	ordinary := m.Cost.cost
	free := ordinary == cost{} && (strings.HasSuffix(key, ":free") || strings.HasSuffix(key, "-free"))
	if !free && !ordinary.known() {
		return nil
	}
	var rows []string
	add := func(when string, c cost) {
		c.CacheRead = cmp.Or(c.CacheRead, discount*c.Input)
		rows = append(rows, row(key, when, c))
	}
	add("-", ordinary)
	for _, long := range longCosts(key, m) {
		if long.known() {
			add(fmt.Sprint(">", long.Tier.Size), long.cost)
		}
	}
	var experimental struct {
		Modes map[string]struct{ Cost cost }
	}
	_ = json.Unmarshal(m.Experimental, &experimental) // it may be missing, or just a flag
	for _, tier := range [...]string{"fast", "flex"} {
		if c := experimental.Modes[tier].Cost; c.known() {
			add(tier, c)
		}
	}
	return rows
}

func (c cost) known() bool { return c.Input > 0 && c.Output > 0 }

// sonnet4 matches the models whose long context was a beta, which the source leaves out.
var sonnet4 = textx.LazyRegexp(`claude-sonnet-4(-[05])?(-20\d{6}.*)?$`)

func longCosts(key string, m model) []longCost {
	over200k := m.Cost.Over200k
	if c := m.Cost.cost; sonnet4().MatchString(key) {
		over200k = &cost{2 * c.Input, 1.5 * c.Output, 2 * c.CacheRead, 2 * c.CacheWrite}
	}
	if len(m.Cost.Tiers) == 0 && over200k != nil {
		long := longCost{cost: *over200k}
		long.Tier.Size = 200_000
		return []longCost{long}
	}
	return slices.SortedFunc(slices.Values(m.Cost.Tiers), func(a, b longCost) int { return cmp.Compare(a.Tier.Size, b.Tier.Size) })
}

// row fills in the rates that the source leaves out. Where the cache has no rate, its
// tokens are billed as input. Only Claude has a cache of an hour, at twice the input's rate.
func row(key, when string, c cost) string {
	write := cmp.Or(c.CacheWrite, c.Input)
	hourly := write
	if strings.Contains(key, "claude-") {
		hourly = 2 * c.Input
	}
	return fmt.Sprintf("%s\t%.8g\t%.8g\t%.8g\t%.8g\t%.8g", when, c.Input, c.Output, cmp.Or(c.CacheRead, c.Input), write, hourly)
}

func readTable() (map[string]entry, error) {
	text, err := os.ReadFile("table.tsv")
	table := map[string]entry{}
	for line := range strings.Lines(string(text)) {
		if !strings.HasPrefix(line, "#") {
			fields := strings.SplitN(strings.TrimSpace(line), "\t", 3)
			table[fields[0]] = entry{fields[1], append(table[fields[0]].rows, fields[2])}
		}
	}
	return table, err
}

func writeTable(table map[string]entry, date string) error {
	text := fmt.Appendf(nil, header, date)
	for _, key := range slices.Sorted(maps.Keys(table)) {
		for _, row := range table[key].rows {
			text = fmt.Appendf(text, "%s\t%s\t%s\n", key, table[key].provider, row)
		}
	}
	return os.WriteFile("table.tsv", text, 0o644)
}
