package sessions

const (
	// A quarter of an hour is the finest step between time zones, so any reader's day is whole quarters.
	quarterMillis = 15 * 60 * 1000
	dayMillis     = 24 * 60 * 60 * 1000
	// forever is a whole number of days, and further from 1970 than any event.
	forever = 1 << 30 * dayMillis
)

// A period is the Unix milliseconds from one up to another.
type period struct{ from, to int64 }

func (f *Filter) period() period {
	p := period{-forever, forever}
	if !f.Since.IsZero() {
		p.from = f.Since.UnixMilli()
	}
	if !f.Until.IsZero() {
		p.to = f.Until.UnixMilli()
	}
	return p
}

// whole returns the part of the period that is whole units. If there is none, that
// is an empty period within p.
func (p period) whole(unit int64) period {
	from, to := -floor(-p.from, unit), floor(p.to, unit)
	if from >= to {
		return p.empty()
	}
	return period{from, to}
}

// splitAt returns the period's whole units, and what comes before and after them, in order. None of those is empty.
func (p period) splitAt(unit int64) (parts []period) {
	from := min(-floor(-p.from, unit), p.to)
	to := max(floor(p.to, unit), from)
	for _, part := range []period{{p.from, from}, {from, to}, {to, p.to}} {
		if part.from < part.to {
			parts = append(parts, part)
		}
	}
	return parts
}

// empty returns a period of no length, at the start of p.
func (p period) empty() period { return period{p.from, p.from} }

// floor rounds down to a multiple of unit.
func floor(n, unit int64) int64 { return n - (n%unit+unit)%unit }
