package statement

// A mark is a set of linguistic categories. Each language lists the cue words
// of a category, and the rules speak only of categories.
type mark uint64

const (
	// Discourse.
	filler   mark = 1 << iota // "ok", "well": opens a clause and says nothing
	aside                     // "fyi": offers background
	keep                      // "remember that": asks for a memory
	revision                  // "correction": takes back something said earlier
	ruleNoun                  // "convention": heads rules
	reported                  // "says": gives someone else's words
	handover                  // "here is", "translate": introduces material
	unreal                    // "maybe", "would": not asserted
	pretend                   // "suppose": nor is anything after it
	question                  // "why": asks, when it opens a clause
	ask                       // "can you": a request for now
	trouble                   // "crashes", "done": a symptom or passing state

	// Scope.
	standing   // "from now on"
	recurring  // "whenever", "by default"
	habit      // "always", "never"
	project    // "in this repo"
	everywhere // "in all my projects"
	scoped     // "for now", "in this PR"
	moment     // "today", "still"
	nowadays   // "now", "no longer"

	// Reference.
	deictic    // "this", "line 12": points at the work in hand
	anaphor    // "it": points at something said
	generic    // "every"
	definite   // "the"
	indefinite // "a"
	we
	me
	you
	our // and "my"

	// Predicates.
	verb     // a form that can give an order
	task     // such a form that orders a piece of work: "fix"
	conduct  // such a form that says how to work: "use"
	prohibit // "do not", "stop"
	negation
	must
	should
	liking   // "prefer"
	wanting  // "want", "would rather": a liking only if it is general
	deciding // "settled on"
	changed  // "switched"
	retract  // "dropped", "instead of": what follows is given up
	self     // "my name is": describes the person
	stative  // "lives in", "deploy": a lasting relation or a practice
	copula
	lasting // "deprecated": a lasting property
	past
	finite // any other inflected verb

	// Links.
	preposition
	purpose      // "for"
	subordinator // "when", "before"
	conjunction
	reason // "because"
	adverb
	additive // "also"

	// Nouns.
	workflow // "commit messages": what an agent produces in any task
	asset    // "staging": a lasting part of a project

	// Shapes, which come from the spelling.
	name // a proper name, identifier, path or literal
	number
	pause // a comma, colon, semicolon or dash
	gerund
	plural
)

// inflected marks the verbs that make a clause of a phrase.
const inflected = must | should | liking | wanting | deciding | changed | stative | copula | past | finite | self

// opening marks what may be cut from the front of a clause.
const opening = filler | aside | keep | conjunction | pause

// has reports whether m holds any of the marks.
func (m mark) has(marks mark) bool { return m&marks != 0 }
