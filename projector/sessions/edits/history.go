package edits

// Nobody stands for the writer of a line that no revision wrote, or that is too common to tell.
const Nobody = -1

// A Revision is one recorded change to a file.
type Revision struct {
	Outline Outline
	Change  Change
	// Turn is equal for the revisions of one turn, within which a line that is
	// removed and added again has only moved.
	Turn int64
}

// IsWhole reports whether a change gives all of a file, and not what it replaced.
func (c Change) IsWhole() bool { return c == Written || c == Created }

// A History knows which revision wrote each line that a file's revisions show.
//
// People and programs change the file in between, so it never knows the file
// itself. It keeps the stretches of lines that each revision shows, and finds a
// line again by the longest stretch around it that it knows.
type History struct {
	seen    blocks
	present []*knownLine // all that may not have been removed

	turn          int64
	removedInTurn blocks
}

// minMatch is the size, in bytes, from which lines of two revisions are taken to be the same ones.
const minMatch = 12

// NewHistory replays a file's revisions, the oldest first.
func NewHistory(revisions []Revision) *History {
	h := new(History)
	for i, r := range revisions {
		if r.Turn != h.turn {
			h.turn, h.removedInTurn = r.Turn, blocks{}
		}
		switch {
		case r.Change == Deleted: // what comes back under the name may repeat it
		case r.Change.IsWhole():
			h.write(i, r.Outline.hunks())
		default:
			h.edit(i, r.Outline.hunks())
		}
	}
	return h
}

// A hunk is one place that a revision changes.
type hunk struct {
	ops   []Op
	lines []Fingerprint
}

func (o Outline) hunks() []hunk {
	hunks := make([]hunk, 1)
	for op, line := range o.Lines() {
		if op == Hunk {
			hunks = append(hunks, hunk{})
			continue
		}
		last := &hunks[len(hunks)-1]
		last.ops, last.lines = append(last.ops, op), append(last.lines, line)
	}
	return hunks
}

// without returns the hunk's lines but those of one sort: its old side without Add, and its new side without Remove.
func (k hunk) without(left Op) (lines []Fingerprint) {
	for i, op := range k.ops {
		if op != left {
			lines = append(lines, k.lines[i])
		}
	}
	return lines
}

// find returns, for each of some lines, the one in the blocks that it is, or nil.
func find(b *blocks, lines []Fingerprint, removed bool) []*knownLine {
	known := make([]*knownLine, len(lines))
	runs := b.runs(lines, func(i int) int { return int(lines[i].Size) })
	pair(known, runs, func(r *run, offset int) bool {
		isExact := len(r.known) == len(lines) && len(b.all[r.block]) == len(lines)
		return r.known[offset].removed == removed && (r.weight >= minMatch || isExact)
	})
	return known
}

func (h *History) newLine(line Fingerprint, writer int) *knownLine {
	known := &knownLine{Fingerprint: line, writer: writer}
	h.present = append(h.present, known)
	return known
}

// write replaces the file. What it repeats keeps its writer.
func (h *History) write(revision int, hunks []hunk) {
	lines := hunks[0].without(Remove)
	known := find(&h.seen, lines, false)
	kept := make(map[*knownLine]bool, len(known))
	for _, line := range known {
		kept[line] = true
	}
	unmatched := map[Fingerprint]bool{}
	var present []*knownLine
	for _, line := range h.present {
		if kept[line] {
			present = append(present, line)
		} else if !line.removed {
			line.removed, unmatched[line.Fingerprint] = true, true
		}
	}
	h.present = present
	for i, line := range lines {
		switch {
		case known[i] != nil:
		case unmatched[line]: // it may be a short line that the file had
			known[i] = h.newLine(line, Nobody)
		default:
			known[i] = h.newLine(line, revision)
		}
	}
	h.seen.add(known)
}

// edit takes all of a revision's removals first, since a line may move up as well as down.
func (h *History) edit(revision int, hunks []hunk) {
	context := make([][]*knownLine, len(hunks))
	for i, k := range hunks {
		context[i] = h.remove(k)
	}
	for i, k := range hunks {
		h.add(revision, k, context[i])
	}
}

// remove takes a hunk's old side, and returns the lines that it keeps.
func (h *History) remove(k hunk) (kept []*knownLine) {
	known := find(&h.seen, k.without(Add), false)
	var removed []*knownLine
	for i, op := range k.ops {
		if op == Add {
			continue
		}
		line := known[0]
		known = known[1:]
		if line == nil {
			line = h.newLine(k.lines[i], Nobody)
		}
		if op == Remove {
			line.removed = true
			removed = append(removed, line)
		} else {
			kept = append(kept, line)
		}
	}
	h.removedInTurn.add(removed)
	return kept
}

// add takes a hunk's new side, given the lines that it keeps.
func (h *History) add(revision int, k hunk, kept []*knownLine) {
	var added []Fingerprint
	for i, op := range k.ops {
		if op == Add {
			added = append(added, k.lines[i])
		}
	}
	moved := find(&h.removedInTurn, added, true)
	var block []*knownLine
	for i, op := range k.ops {
		switch op {
		case Keep:
			block, kept = append(block, kept[0]), kept[1:]
		case Add:
			writer := revision
			if moved[0] != nil {
				writer = moved[0].writer
			}
			block, moved = append(block, h.newLine(k.lines[i], writer)), moved[1:]
		default:
		}
	}
	h.seen.add(block)
}

// Shared reports, for each of some lines, whether it is in a run of at least minWeight with what outlines removed.
func Shared(removals []Outline, lines []Fingerprint, weights []int, minWeight int) []bool {
	var h History
	for _, outline := range removals {
		for _, k := range outline.hunks() {
			h.remove(k)
		}
	}
	shared := make([]bool, len(lines))
	for _, r := range h.removedInTurn.runs(lines, func(i int) int { return weights[i] }) {
		for offset := range r.known {
			shared[r.start+offset] = shared[r.start+offset] || r.weight >= minWeight
		}
	}
	return shared
}
