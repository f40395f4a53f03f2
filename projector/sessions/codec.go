package sessions

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/hookledger/hookledger/projector"
)

// What is stored has a binary form of its own, since JSON would take longer than
// all the rest of a rebuild.

func appendText(b []byte, s string) []byte {
	return append(binary.AppendVarint(b, int64(len(s))), s...)
}

// A decoder's strings share its data. After an error it gives zero values.
type decoder struct {
	data string
	bad  bool
}

func (d *decoder) more() bool { return d.data != "" && !d.bad }

func (d *decoder) number() int64 {
	var n uint64
	for i := 0; i < len(d.data) && !d.bad; i++ {
		b := d.data[i]
		n |= uint64(b&0x7f) << (7 * i & 63)
		if b < 0x80 {
			d.data = d.data[i+1:]
			return int64(n>>1) ^ -int64(n&1)
		}
	}
	d.bad = true
	return 0
}

func (d *decoder) text() (s string) {
	n := d.number()
	d.bad = d.bad || n < 0 || n > int64(len(d.data))
	if !d.bad {
		s, d.data = d.data[:n], d.data[n:]
	}
	return s
}

func (d *decoder) err() error {
	if d.bad {
		return fmt.Errorf("%w: a value is cut off", projector.ErrCorrupt)
	}
	return nil
}

func (f *fact) texts() [36]*string {
	return [...]*string{
		&f.key, (*string)(&f.kind), &f.tool, &f.callID, (*string)(&f.class), &f.command, &f.paths, &f.input,
		&f.output, (*string)(&f.outcome), &f.failure, &f.errorLines, &f.prompt, &f.response, &f.reason, &f.turnID,
		&f.subagent, &f.parent, &f.Via, &f.Origin, &f.user, &f.machine, &f.project, &f.cwd, &f.branch, &f.worktree,
		&f.platform, &f.source, &f.model, &f.profile, &f.sender, &f.title, &f.transcript,
		&f.rule, &f.ruleReason, (*string)(&f.decision),
	}
}

func (f *fact) numbers() [11]*int64 {
	return [...]*int64{
		&f.rank, &f.seq, &f.time, &f.arguments, &f.exited, &f.exitCode, &f.spent.ToolMS,
		&f.spent.InputTokens, &f.spent.OutputTokens, &f.spent.CacheReadTokens, &f.spent.CacheWriteTokens,
	}
}

// appendFacts writes how many there are, and then of each only the fields that
// differ from the one before, after a bit mask of them.
func appendFacts(b []byte, facts []*fact) []byte {
	b = binary.AppendVarint(b, int64(len(facts)))
	var none fact
	oldTexts, oldNumbers := none.texts(), none.numbers()
	for _, f := range facts {
		texts, numbers := f.texts(), f.numbers()
		var changed uint64
		for i, s := range &texts {
			if *s != *oldTexts[i] {
				changed |= 1 << i
			}
		}
		for i, n := range &numbers {
			if *n != *oldNumbers[i] {
				changed |= 1 << (len(texts) + i)
			}
		}
		for b = binary.AppendVarint(b, int64(changed)); changed != 0; changed &= changed - 1 {
			if i := bits.TrailingZeros64(changed); i < len(texts) {
				b = appendText(b, *texts[i])
			} else {
				b = binary.AppendVarint(b, *numbers[i-len(texts)]-*oldNumbers[i-len(texts)])
			}
		}
		oldTexts, oldNumbers = texts, numbers
	}
	return b
}

func decodeFacts(data string) ([]*fact, error) {
	d := decoder{data: data}
	n := d.number()
	if n < 0 || n > int64(len(data)) {
		return nil, projector.ErrCorrupt
	}
	var current fact
	texts, numbers := current.texts(), current.numbers()
	all, facts := make([]fact, n), make([]*fact, n)
	for k := range all {
		for changed := uint64(d.number()) & (1<<(len(texts)+len(numbers)) - 1); changed != 0; changed &= changed - 1 {
			if i := bits.TrailingZeros64(changed); i < len(texts) {
				*texts[i] = d.text()
			} else {
				*numbers[i-len(texts)] += d.number()
			}
		}
		all[k], facts[k] = current, &all[k]
	}
	return facts, d.err()
}
