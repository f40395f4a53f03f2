// Package statement finds, by rule, what may last in the text that a person typed to
// a coding agent, and tells how two such statements relate.
//
// Gates come first: they remove templates, pasted and quoted text, credentials and
// questions. What is left is judged by a table of markers for its language. A wrong
// memory does harm and a missed one does not, so the rules put little in force and
// suggest the rest.
//
// Every function is pure and takes any bytes. The rules see one prompt and match words
// rather than meaning. They cannot tell typed text from short prose that was pasted with
// no quotes and no introduction.
//
// A prompt passes through material.go, which drops code, logs and templates; sentence.go,
// which splits the rest and marks it from the lang_*.go tables; gate.go, which keeps the
// person's own sentences; and read.go, which gives each a tier by rule.go and score.go.
// compare.go relates two statements by their terms.
package statement

// Version changes whenever the package's results do.
const Version int = 10

// A Type says what kind of thing was stated.
type Type string

// The types of statement.
const (
	Preference  Type = "preference"  // what the person likes
	Instruction Type = "instruction" // a standing rule
	Fact        Type = "fact"        // about the project, team, environment or person
	Decision    Type = "decision"    // a choice made, or a change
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

// Classify gives the type of a memory. What shows no sign of another type is a fact.
func Classify(text string) Type {
	s := parse(text)
	isHabit := s.has(always) && !s.has(copula)
	switch {
	case s.has(liking|wish) && !s.has(future):
		return Preference
	case s.isOrder(), s.opens(task), s.has(future | duty), isHabit:
		return Instruction
	case s.has(decision | changed):
		return Decision
	case s.opens(prohibition), s.isContrast() && !s.has(copula):
		return Instruction
	}
	return Fact
}

// SaysEverywhere reports whether a text has words that put every project in its scope.
func SaysEverywhere(text string) bool { return parse(text).has(everywhere) }

// IsPersonal reports whether a statement is about the person who made it, or about how
// they want to be answered, and so need not hold for their team.
func IsPersonal(text string) bool {
	p := profileOf(text)
	isOnlyLanguage := p.hasKind(tongues) && len(p.all) <= 2 // "speak German"
	shapesReplies := p.hasKind(replies) && (p.hasKind(tongues) || p.hasKind(lengths))
	return p.has(self) || isOnlyLanguage || shapesReplies
}
