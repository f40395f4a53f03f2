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

// forgotten returns the sayings that the user has taken back: those that a
// memory.forget names, and any of the same memory from before it, as when a
// transcript is imported later.
func forgotten(notes []*note) map[*note]bool {
	bySource := map[string][]*note{}
	for _, n := range notes {
		if n.text != "" {
			for _, key := range n.sources() {
				bySource[key] = append(bySource[key], n)
			}
		}
	}
	gone, until := map[*note]bool{}, map[string]time.Time{}
	for _, f := range notes {
		if f.kind != taxonomy.MemoryForget {
			continue
		}
		until[f.id] = f.at
		for _, key := range f.targets {
			for _, n := range meantBy(f, bySource[key]) {
				gone[n], until[n.id] = true, f.at
			}
		}
	}
	for _, n := range notes {
		if limit, ok := until[n.id]; ok && n.text != "" && !n.at.After(limit) {
			gone[n] = true
		}
	}
	return gone
}

// meantBy picks from the sayings of one source those that a forget is about.
// Other rules, or a model, may since have put the memory in other words.
func meantBy(forget *note, sayings []*note) (meant []*note) {
	for _, n := range sayings {
		if n.id == forget.id {
			meant = append(meant, n)
		}
	}
	var likest *note
	best := 0.5
	for _, n := range sayings {
		// What stood beside the memory when it was forgotten is another one.
		if n.id != forget.id && !n.kept && (len(meant) == 0 || n.captured.After(forget.captured)) {
			if share := likeness(forget.fingerprint, fingerprint(n.text)); share >= best {
				likest, best = n, share
			}
		}
	}
	if likest != nil {
		meant = append(meant, likest)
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

// likeness is the share of their terms that two fingerprints have in common. It
// leans on the shorter, since one may be a part of the other.
func likeness(a, b string) float64 {
	x, y, shared := strings.Fields(a), strings.Fields(b), 0.0
	for _, hash := range x {
		if slices.Contains(y, hash) {
			shared++
		}
	}
	return shared / max(0.8*float64(min(len(x), len(y)))+0.2*float64(max(len(x), len(y))), 1)
}
