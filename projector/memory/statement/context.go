package statement

// An item is a clause in its place in the prompt.
type item struct {
	*clause
	verdict
	sentence int
	joined   bool // it is on the same line as the clause before
	global   bool
}

// judgeAll judges each clause, under the headings and frames that govern it.
func judgeAll(own []sentence) []item {
	var items []item
	var heading mark
	for n := range own {
		s := &own[n]
		if s.startsParagraph() && !s.item {
			heading = 0
		}
		told := heading & (keep | aside)
		if n+1 < len(own) && isBareReminder(&own[n+1]) || n > 0 && isBareReminder(&own[n-1]) && !own[n-1].marks().has(deictic|anaphor) && n == 1 {
			told |= keep
		}
		if last := len(s.clauses) - 1; last > 0 && s.clauses[last].isBareReminder() {
			told |= keep
		}
		void := heading.has(scoped | pretend)
		for i := range s.clauses {
			c := &s.clauses[i]
			it := item{clause: c, sentence: n, joined: i > 0 || !s.startsLine(), global: (heading | c.all).has(everywhere)}
			if c.all.has(standing) || c.lead.has(keep) && !heading.has(pretend) {
				void = false
			}
			heads := s.isHeading() && i == len(s.clauses)-1 && !c.all.has(name)
			if !void && !heads {
				it.verdict = c.judge(told)
			}
			items = append(items, it)
			// A frame at the front holds for all that follows it.
			if frame := (marksOf(c.fronted())|c.head())&scoped | c.all&pretend; frame != 0 {
				heading, void = heading|frame, true
			}
			void = void || c.head().has(unreal) || c.mood == asking
		}
		if last := len(s.clauses) - 1; last > 0 && s.clauses[last].isWithdrawal() {
			for i := range s.clauses {
				items[len(items)-1-i].strength = none
			}
		}
		if m := s.marks(); s.isHeading() {
			heading = m & (everywhere | scoped | pretend | aside)
			if m.has(moment) {
				heading |= scoped
			}
			if m.has(keep|ruleNoun|standing|everywhere) && !m.has(task) {
				heading |= keep
			}
		}
	}
	return items
}

// isBareReminder tells a sentence that is only "Remember that."
func isBareReminder(s *sentence) bool {
	return len(s.clauses) == 1 && !s.isHeading() && s.clauses[0].isBareReminder()
}

func (c *clause) isBareReminder() bool {
	return (c.lead.has(keep) || c.all.has(habit|standing|everywhere)) && !hasAnySuffix(c.source, "?", "？") &&
		skip(c.words, 0, deictic|anaphor|standing|everywhere|filler|recurring|habit|project|pause) == len(c.words)
}

// isWithdrawal tells a closing ", but scratch that".
func (c *clause) isWithdrawal() bool { return c.all == revision }

// longPrompt is the number of clauses from which a prompt is taken for a
// specification or a document.
const longPrompt = 40

// admit clears the verdicts that are too weak for their prompt.
func admit(items []item, shown bool) {
	var troubled, requests bool
	for i, it := range items {
		stated := it.strength != none || i > 0 && items[i-1].strength != none && it.continues(&items[i-1])
		if !stated {
			troubled = troubled || it.all.has(trouble) && it.mood != ordering
			requests = requests || it.mood == ordering && (it.isTask() || it.isSpecific() || !it.isConduct()) || it.mood == asking || it.all.has(ask) || it.all.has(wanting) && !it.all.has(negation)
		}
	}
	tasked := false
	for i := range items {
		it := &items[i]
		need := faint
		switch {
		case len(items) > longPrompt:
			need = explicit
		case tasked && it.isDetail():
			need = explicit
		case troubled && !it.isCorrection(), tasked:
			need = plain
		case requests && it.mood == ordering:
			need = plain
		case requests || shown || troubled:
			need = implied
		}
		if it.strength == none {
			tasked = tasked || it.isTask()
		} else if it.strength < need {
			it.strength = none
		}
	}
}

// isTask reports whether the clause orders a piece of work.
func (c *clause) isTask() bool {
	return c.all.has(ask|wanting) || c.mood == ordering && markAt(c.body(), c.order()).has(task)
}

// isConduct reports whether the clause says how to work, not what to do.
func (c *clause) isConduct() bool {
	v := markAt(c.body(), c.order())
	return c.mood == ordering && (v.has(conduct) && !v.has(task) || c.head().has(prohibit))
}

// isDetail reports whether a clause after a task reads as part of that task:
// "Write a retry helper. Never retry a 404."
func (it *item) isDetail() bool {
	return it.Type == Instruction && !it.all.has(workflow|we|you|project|asset) && !it.lead.has(aside|additive) && !hasTool(it.words)
}

// isCorrection reports whether the clause gives a rule, which a complaint
// beside it explains and does not weaken.
func (it *item) isCorrection() bool {
	return it.Type == Instruction && it.all.has(workflow|we) || it.Type == Preference
}
