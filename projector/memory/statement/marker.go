package statement

// A marker is a job that a phrase does in a sentence.
type marker uint8

const (
	// Signs that a sentence lasts.
	remember   marker = iota // asks to store what follows
	remind                   // the same, or only a reminder for the task at hand
	future                   // from now on
	nextTime                 // the same in an order, and otherwise a plan or a bug report
	always                   // and never
	practice                 // how the team works
	liking                   // a settled taste
	wish                     // a taste, perhaps for this case only
	decision                 // a choice that was made
	self                     // about the person, the team or the kind of project
	ruleFile                 // about writing a rule down for agents
	aside                    // introduces background
	here                     // in this project
	everywhere               // in all projects
	duty                     // must, should
	generic                  // all, every
	occasion                 // before, when
	reproach                 // the agent did it again

	// Signs of a change of mind.
	objection // opens a correction
	changed   // one thing took the place of another
	nowadays  // now, these days
	dropped   // what follows is given up
	retract   // takes a statement back
	dismiss   // the same if it is all of the prompt: never mind
	allow     // lifts a ban
	again     // returns to what was before
	additive  // adds to what was before

	// Signs that a sentence does not last, or is not the person's own.
	question // asks, with or without a question mark
	request  // an order in the form of a question
	hedge    // doubts or supposes
	bound    // holds for a day, task, branch or worktree
	pointer  // means something only in the conversation
	purpose  // so that
	reaction // comments on text that was pasted before it
	role     // opens a template

	// Grammar.
	filler      // opens or ends a sentence, and says nothing
	negation    // not, instead of
	prohibition // do not
	using       // to use
	copula      // joins a subject to its value
	speaker     // I, we
	definite    // the
	preposition // leads to a value
	scoping     // leads to what a value is for
	conjunction // and, but
	function    // any other word without a topic

	// Words that have a job and a topic too.
	verb    // commonly opens a rule
	task    // commonly opens a one-off order
	style   // a matter of convention
	feature // about what the product shows
	trouble // about what went wrong
	source  // introduces someone else's words
	secret  // names a credential
	tongue  // names a human language

	idiom // hides the markers inside it
	markerCount
)

// A markerSet has a bit for each marker.
type markerSet uint64

func (s markerSet) has(anyOf ...marker) bool {
	for _, m := range anyOf {
		if s&(1<<m) != 0 {
			return true
		}
	}
	return false
}

// isGrammar reports whether a word with these markers has no topic of its own.
func (s markerSet) isGrammar() bool {
	const beforeTopics = 1<<verb - 1
	const spanTopics = 1<<always | 1<<reproach | 1<<self | 1<<practice // such as "every commit" or "we deploy"
	return s&beforeTopics&^spanTopics != 0
}

// A language lists the phrases of each marker, in lower case and with commas between
// them. In a phrase, "a/b" is either word, "a?" is optional, "*" is any word, "(a)" must
// follow but is no part of it, and "^" and "$" are the start and end of a clause.
// Accents and apostrophes are disregarded.
type language struct {
	phrases [markerCount]string
	// variants are other spellings of the phrases' words, as in "allways=always".
	variants string
	// endings show that a word is no imperative.
	endings string
	// orderAtEnd is set if the verb of an order comes last.
	orderAtEnd bool
}
