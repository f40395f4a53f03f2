// Package statement finds, by rule, the durable things that a person says to a
// coding agent, and tells how two of them relate.
//
// Every function is pure and takes any bytes, in time linear in their number.
// A statement is made of the person's own words: text that shows itself to be
// quoted, pasted or injected is never read. The tables are built on first use.
//
// The rules go by mood, subject, tense and words of scope, and favour
// precision. They know English in depth; Chinese, Spanish and German less so;
// and the common forms of French, Portuguese and Japanese. They see one prompt
// and not the conversation, and they cannot tell prose that was pasted with no
// quotes and no introduction from what the person typed.
package statement

// Version changes whenever the package's results do.
const Version int = 3

// A Type says what kind of thing was stated.
type Type string

// The types of statement.
const (
	Preference  Type = "preference"  // what the person likes
	Instruction Type = "instruction" // a standing rule
	Fact        Type = "fact"        // about the project, team, environment or person
	Decision    Type = "decision"    // a choice made, or a change
)

// A Statement is something that stays true after the turn in which it was said.
type Statement struct {
	Type Type
	// Text is a sentence or two in the person's words, without filler or any
	// one-off request beside it. It is valid UTF-8 of at most 400 bytes.
	Text string
	// Global is set only if the person said that it holds in every project.
	Global bool
}

const (
	maxText       = 400 // bytes in a statement; a longer one is dropped, since a cut could reverse it
	maxStatements = 16  // from one prompt
)
