package statement

import (
	"slices"
	"strings"
	"unicode"
)

const (
	maxText        = 400  // bytes in a candidate; a longer one is dropped, since a cut could reverse it
	maxCandidates  = 16   // from one prompt
	maxSuggestions = 3    // of them
	maxShortPrompt = 320  // bytes in a bare rule or a correction
	maxPlainPrompt = 1500 // bytes in a prompt that is taken as typed with no sign of it
)

// A Prompt is the person's own sentences, and what is known of them as a whole.
type Prompt struct {
	sentences []*sentence
	size      int
	complete  bool // nothing was removed
	formal    bool // it may be a template or a document
	onlyRules bool // it is short, and holds nothing but rules and their reasons
}

// Read returns the candidates in a prompt's typed text.
func Read(typed string) []Candidate { return Parse(typed).Candidates() }

// Candidates returns what may last, in order, and at most 16.
func (p *Prompt) Candidates() (found []Candidate) {
	for i, s := range p.sentences {
		switch {
		case !s.isAsserted(), s.has(dismiss) && len(p.sentences) > 1:
			continue
		case s.isBareRetraction() && i > 0 && p.sentences[i-1].contentCount() > 0 && len(found) > 0:
			found = found[:len(found)-1] // it takes back a part of its own prompt
			continue
		}
		c := p.judge(s)
		if s.isRetraction() && (c.Tier != InForce || !s.has(dropped)) {
			found = append(found, Candidate{Tier: Retraction, Text: s.wording()})
		}
		if c.Tier != "" {
			found = append(found, c)
		}
	}
	return limit(found)
}

// Parse reads a prompt's typed text.
func Parse(typed string) *Prompt {
	own, complete := ownSentences(typed)
	p := &Prompt{sentences: own, complete: complete}
	for _, s := range own {
		p.size += len(s.before) + len(s.String())
	}
	p.formal = p.isFormal()
	isOther := func(s *sentence) bool { return !s.isRule() && !s.supportsRule() }
	p.onlyRules = complete && p.size <= maxShortPrompt && !slices.ContainsFunc(own, isOther)
	return p
}

// isFormal reports whether a prompt is long or laid out in steps, and shows too little of
// a person who is typing. Templates seldom say "I", and they start with a capital.
func (p *Prompt) isFormal() bool {
	steps, personal := 0, false
	for _, s := range p.sentences {
		personal = personal || s.has(speaker) && !s.asksToLast()
		if strings.Contains(s.before, "\n") && !s.asksToLast() && !s.isRule() {
			steps++
		}
	}
	isTidy := len(p.sentences) > 0 && !unicode.IsLower(p.sentences[0].words[0].first())
	switch {
	case steps >= 5 && p.size > maxShortPrompt:
		return isTidy || !personal
	case steps >= 3, p.size > maxPlainPrompt:
		return isTidy && !personal
	}
	return false
}

// judge returns the candidate that a sentence is. It has no tier if it is none.
func (p *Prompt) judge(s *sentence) Candidate {
	if s.contentCount() == 0 || s.isHeading() || s.has(retract) {
		return Candidate{}
	}
	c := Candidate{Global: s.has(everywhere), Score: p.score(s)}
	switch {
	case s.index(bound) < len(s.words) && !s.asksToLast():
		return Candidate{}
	case s.isRule() && (p.onlyRules || s.asksToLast() && !p.formal):
		c.Tier, c.Score = InForce, 100
	case p.size <= maxShortPrompt && s.isCorrection():
		c.Tier, c.Score = Correction, max(c.Score, minScore)
	case c.Score >= minScore:
		c.Tier = Suggested
	default:
		return Candidate{}
	}
	c.Text = s.wording()
	c.Type = Classify(c.Text)
	isReminder := s.has(remind) && !s.has(copula, practice) // "remember to lint"
	if c.Type == Fact && (s.inherited.has(future, always) || isReminder || s.isCorrection()) {
		c.Type = Instruction
	}
	return c
}

// limit drops what is too long or repeated, and all but the best suggestions.
func limit(found []Candidate) (kept []Candidate) {
	for i, c := range found {
		better := 0
		for j, other := range found {
			if other.Tier == Suggested && (other.Score > c.Score || other.Score == c.Score && j < i) {
				better++
			}
		}
		isSurplus := c.Tier == Suggested && better >= maxSuggestions
		if !isSurplus && len(c.Text) <= maxText && len(kept) < maxCandidates && !slices.Contains(kept, c) {
			kept = append(kept, c)
		}
	}
	return kept
}

// AsksToRemember reports whether a prompt asks to remember something that it does not state.
func (p *Prompt) AsksToRemember() bool {
	asks := func(s *sentence) bool {
		return s.has(remember) && s.isAsserted() && !s.has(bound) && s.contentCount() == 0
	}
	states := func(s *sentence) bool {
		return s.inherited.has(remember) && s.contentCount() > 1 && !s.has(trouble) && !s.opens(pointer)
	}
	return slices.ContainsFunc(p.sentences, asks) && !slices.ContainsFunc(p.sentences, states)
}
