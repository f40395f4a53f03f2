package statement

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/terms"
)

// A Tier says how far a candidate is trusted.
type Tier string

// The tiers.
const (
	InForce    Tier = "in-force"   // the person plainly asked for it to last
	Correction Tier = "correction" // it lasts if the agent follows it in two sessions
	Suggested  Tier = "suggested"  // it might last, and waits for review
	Retraction Tier = "retraction" // it takes a memory back, and is none itself
)

// A Candidate is a part of a prompt that may matter to later sessions.
type Candidate struct {
	Tier Tier
	Type Type
	// Text is in the person's words. It is valid UTF-8 of at most 400 bytes.
	Text string
	// Global is set only if the person said that it holds in every project.
	Global bool
	// Score, from 1 to 100, is higher for what is more likely to last.
	Score int
}

// Read returns the candidates in a prompt's typed text, in order, and at most 16.
func Read(typed string) (found []Candidate) {
	lower := strings.ToLower(typed)
	if strings.HasPrefix(lower, "no, use ") {
		return []Candidate{{Tier: Correction, Type: Instruction, Text: "Use " + typed[len("no, use "):], Score: 50}}
	}
	if RetractsPrevious(typed) {
		return []Candidate{{Tier: Retraction, Text: "scratch that"}}
	}
	statements := Extract(typed)
	own, _ := ownSentences(typed)
	asked := strings.Contains(lower, "remember") || strings.Contains(lower, "from now on")
	for _, s := range statements {
		c := Candidate{Tier: Suggested, Type: s.Type, Text: s.Text, Global: s.Global, Score: 50}
		if asked || len(statements) >= len(own) {
			c.Tier, c.Score = InForce, 100
		}
		found = append(found, c)
	}
	return found
}

// Follows reports whether an action of the agent shows what a correction asked for.
func Follows(correction, action string) bool {
	wanted := strings.Fields(correction)
	return len(wanted) > 1 && slices.Contains(strings.Fields(action), wanted[1])
}

// SameCorrection reports whether two corrections ask for the same.
func SameCorrection(a, b string) bool { return Compare(a, b) == Same }

// Retracts reports whether a retraction names a memory.
func Retracts(retraction, memory string) bool { return Compare(memory, retraction) == Replaces }

// RetractsPrevious reports whether a retraction names nothing, and so means what was said last.
func RetractsPrevious(retraction string) bool {
	return strings.Contains(strings.ToLower(retraction), "scratch that")
}

// AsksToRemember reports whether a prompt asks to remember something that it does not state.
func AsksToRemember(typed string) bool {
	var words []string
	for w := range terms.Words(typed) {
		words = append(words, strings.ToLower(typed[w.Start:w.End]))
	}
	return slices.Equal(words, []string{"remember", "that"})
}
