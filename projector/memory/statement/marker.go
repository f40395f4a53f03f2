package statement

// A marker is a job that a phrase does in a sentence. Markers combine as a set of bits.
type marker uint64

const (
	// Signs that a sentence lasts.
	remember   marker = 1 << iota // asks to store what follows
	remind                        // the same, or only a reminder for the task at hand
	future                        // from now on
	always                        // and never, next time, whenever
	practice                      // how the team works
	liking                        // a settled taste
	wish                          // a taste, perhaps for this case only
	decision                      // a choice that was made
	background                    // about the person or the project, or names a rule or an aim
	here                          // in this project
	everywhere                    // in all projects
	duty                          // must, should
	occasion                      // before, when
	setup                         // about the project or its environment as a whole
	style                         // a matter of convention

	// Signs of a change of mind.
	objection // opens a correction
	changed   // one thing took the place of another
	nowadays  // now, these days
	dropped   // what follows is given up
	retract   // takes a statement back
	again     // returns to what was before, or lifts a ban
	additive  // adds to what was before

	// Signs that a sentence does not last, or is not the person's own.
	question // asks, with or without a question mark
	request  // an order in the form of a question
	hedge    // doubts or supposes
	bound    // holds for a day, task, branch or worktree
	pointer  // means something only in the conversation
	task     // opens a one-off order
	passing  // tells of the steps of the work at hand
	detail   // about what one screen shows, or what went wrong
	source   // introduces someone else's words
	reported // is someone else's words
	reaction // comments on text that was pasted before it
	role     // opens a template
	secret   // names a credential

	// Grammar.
	filler      // opens or ends a sentence, and says nothing
	negation    // not, instead of
	prohibition // do not
	command     // always, never, do not: in English, an unknown word after it is an imperative
	verb        // commonly opens a rule
	finalVerb   // ends an order, where the verb comes last
	using       // to use
	copula      // joins a subject to its value
	self        // I, my
	team        // we, our
	definite    // the
	preposition // leads to a value
	limit       // leads to a bound on a number
	scoping     // leads to what a value is for
	reason      // because
	function    // any other word without a topic
	idiom       // hides the markers inside it
)

const (
	denial = negation | prohibition
	// topical markers leave a word its topic.
	topical = background | setup | style | task | passing | detail | source | secret | verb | finalVerb
	// leadIn markers may come before the word that shows a clause's mood.
	leadIn = filler | objection | remember | remind | future | nowadays | here | everywhere | request
)

func (m marker) has(anyOf marker) bool { return m&anyOf != 0 }
