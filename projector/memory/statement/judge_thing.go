package statement

// weighFragment judges a clause with no known verb: "no emojis in commits".
func (c *clause) weighFragment() verdict {
	body := c.body()
	if c.all.has(deictic|anaphor|trouble) || len(body) < 2 {
		return verdict{Fact, none}
	}
	ruling := c.all.has(habit|project) || c.quantified() || c.head().has(negation)
	contrast := marksOf(body[1:]).has(negation | retract)
	switch {
	case c.head().has(definite|our|name|asset) && !contrast && !c.all.has(workflow) || c.head().has(definite|our):
		return verdict{Fact, when(c.all.has(asset) && marksOf(body[1:]).has(name|number) && c.all.has(plural|pause), faint)}
	case contrast && c.all.has(purpose) && body[len(body)-1].key == "me":
		return verdict{Preference, implied} // "tabs over spaces for me"
	case c.all.has(nowadays) && c.all.has(asset|workflow) && marksOf(body[1:]).has(name|number):
		return verdict{Fact, faint}
	case ruling && c.all.has(workflow), c.all.has(habit) && contrast, c.all.has(project) && c.all.has(name):
		return verdict{Instruction, implied}
	case contrast && (c.all.has(workflow) || hasTool(body)), c.head().has(negation) && c.placed():
		return verdict{Instruction, faint}
	}
	return verdict{Instruction, none}
}

// weighThirdPerson judges a statement about a thing.
func (c *clause) weighThirdPerson() verdict {
	body := c.body()
	at := c.verbAfterSubject()
	if at == len(body) {
		return c.weighFragment()
	}
	subject, v, rest := marksOf(body[:at]), body[at].mark, body[at+1:]
	if c.lang == &japanese {
		rest = body[min(find(body, 0, purpose), at):]
	}
	passive := false
	if i := skip(rest, 0, adverb|habit|nowadays|negation|generic); v.has(copula|finite) && i < len(rest) {
		switch next := rest[i]; {
		case next.has(stative | lasting | changed | must | self | liking):
			v |= next.mark &^ past
		case v.has(copula) && next.has(gerund):
			return verdict{Fact, none} // in progress
		case v.has(copula):
			passive = isParticiple(next)
		}
	}
	after := marksOf(rest)
	kind := c.lang != &english && (c.all.has(generic|must|should) || subject.has(asset|workflow) && len(rest) > 2) || c.lang == &english && !subject.has(definite|indefinite) && subject.has(plural|generic|workflow|negation)
	ours := subject.has(our | asset | project)
	valued := after.has(name | number)
	located := v.has(stative|lasting) && after.has(name) && ours && !after.has(conjunction|subordinator)
	if c.lang == &german && v.has(copula|finite) {
		v |= after & lasting // the participle comes last
	} else if c.lang == &chinese && v.has(copula) {
		v |= after & stative
	}
	switch {
	case v.has(liking) && subject == anaphor && markAt(rest, 0).has(subordinator|recurring):
		return verdict{Preference, when(!after.has(deictic), plain)} // "it bugs me when"
	case subject.has(deictic|anaphor|you|question) && !c.all.has(project), v.has(past|trouble) && !v.has(changed), after.has(deictic):
	case v.has(self):
		return verdict{Fact, plain}
	case v.has(liking) || subject.has(liking|self) || markAt(rest, len(rest)-1).has(liking):
		return verdict{Preference, when(!c.all.has(trouble) && (subject.has(our|asset|liking) || !v.has(verb) && !subject.has(name) && body[at].end-body[at].start > len("prefers") || after.has(workflow|liking) || v.has(copula)), plain)}
	case v.has(must | should | wanting):
		return c.weighObligation(subject, v, kind)
	case after.has(trouble) && !located, subject.has(trouble) && !v.has(stative):
	case v.has(changed):
		return verdict{Fact, max(when(valued, faint), when((ours || subject.has(workflow) || after.has(asset)) && (valued || subject.has(name) || len(rest) == 0 || after.has(asset)), implied))}
	case passive && (ours || kind):
		return verdict{Fact, max(faint, when(valued && !subject.has(definite) || subject.has(our), implied))}
	case v.has(stative | lasting):
		typ := Fact
		if kind && (subject.has(workflow|generic) || c.all.has(habit)) {
			typ = Instruction
		}
		return verdict{typ, max(when(len(rest) > 1 || !after.has(nowadays), faint), when(ours || kind || c.all.has(name), implied), when((ours || subject.has(workflow)) && (valued || v.has(lasting)), plain))}
	case v.has(copula):
		return verdict{Fact, max(
			when(subject.has(our|project) && subject.has(asset) && valued, plain),
			when(subject.has(our) && !subject.has(workflow) && valued, faint),
			when((subject.has(asset|project) || subject.has(workflow) && kind || subject.has(our) && !subject.has(workflow) && after.has(name)) && valued || subject.has(name) && after.has(our|asset), implied),
			when(c.all.has(nowadays) && valued && !c.all.has(past), implied),
			when(hasTool(rest) || valued && (kind || subject.has(plural) && markAt(rest, 0).has(preposition) && after.has(name) || subject.has(name) || after.has(negation)) || after.has(our) || ours && after.has(asset|indefinite), faint))}
	default:
		lasts := valued || c.quantified() || subject.has(our|name) || c.all.has(habit) && kind
		return verdict{Fact, max(when(subject.has(our|project) && valued && !after.has(subordinator|negation) && !v.has(negation), implied),
			when((ours || kind || subject.has(name) && after.has(asset|workflow)) && lasts && !after.has(subordinator) && !v.has(negation), faint))}
	}
	return verdict{Fact, none}
}

// verbAfterSubject returns where in the body the main verb is, or len(body).
func (c *clause) verbAfterSubject() int {
	body := c.body()
	first := 1
	if c.lang != &english && c.head().has(inflected) && !c.head().has(asset|workflow) {
		return 0 // the subject is dropped, or follows
	}
	for i := first; i < len(body); i++ {
		w := body[i]
		noun := w.has(workflow|asset|verb|lasting) && (body[i-1].has(definite|our|indefinite|generic|preposition|purpose) || markAt(body, i+1).has(inflected&^past))
		if w.has(inflected) && !noun {
			return i
		}
	}
	return len(body)
}

// weighObligation tells a convention from the behaviour wanted of one feature.
func (c *clause) weighObligation(subject, v mark, kind bool) verdict {
	switch {
	case kind && subject.has(workflow):
		return verdict{Instruction, plain}
	case c.all.has(trouble) && !c.all.has(habit|negation), subject.has(generic) && !c.all.has(workflow|asset|name|habit|project):
	case kind && (subject.has(generic|negation) || c.all.has(habit|workflow|asset)), c.all.has(workflow) && subject.has(asset|name) && v.has(must):
		return verdict{Instruction, implied}
	case v.has(must) && (subject.has(name|asset|our) && c.all.has(habit|stative|negation)):
		return verdict{Instruction, implied}
	case (kind || !subject.has(definite|indefinite) && v.has(must)) && !c.all.has(trouble), subject.has(asset|our) && v.has(must) && !c.all.has(trouble|indefinite):
		return verdict{Instruction, faint}
	}
	return verdict{Instruction, none}
}
