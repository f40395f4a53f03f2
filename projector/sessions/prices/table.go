package prices

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"

	"github.com/hookledger/hookledger/envelope"
)

//go:generate go run refresh.go

// table has a row for each model's ordinary rates, followed by one for each of its
// other tiers and long prompts. Its comments name the columns.
//
//go:embed table.tsv
var table string

// Date returns the day of the table's prices, as 2006-01-02.
func Date() string {
	line, _, _ := strings.Cut(table, "\n")
	return strings.TrimSpace(strings.TrimPrefix(line, "# date:"))
}

// rates are in dollars for a million tokens.
type rates [kinds]float64

// An entry is all the rates of one model.
type entry struct {
	ordinary rates
	tiers    map[envelope.Tier]rates
	long     []longRates // shortest first
}

// longRates hold for every token of a request whose prompt is above a length.
type longRates struct {
	above int64
	rates rates
}

// lookUp parses only the rows of one key. It returns nil if there are none.
func lookUp(key string) *entry {
	start := strings.Index(table, "\n"+key+"\t")
	if start < 0 || strings.ContainsAny(key, "\t\n") {
		return nil
	}
	e := &entry{tiers: map[envelope.Tier]rates{}}
	for line := range strings.Lines(table[start+1:]) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if fields[0] != key {
			break
		}
		err := e.addRow(fields[2], fields[3:])
		if err != nil { // a test reads every row
			panic(fmt.Sprintf("prices: table.tsv: %s: %v", key, err))
		}
	}
	return e
}

func (e *entry) addRow(when string, fields []string) (err error) {
	var row rates
	for kind := range row {
		row[kind], err = strconv.ParseFloat(fields[kind], 64)
		if err != nil {
			return err
		}
	}
	length, isLong := strings.CutPrefix(when, ">")
	switch {
	case isLong:
		long := longRates{rates: row}
		long.above, err = strconv.ParseInt(length, 10, 64)
		e.long = append(e.long, long)
	case when == "-":
		e.ordinary = row
	default:
		e.tiers[envelope.Tier(when)] = row
	}
	return err
}

// ratesFor returns the rates of a tier and a band. A tier that the table lacks
// has the ordinary rates, and one that it has changes long rates in proportion.
func (e *entry) ratesFor(tier envelope.Tier, band int64) rates {
	if e == nil {
		return rates{}
	}
	found := e.ordinary
	for _, long := range e.long {
		if band >= long.above {
			found = long.rates
		}
	}
	tiered, listed := e.tiers[tier]
	for kind := range found {
		if listed && e.ordinary[kind] > 0 {
			found[kind] = found[kind] / e.ordinary[kind] * tiered[kind]
		}
	}
	return found
}
