package importer

import (
	"slices"
	"time"

	"github.com/hookledger/hookledger/taxonomy"
)

// align finds the twins of the transcript's turns: by id, and otherwise as the
// longest run of like prompts in the same order. People say "continue" many
// times, so no one prompt can be matched alone.
func (h *hooks) align(turns []*readTurn) {
	var read []*readTurn
	for _, t := range turns {
		t.twin = h.byTurn[t.id]
		if t.twin != nil {
			t.twin.taken = true
		} else if t.prompt != nil {
			read = append(read, t)
		}
	}
	recorded := slices.DeleteFunc(slices.Clone(h.turns), func(t *hookTurn) bool { return t.taken || t.prompt == nil })
	// best[i][j] is the highest score of the first i read and the first j recorded turns.
	best := make([][]int32, len(read)+1)
	for i := range best {
		best[i] = make([]int32, len(recorded)+1)
		for j := 1; i > 0 && j <= len(recorded); j++ {
			best[i][j] = max(best[i-1][j], best[i][j-1], best[i-1][j-1]+h.matchScore(read[i-1], recorded[j-1]))
		}
	}
	// Going backwards gives a tie to the later turn, as suits hooks wired in mid-session.
	for i, j := len(read), len(recorded); i > 0 && j > 0; {
		switch score := h.matchScore(read[i-1], recorded[j-1]); {
		case score > 0 && best[i][j] == best[i-1][j-1]+score:
			i, j = i-1, j-1
			read[i].twin, recorded[j].taken = recorded[j], true
		case best[i][j] == best[i-1][j]:
			i--
		default:
			j--
		}
	}
	for _, t := range turns {
		t.before = h.previous
		if t.twin != nil {
			h.previous = t.twin
		}
	}
}

// matchScore scores the evidence that two turns are the same. 0 says that they are not.
func (h *hooks) matchScore(read *readTurn, recorded *hookTurn) (score int32) {
	ours, theirs := read.prompt, recorded.prompt
	idsDiffer := read.unique && recorded.id != ""
	if idsDiffer || h.readEarlier(ours, recorded) {
		return 0
	}
	sameText, sameCall := ours.signature.same(&theirs.signature), false
	if read.firstCall != nil {
		r := first(read.firstCall, recorded, func(r *record) bool { return r.kind == taxonomy.ToolBefore })
		sameCall = r != nil && alike(read.firstCall, r) && read.firstCall.signature.same(&r.signature)
	}
	sameStartOrEnd := ours.signature.sameStart(&theirs.signature) || ours.signature.sameEnd(&theirs.signature)
	switch {
	case sameText && ours.signature.hash == theirs.signature.hash:
		score = 1000
	case sameText:
		score = 600
	case near(ours, theirs, maxTimeGap) && (sameCall || sameStartOrEnd):
		score = 300 // the host has added to the prompt, or expanded it
	default:
		return 0
	}
	if sameCall {
		score += 200
	}
	if near(ours, theirs, time.Minute) {
		score += int32(400 * time.Second / (time.Second + ours.e.OccurredAt.Sub(theirs.at).Abs()))
	}
	return score
}

// readEarlier reports whether a recorded turn belongs to the part of a transcript
// that an earlier reading dealt with.
func (h *hooks) readEarlier(prompt *item, recorded *hookTurn) bool {
	// Hook events from before the session began were timed by another clock.
	sameClock := !h.records[0].at.Before(prompt.source.Start.Add(-time.Minute))
	resumed := prompt.source.from.Offset > 0
	if !resumed || !prompt.timed {
		return false
	}
	return sameClock && recorded.last.Before(prompt.e.OccurredAt.Add(-maxTimeGap))
}
