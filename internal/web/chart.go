package web

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/internal/when"
	"github.com/hookledger/hookledger/projector/sessions"
)

// maxSeries is how many agents a chart tells apart. The rest share one colour.
const maxSeries = 10

// A chart is the turns of each day, stacked by agent. Its lengths are percentages,
// so that it takes any width and its text keeps its size.
type chart struct {
	Series []series
	Days   []column
	Scale  [3]int64 // from the top
}

type series struct {
	Name, Hue string
	Turns     int64
}

type column struct {
	X, Width, Middle string // of its slot
	BarX, BarWidth   string
	Label            string // on some days only
	Summary, URL     string
	Pieces           []piece
}

type piece struct{ Y, Height, Hue string }

func newChart(daily []sessions.Stat, first time.Time, days int) (c chart) {
	place := c.rank(daily)
	turns, totals, highest := map[string]*[maxSeries + 1]int64{}, map[string]int64{}, int64(0)
	for _, s := range daily {
		if turns[s.Name] == nil {
			turns[s.Name] = new([maxSeries + 1]int64)
		}
		turns[s.Name][place[s.Agent]] += s.Turns
		totals[s.Name] += s.Turns
		highest = max(highest, totals[s.Name])
	}
	half := roundUp((highest + 1) / 2)
	c.Scale = [3]int64{2 * half, half, 0}
	const slot, gap = 100, 16
	whole, labelEvery := int64(days*slot), (days+6)/7
	for i := range days {
		day, x := when.StartOfDay(first, i), int64(i*slot)
		col := column{
			X: percent(x, whole), Width: percent(slot, whole), Middle: percent(x+slot/2, whole),
			BarX: percent(x+gap, whole), BarWidth: percent(slot-2*gap, whole),
		}
		if i%labelEvery == labelEvery/2 {
			col.Label = day.Format("Jan 2")
		}
		if name := day.Format(time.DateOnly); totals[name] > 0 {
			c.stack(&col, day, turns[name])
		}
		c.Days = append(c.Days, col)
	}
	return c
}

// rank makes the series, the busiest first, and returns each agent's.
func (c *chart) rank(daily []sessions.Stat) (place map[string]int) {
	turns, place := map[string]int64{}, map[string]int{}
	for _, s := range daily {
		if s.Turns > 0 {
			turns[s.Agent] += s.Turns
		}
	}
	busiest := func(a, b string) int { return cmp.Or(cmp.Compare(turns[b], turns[a]), cmp.Compare(a, b)) }
	for i, agent := range slices.SortedFunc(maps.Keys(turns), busiest) {
		if i < maxSeries {
			c.Series = append(c.Series, series{Name: textx.OneLine(agent, 24), Hue: hue(agent)})
		} else if i == maxSeries {
			c.Series = append(c.Series, series{Name: "others", Hue: "hue11"})
		}
		place[agent] = min(i, maxSeries)
		c.Series[place[agent]].Turns += turns[agent]
	}
	return place
}

func (c *chart) stack(col *column, day time.Time, turns *[maxSeries + 1]int64) {
	var below int64
	var parts []string
	for i, s := range c.Series {
		if n := turns[i]; n > 0 {
			below += n
			col.Pieces = append(col.Pieces, piece{percent(c.Scale[0]-below, c.Scale[0]), percent(n, c.Scale[0]), s.Hue})
			parts = append(parts, s.Name+" "+grouped(n))
		}
	}
	col.Summary = fmt.Sprintf("%s: %s (%s)", day.Format("Mon, Jan 2"), count(below, "turn"), strings.Join(parts, ", "))
	col.URL = link("/sessions", "since", day.Format(time.DateOnly), "until", day.Format(time.DateOnly))
}

// roundUp returns the first number from n on that suits an axis.
func roundUp(n int64) int64 {
	for unit := int64(1); ; unit *= 10 {
		for _, tenths := range [...]int64{10, 15, 20, 25, 30, 40, 50, 60, 80} {
			if nice := unit * tenths / 10; nice >= n {
				return nice
			}
		}
	}
}
