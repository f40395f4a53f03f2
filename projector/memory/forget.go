package memory

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/taxonomy"
)

// forgottenMentions returns the mentions that the user has taken back: those that a
// memory.forget names, and any of the same memory from before it, as when a
// transcript is imported later.
func forgottenMentions(records []*record) map[*record]bool {
	bySource := map[string][]*record{}
	for _, rec := range records {
		if rec.isMention() {
			for _, key := range rec.sources() {
				bySource[key] = append(bySource[key], rec)
			}
		}
	}
	gone, until := map[*record]bool{}, map[string]time.Time{}
	for _, forget := range records {
		if forget.kind != taxonomy.MemoryForget {
			continue
		}
		until[forget.id] = forget.at
		for _, key := range forget.targets {
			for _, rec := range meantBy(forget, bySource[key]) {
				gone[rec] = true
				until[rec.id] = forget.at
			}
		}
	}
	for _, rec := range records {
		if limit, ok := until[rec.id]; ok && rec.isMention() && !rec.at.After(limit) {
			gone[rec] = true
		}
	}
	return gone
}

// meantBy picks from the mentions of one source those that a forget is about.
// Other rules, or a model, may since have put the memory in other words.
func meantBy(forget *record, mentions []*record) (meant []*record) {
	for _, rec := range mentions {
		if rec.id == forget.id {
			meant = append(meant, rec)
		}
	}
	var closest *record
	best := 0.5
	for _, rec := range mentions {
		// A mention that was there beside the forgotten memory is a different memory.
		isDifferent := len(meant) > 0 && !rec.captured.After(forget.captured)
		if rec.id == forget.id || rec.kept || isDifferent {
			continue
		}
		if score := similarity(forget.fingerprint, fingerprint(rec.text)); score >= best {
			closest, best = rec, score
		}
	}
	if closest != nil {
		meant = append(meant, closest)
	}
	return meant
}

// fingerprint gives each term twelve bits: enough to match two wordings of one
// sentence, and too few to tell what the words were.
func fingerprint(text string) string {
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
	x, y, shared := strings.Fields(a), strings.Fields(b), 0.0
	for _, hash := range x {
		if slices.Contains(y, hash) {
			shared++
		}
	}
	return shared / max(0.8*float64(min(len(x), len(y)))+0.2*float64(max(len(x), len(y))), 1)
}
