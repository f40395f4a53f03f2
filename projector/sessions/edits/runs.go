package edits

import (
	"cmp"
	"slices"
)

// A knownLine is one line that a file has had. The blocks that show it at different times share it.
type knownLine struct {
	Fingerprint
	writer  int // an index into the revisions, or Nobody
	removed bool
}

// blocks holds stretches of lines that once stood together.
type blocks struct {
	all    [][]*knownLine
	places map[Fingerprint][]place // oldest first
}

type place struct{ block, offset int32 }

func (b *blocks) add(block []*knownLine) {
	if b.places == nil {
		b.places = map[Fingerprint][]place{}
	}
	for offset, line := range block {
		b.places[line.Fingerprint] = append(b.places[line.Fingerprint], place{int32(len(b.all)), int32(offset)})
	}
	b.all = append(b.all, block)
}

// A run is a stretch of some lines that is also in a block.
type run struct {
	start  int // among the lines
	known  []*knownLine
	block  int32
	offset int // within the block
	weight int
	// clockIsOff says that the times of its revisions are more likely to be wrong than the match.
	clockIsOff bool
}

// maxPlaces is how many of a line's latest places are tried. A common line is still
// found in an older block, as part of the run that a rarer neighbour begins.
const maxPlaces = 4

// runs returns the runs that some lines share with the blocks, the weightiest and then the latest first.
func (b *blocks) runs(lines []Fingerprint, weight func(i int) int) (runs []run) {
	if len(b.places) == 0 {
		return nil
	}
	type diagonal struct{ block, shift int32 }
	reached := map[diagonal]int{}
	for i, line := range lines {
		places := b.places[line]
		for _, p := range places[max(len(places)-maxPlaces, 0):] {
			block, shift := b.all[p.block], int(p.offset)-i
			d := diagonal{p.block, int32(shift)}
			if reached[d] > i {
				continue
			}
			start, end := i, i+1
			for start > 0 && start+shift > 0 && block[start+shift-1].Fingerprint == lines[start-1] {
				start--
			}
			for end < len(lines) && end+shift < len(block) && block[end+shift].Fingerprint == lines[end] {
				end++
			}
			reached[d] = end
			r := run{start: start, known: block[start+shift : end+shift], block: p.block, offset: start + shift}
			for j := start; j < end; j++ {
				r.weight += weight(j)
			}
			runs = append(runs, r)
		}
	}
	slices.SortFunc(runs, func(x, y run) int {
		return cmp.Or(y.weight-x.weight, int(y.block-x.block), x.start-y.start, x.offset-y.offset)
	})
	return runs
}

// pair fills the gaps in known, which has an entry for each line, from the runs. It
// takes the known lines that qualify, and gives none to two lines.
func pair(known []*knownLine, runs []run, qualifies func(r *run, offset int) bool) {
	taken := make(map[*knownLine]bool, len(known))
	for _, line := range known {
		taken[line] = true
	}
	for i := range runs {
		r := &runs[i]
		for offset, line := range r.known {
			if known[r.start+offset] == nil && qualifies(r, offset) && !taken[line] {
				known[r.start+offset], taken[line] = line, true
			}
		}
	}
}
