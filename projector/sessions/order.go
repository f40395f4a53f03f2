package sessions

import (
	"cmp"
	"slices"
	"strings"
)

// A session's order is that of each stream by seq, with the streams merged by
// time. Where times are equal, hooks come before what a transcript adds.

// A place is how far one stream has got.
type place struct {
	Stream  stream
	Seq, At int64
}

// places are how far a session has got. The stream that moved last comes last.
type places []place

func compareStreams(a, b stream) int {
	if a == b {
		return 0
	}
	return cmp.Or(strings.Compare(a.Via, b.Via), strings.Compare(a.Origin, b.Origin))
}

func (p places) index(s stream) int {
	return slices.IndexFunc(p, func(other place) bool { return other.Stream == s })
}

func (p *places) pass(f *fact) {
	if i := p.index(f.stream); i >= 0 {
		*p = slices.Delete(*p, i, i+1)
	}
	*p = append(*p, place{f.stream, f.seq, f.at})
}

// sortFacts puts facts in order, and reports whether they all come after p.
func sortFacts(facts []*fact, p places) (follow bool) {
	slices.SortFunc(facts, func(a, b *fact) int {
		if order := cmp.Or(compareStreams(a.stream, b.stream), cmp.Compare(a.seq, b.seq)); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(a.time, b.time), strings.Compare(a.key, b.key))
	})
	follow = true
	for i, f := range facts {
		// Once no stream's clock runs backwards, a stable sort by time is the merge.
		f.at = f.time
		if i > 0 && facts[i-1].stream == f.stream {
			f.at = max(f.at, facts[i-1].at)
		} else if j := p.index(f.stream); j >= 0 {
			f.at = max(f.at, p[j].At)
			follow = follow && f.seq > p[j].Seq
		}
	}
	slices.SortStableFunc(facts, func(a, b *fact) int { return cmp.Compare(a.at, b.at) })
	if len(p) == 0 || len(facts) == 0 {
		return follow
	}
	last, first := p[len(p)-1], facts[0]
	return follow && cmp.Or(cmp.Compare(first.at, last.At), compareStreams(first.stream, last.Stream)) >= 0
}
