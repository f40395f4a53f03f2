package sessions

import (
	"slices"
	"time"
)

// A calendar finds the days of slots in one zone.
type calendar struct {
	zone  *time.Location
	known map[int64][]day // by the day in UTC that they overlap
	last  day
}

type day struct {
	window
	name string
}

func (c *calendar) dayOf(slot int64) *day {
	if c.last.has(slot) {
		return &c.last
	}
	near := c.known[slot/daySlots]
	if i := slices.IndexFunc(near, func(d day) bool { return d.has(slot) }); i >= 0 {
		c.last = near[i]
		return &c.last
	}
	local := func(slot int64) time.Time { return time.UnixMilli(slot * slotMillis).In(c.zone) }
	today := local(slot).YearDay()
	// Midnight may be skipped or come twice, so it is searched for.
	edge := func(step int64) (last int64) {
		for last = slot; step != 0; step /= 2 {
			if local(last+step).YearDay() == today {
				last += step
			}
		}
		return last
	}
	c.last = day{window{edge(-64), edge(64) + 1}, local(slot).Format(time.DateOnly)}
	for utc := c.last.from / daySlots; utc <= (c.last.to-1)/daySlots; utc++ {
		c.known[utc] = append(c.known[utc], c.last)
	}
	return &c.last
}
