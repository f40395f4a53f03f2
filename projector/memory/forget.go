package memory

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/taxonomy"
)

// mentionsOfForgets returns, for each memory.forget, the mentions in the events that it names.
// It takes those back whatever their dates and words.
func mentionsOfForgets(records []*record) map[*record][]*record {
	bySource := map[string][]*record{}
	for _, rec := range records {
		if !rec.isMention() {
			continue
		}
		for _, key := range rec.sources() {
			bySource[key] = append(bySource[key], rec)
		}
	}
	meant := map[*record][]*record{}
	for _, forget := range records {
		if forget.kind != taxonomy.MemoryForget {
			continue
		}
		for _, key := range forget.targets {
			meant[forget] = append(meant[forget], meantBy(forget, bySource[key])...)
		}
	}
	return meant
}

// meantBy picks from the mentions of one source those that a forget is about.
// Other rules, or a model, may since have put the memory in other words.
func meantBy(forget *record, mentions []*record) (meant []*record) {
	for _, rec := range mentions {
		if rec.id == forget.id && !rec.isEditAfter(forget) {
			meant = append(meant, rec)
		}
	}
	var closest *record
	best := 0.5
	for _, rec := range mentions {
		// A mention that was there beside the forgotten memory is a different memory.
		isDifferent := len(meant) > 0 && !rec.captured.After(forget.captured)
		mayBeReworded := rec.id != forget.id && !rec.isKept() && rec.by != ByUser
		if !mayBeReworded || isDifferent {
			continue
		}
		score := similarity(forget.fingerprint, Fingerprint(rec.text))
		if score >= best {
			closest, best = rec, score
		}
	}
	if closest != nil {
		meant = append(meant, closest)
	}
	return meant
}

// isEditAfter reports whether a mention is an edit that a forget cannot have meant. An
// edit shares its sources with the earlier wordings, and a forget names the edit's own event.
func (rec *record) isEditAfter(forget *record) bool {
	return rec.by == ByUser && !slices.Contains(forget.targets, rec.key)
}

// Fingerprint gives each term twelve bits: enough to match two wordings of one
// sentence, and too few to tell what the words were.
func Fingerprint(text string) string {
	var hashes []string
	for _, term := range recall.TermsOf(text) {
		hashes = append(hashes, fmt.Sprintf("%03x", xxhash.Sum64String(term)&0xfff))
	}
	slices.Sort(hashes)
	return strings.Join(slices.Compact(hashes), " ")
}

// similarity is the share of their terms that two fingerprints have in common. It
// weighs the shorter more, since one may be a part of the other.
func similarity(a, b string) float64 {
	x, y := strings.Fields(a), strings.Fields(b)
	shorter, longer := float64(min(len(x), len(y))), float64(max(len(x), len(y)))
	return float64(countShared(x, y)) / max(0.8*shorter+0.2*longer, 1)
}

// Repeats reports whether a sentence says most of what a fingerprint stands for, or is mostly a part of it.
func Repeats(sentence, fingerprint string) bool {
	x, y := strings.Fields(Fingerprint(sentence)), strings.Fields(fingerprint)
	shared := countShared(x, y)
	isWhole := shared > 0 && shared == len(y)
	return isWhole || shared >= 2 && 3*shared >= 2*min(len(x), len(y))
}

func countShared(x, y []string) (shared int) {
	for _, word := range x {
		if slices.Contains(y, word) {
			shared++
		}
	}
	return shared
}
