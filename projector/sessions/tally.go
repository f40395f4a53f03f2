package sessions

import (
	"encoding/binary"
	"math/bits"
)

// Work is tallied by the quarter of an hour, the finest step between time zones,
// so that a day can be the reader's own.
const (
	slotMillis = 15 * 60 * 1000
	daySlots   = 96
)

func slotOf(ms int64) int64 { return floor(ms, slotMillis) / slotMillis }

// floor rounds down to a multiple of unit.
func floor(n, unit int64) int64 { return n - (n%unit+unit)%unit }

// A tallyKey has no tool for turns and tokens, and no model before one is named.
type tallyKey struct {
	slot        int64
	model, tool string
}

// An occasion is when some work was done, and with what.
type occasion struct {
	time        int64
	model, tool string
}

// A tally is some work. Only rollups count its sessions.
type tally struct {
	sessions, turns int64
	Counts
}

func (t *tally) numbers() [10]*int64 {
	return [...]*int64{
		&t.sessions, &t.turns, &t.ToolCalls, &t.ToolMS, &t.InputTokens, &t.OutputTokens,
		&t.CacheReadTokens, &t.CacheWriteTokens, &t.FailedCalls, &t.DeniedCalls,
	}
}

// add adds so many times another tally.
func (t *tally) add(other *tally, times int64) {
	mine := t.numbers()
	for i, n := range other.numbers() {
		*mine[i] += times * *n
	}
}

// appendTally writes the numbers that are not zero, after a bit mask of them.
func appendTally(b []byte, t *tally) []byte {
	numbers, mask := t.numbers(), int64(0)
	for i, n := range numbers {
		if *n != 0 {
			mask |= 1 << i
		}
	}
	for b = binary.AppendVarint(b, mask); mask != 0; mask &= mask - 1 {
		b = binary.AppendVarint(b, *numbers[bits.TrailingZeros64(uint64(mask))])
	}
	return b
}

func (d *decoder) tally(t *tally) {
	*t = tally{}
	numbers := t.numbers()
	for mask := uint64(d.number()) & (1<<len(numbers) - 1); mask != 0; mask &= mask - 1 {
		*numbers[bits.TrailingZeros64(mask)] = d.number()
	}
}

// A work is one of a block's tallies.
type work struct {
	tallyKey
	tally
}

func appendWorks(b []byte, works []work) []byte {
	for i := range works {
		w := &works[i]
		b = appendTally(appendText(appendText(binary.AppendVarint(b, w.slot), w.model), w.tool), &w.tally)
	}
	return b
}

// decodeWorks appends a block's tallies.
func decodeWorks(works []work, data string) ([]work, error) {
	d := decoder{data: data}
	for d.more() {
		works = append(works, work{tallyKey: tallyKey{d.number(), d.text(), d.text()}})
		d.tally(&works[len(works)-1].tally)
	}
	return works, d.err()
}
