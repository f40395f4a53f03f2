package edits

import (
	"iter"
	"slices"
)

// An edit tool replaces any text, so an edit may begin and end within a line. Its
// outline then has a fragment where the file has a longer line. But so it would if
// a person had added to the agent's line. What tells them apart is whether the
// file once had the same line with the edit's old text in the fragment's place.

// maxFragments is how many of the latest fragments are looked for, each through the whole text.
const maxFragments = 200

// CompleteFragments puts the text's whole lines in the place of the revisions' fragments.
// hadLine reports whether the file once had a line that the revisions do not show.
func CompleteFragments(revisions []Revision, text *Text, hadLine func(Fingerprint) bool) {
	shown := map[Fingerprint]bool{}
	for _, r := range revisions {
		for _, line := range r.Outline.Lines() {
			shown[line] = true
		}
	}
	c := completer{text: text, left: maxFragments, hadLine: func(line Fingerprint) bool { return shown[line] || hadLine(line) }}
	for i, line := range text.Fingerprints {
		if !shown[line] && line.Size < MaxSize {
			c.lines = append(c.lines, newHashedLine(Squeeze(text.Line(i))))
		}
	}
	for i, r := range slices.Backward(revisions) {
		if r.Change != Edited || len(c.lines) == 0 {
			continue
		}
		var completed Outline
		for _, k := range r.Outline.hunks() {
			var replaced Outline
			if slices.Equal(k.ops, []Op{Remove, Add}) {
				replaced = c.replaceEverywhere(k.lines[0], k.lines[1])
			}
			if len(replaced) == 0 {
				c.completeHunk(k)
			}
			completed = append(completed.withHunk(k), replaced...)
		}
		revisions[i].Outline = completed
	}
}

func (o Outline) withHunk(k hunk) Outline {
	o = o.with(Hunk, Fingerprint{})
	for i, op := range k.ops {
		o = o.with(op, k.lines[i])
	}
	return o
}

type completer struct {
	text    *Text
	lines   []hashedLine // that no revision shows
	hadLine func(Fingerprint) bool
	left    int
}

func (c *completer) completeHunk(k hunk) {
	var old, updated []int // indexes into the hunk
	for i, op := range k.ops {
		if op != Add {
			old = append(old, i)
		}
		if op != Remove {
			updated = append(updated, i)
		}
	}
	if len(old) == 0 || len(updated) == 0 {
		return
	}
	isOneLine := len(updated) == 1
	c.complete(k, old[0], updated[0], true, isOneLine)
	if !isOneLine {
		c.complete(k, old[len(old)-1], updated[len(updated)-1], false, true)
	}
}

// complete looks for the line that one of a hunk's edges is part of. The line may go on before it, after it, or both.
func (c *completer) complete(k hunk, old, updated int, openStart, openEnd bool) {
	fragment := k.lines[updated]
	if k.ops[updated] != Add || c.text.count[fragment] > 0 || c.left == 0 {
		return
	}
	c.left--
	size := int(fragment.Size)
	for _, line := range c.lines {
		for start := range line.find(fragment) {
			startFits := openStart || start == 0
			endFits := openEnd || start+size == line.size()
			if !startFits || !endFits {
				continue
			}
			before := line.part(0, start).join(k.lines[old]).join(line.part(start+size, line.size()))
			if !c.hadLine(before) {
				continue
			}
			k.lines[updated] = line.part(0, line.size())
			if k.ops[old] == Remove {
				k.lines[old] = before
			}
			return
		}
	}
}

// replaceEverywhere returns a hunk for each line that came of replacing one fragment with another, as in a rename.
// Events do not say that an edit was to replace all. But the tools refuse any other whose old text the file has twice.
func (c *completer) replaceEverywhere(old, updated Fingerprint) (hunks Outline) {
	if c.left == 0 {
		return nil
	}
	c.left--
	for _, line := range c.lines {
		var before Fingerprint
		done := 0
		for start := range line.find(updated) {
			if start >= done {
				before, done = before.join(line.part(done, start)).join(old), start+int(updated.Size)
			}
		}
		before = before.join(line.part(done, line.size()))
		if done > 0 && c.hadLine(before) {
			hunks = hunks.withHunk(hunk{[]Op{Remove, Add}, []Fingerprint{before, line.part(0, line.size())}})
		}
	}
	return hunks
}

// A hashedLine has the hash of each of a line's prefixes, from the empty one on.
type hashedLine []uint32

func newHashedLine(squeezed string) hashedLine {
	line := make(hashedLine, len(squeezed)+1)
	for i := range len(squeezed) {
		line[i+1] = line[i]*hashBase + uint32(squeezed[i])
	}
	return line
}

func (l hashedLine) size() int { return len(l) - 1 }

// find yields the places at which the line has a fragment.
func (l hashedLine) find(fragment Fingerprint) iter.Seq[int] {
	return func(yield func(int) bool) {
		size := int(fragment.Size)
		shift := power(size)
		for start := 0; start+size <= l.size(); start++ {
			if l[start+size]-l[start]*shift == fragment.Hash && !yield(start) {
				return
			}
		}
	}
}

func (l hashedLine) part(start, end int) Fingerprint {
	return Fingerprint{l[end] - l[start]*power(end-start), uint8(end - start)}
}

// join returns the fingerprint of two texts in a row. The second must be shorter than MaxSize.
func (f Fingerprint) join(next Fingerprint) Fingerprint {
	return Fingerprint{f.Hash*power(int(next.Size)) + next.Hash, uint8(min(int(f.Size)+int(next.Size), MaxSize))}
}

func power(exponent int) uint32 {
	result := uint32(1)
	for range exponent {
		result *= hashBase
	}
	return result
}
