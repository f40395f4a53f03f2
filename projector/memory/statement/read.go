package statement

import "slices"

const (
	maxText        = 400  // bytes in a candidate; a longer one is dropped, since a cut could reverse it
	maxCandidates  = 16   // from one prompt
	maxShortPrompt = 320  // bytes in a bare rule or a correction
	maxUsualPrompt = 1500 // bytes in a prompt that is taken as typed with no sign of it
)

// A Prompt is the person's own sentences, and what is known of them as a whole.
type Prompt struct {
	sentences []sentence
	short     bool
	onlyRules bool // it is short, and holds nothing but rules and their reasons
	doubtful  bool // it may be a template or a paste, so nothing in it comes into force
}

// Read returns the candidates in a prompt's typed text.
func Read(typed string) []Candidate { return Parse(typed).Candidates() }

// Parse reads a prompt's typed text.
func Parse(typed string) *Prompt {
	text := prose(typed)
	all := sentencesOf(text)
	own := ownSentences(all)
	p := &Prompt{short: len(text) <= maxShortPrompt, doubtful: mayBeBorrowed(text, all)}
	p.sentences = inContext(own)
	isOther := func(s sentence) bool { return !s.isRule() && !s.supportsRule() }
	p.onlyRules = p.short && len(own) == len(all) && !slices.ContainsFunc(p.sentences, isOther)
	return p
}

// Candidates returns what may last, in order, and at most 16.
func (p *Prompt) Candidates() (found []Candidate) {
	for _, s := range filter(p.sentences, sentence.isAsserted) {
		c := p.judge(s)
		followsCandidate := len(found) > 0 && found[len(found)-1].Tier != Retraction
		switch {
		case s.isBareRetraction() && followsCandidate:
			found = found[:len(found)-1] // it takes back a part of its own prompt
		case s.isRetraction() && c.Tier != InForce:
			found = append(found, Candidate{Tier: Retraction, Text: s.wording()})
		}
		if c.Tier != "" && !slices.Contains(found, c) {
			found = append(found, c)
		}
	}
	found = filter(found, func(c Candidate) bool { return len(c.Text) <= maxText })
	return found[:min(maxCandidates, len(found))]
}

// judge returns the candidate that a sentence is. It has no tier if it is none.
func (p *Prompt) judge(s sentence) Candidate {
	if s.contentCount() == 0 || s.isHeading() || s.says(retract|bound) || s.pointsBack() {
		return Candidate{}
	}
	// Beside other things, "remember that it crashed" is a part of the bug report, and "remember, short and sweet" of the task.
	isReminder := !p.short && s.has(detail) || s.contentCount() < 3 && !s.has(^leadIn)
	isRequested := s.asksToLast() && (s.has(future) || !isReminder)
	isVague := s.has(pointer) && s.contentCount() < 2
	c := Candidate{Global: s.has(everywhere), Score: p.score(s)}
	switch {
	case s.isRule() && (p.onlyRules || isRequested) && !p.doubtful:
		c.Tier, c.Score = InForce, 100
	case p.short && s.isCorrection():
		c.Tier, c.Score = Correction, max(c.Score, minScore)
	case c.Score >= minScore && !s.hasQuotation() && !isVague:
		c.Tier = Suggested
	default:
		return Candidate{}
	}
	c.Text = s.wording()
	c.Type = Classify(c.Text)
	if c.Type == Fact && (s.has(future) || c.Tier == Correction) {
		c.Type = Instruction
	}
	return c
}

// AsksToRemember reports whether a prompt asks to remember something that it does not state.
func (p *Prompt) AsksToRemember() bool {
	asks := func(s sentence) bool { return s.pointsBack() && s.isAsserted() && !s.has(bound) && !s.isHeading() }
	states := func(s sentence) bool { return s.contentCount() > 1 && s.isRule() }
	return slices.ContainsFunc(p.sentences, asks) && !slices.ContainsFunc(p.sentences, states)
}

func filter[T any](all []T, keep func(T) bool) (kept []T) {
	for _, item := range all {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
