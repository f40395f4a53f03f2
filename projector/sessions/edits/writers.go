package edits

// A Question asks a History who wrote some lines.
type Question struct {
	Lines []Fingerprint
	// A line counts only as part of a run whose Weights come to MinWeight.
	Weights   []int
	MinWeight int
	// Predates reports whether a line is known to have been in its place before a revision.
	Predates func(line, revision int) bool
}

// Writers returns the revision that wrote each of the lines, or Nobody.
func (h *History) Writers(q Question) []int {
	runs := h.seen.runs(q.Lines, func(i int) int { return q.Weights[i] })
	for i := range runs {
		r := &runs[i]
		q.trim(r)
		isMostOfBlock := 2*len(r.known) > len(h.seen.all[r.block])
		r.clockIsOff = isMostOfBlock && q.addsOnlyCopyTooLate(r)
	}
	isPossible := func(r *run, offset int) bool { return r.clockIsOff || !q.isTooLate(r, offset) }
	isLong := func(r *run) bool { return len(r.known) > 1 && r.weight >= 3*q.MinWeight }

	known := make([]*knownLine, len(q.Lines))
	pair(known, runs, func(r *run, offset int) bool {
		coversBoth := len(r.known) == len(q.Lines) && len(h.seen.all[r.block]) == len(q.Lines)
		isWholeFile := coversBoth && q.MinWeight <= Telling
		// The removal of a common line may have been that of another like it.
		mayRemain := isLong(r) && q.Weights[r.start+offset] < Telling
		isPresent := !r.known[offset].removed || mayRemain
		isLongEnough := r.weight >= q.MinWeight || isWholeFile
		return isPresent && isLongEnough && isPossible(r, offset)
	})
	// A removal may have been on another branch, or undone with git.
	pair(known, runs, func(r *run, offset int) bool { return isLong(r) && isPossible(r, offset) })

	writers := make([]int, len(known))
	for i, line := range known {
		writers[i] = Nobody
		if line != nil {
			writers[i] = line.writer
		}
	}
	return writers
}

// trim takes closing brackets and the like off a run that begins within a block. They end whatever comes before it.
func (q *Question) trim(r *run) {
	for r.offset > 0 && len(r.known) > 1 && q.Weights[r.start] <= 1 {
		r.start, r.known = r.start+1, r.known[1:]
	}
}

func (q *Question) isTooLate(r *run, offset int) bool {
	writer := r.known[offset].writer
	return writer != Nobody && q.Predates(r.start+offset, writer)
}

// addsOnlyCopyTooLate reports whether a run seems to have added a line that was there already, and yet
// the file has it only once.
func (q *Question) addsOnlyCopyTooLate(r *run) bool {
	for offset := range r.known {
		if q.Weights[r.start+offset] >= Telling && q.isTooLate(r, offset) {
			return true
		}
	}
	return false
}
