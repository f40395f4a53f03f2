package statement

import (
	"slices"
	"strings"
	"unicode"

	"github.com/hookledger/hookledger/internal/textx"
)

// OwnWords returns a prompt without templates, code, logs, other people's words and
// sentences that hold a credential. A quoted sentence becomes "…". It keeps questions
// and one-off orders, which tell what a session was about.
func OwnWords(typed string) string { return join(Parse(typed).sentences) }

// Learnable returns the part of OwnWords that a memory may come from: no question, no
// supposition, and nothing that is bound to a day, task, branch or worktree.
func Learnable(typed string) string {
	return join(filter(Parse(typed).sentences, func(s sentence) bool { return s.isAsserted() && !s.has(bound) }))
}

func join(sentences []sentence) string {
	all := slices.Concat(sentences...)
	for i, w := range all {
		if w.isQuotation() {
			all[i].text = `"…"`
		}
	}
	return strings.TrimSpace(all.String())
}

// ownSentences returns those that are the person's own.
func ownSentences(all []sentence) (own []sentence) {
	for i, s := range all {
		rest := all[i+1:]
		// Without quotes or a fence, nothing shows where another's words end.
		isDelimited := s.hasQuotation() || len(rest) > 0 && rest[0].isMaterial()
		proseFollows := len(rest) > 1 && rest[0][0].startsLine() && !isDelimited
		pointsAhead := s[max(len(s)-2, 0):].has(pointer) && s.opens(task|request|question) // "Can you check this?"
		speakerEnd := s.speakerEnd()
		switch {
		case s.has(role):
			return nil
		case s.isMaterial(), s.holdsCredential():
			continue
		case proseFollows && pointsAhead:
			return append(own, s)
		case s.has(reaction) && !slices.ContainsFunc(all[:i], sentence.isMaterial):
			own = nil
		case speakerEnd > 0 && !isDelimited:
			return append(own, s[:speakerEnd].under(reported))
		case speakerEnd > 0:
			s = s.under(reported)
		}
		own = append(own, s)
	}
	return own
}

func (s sentence) isMaterial() bool {
	return s[0].text == gap || s[0].isQuotation() && s.contentCount() == 1
}

// speakerEnd returns how many words hand over to someone else, as "The ticket says" or "Ana:" do.
func (s sentence) speakerEnd() int {
	const ownVoice = remember | future | always | practice | liking | prohibition
	colon := s.find(func(w word) bool { return w.key == ":" })
	mayBeName := colon <= 3 && colon < len(s) && (colon <= 1 || s[colon-1].isName()) // and not "Small change:"
	isLabel := mayBeName && !s[:colon].has(leadIn|background|self|team) && !s.opens(preposition|scoping|occasion)
	switch {
	case isLabel && (s[colon:].opens(ownVoice) || strings.Contains(s[0].text, ".")):
		return colon
	case s.index(source) < s.index(ownVoice):
		return s.index(source) + 1
	}
	return 0
}

// mayBeBorrowed reports whether a prompt is laid out like a template, or like a paste with a frame
// around it. Templates are long or in steps. They seldom say "I", and they start with a capital.
func mayBeBorrowed(text string, all []sentence) bool {
	if len(all) < 2 {
		return false
	}
	first, last := all[0], all[len(all)-1]
	announces := first.isHeading() && first.contentCount() >= 2 || first.has(pointer) && all[1][0].startsParagraph()
	opensFrame := announces && !first.has(leadIn|self) && !all[1].isMaterial()
	closesFrame := len(all) > 2 && last[0].startsLine() && len(last) <= 3 && last.has(pointer) // "Shorten it."
	steps := len(filter(all, func(s sentence) bool { return s[0].startsLine() && !s.isMaterial() && !s.isRule() }))
	isCasual := slices.Concat(all...).has(self) || strings.IndexFunc(text, unicode.IsLower) == 0
	isLong := steps >= 3 || len(text) > maxUsualPrompt
	isTemplate := isLong && !isCasual || steps >= 5 && len(text) > maxShortPrompt
	return opensFrame || closesFrame || isTemplate
}

// inContext passes markers from a heading to the lines under it, and from a remark such
// as "Remember that." or "CI is down today." to the sentences that it is about.
func inContext(sentences []sentence) []sentence {
	const passed = remember | future | everywhere | here | bound | hedge | objection
	var carried marker
	for i, s := range sentences {
		own, previous := s.markers()&passed, max(i-1, 0)
		if slices.ContainsFunc(s, isTopicBranch) && !s.has(style) { // "name branches like fix/login" is a convention
			own |= bound
		}
		isRemark := s.contentCount() == 0 && !s.isQuestion()
		if s[0].startsParagraph() && !sentences[previous].isHeading() {
			carried = 0
		}
		sentences[i] = s.under(carried | own&bound)
		switch {
		case s.isHeading() && s.contentCount() <= 2:
			carried = own
		case isRemark && i == 0:
			carried = own &^ remember // "Remember that." is about the turn before
		case s.isHeading(), s.opens(hedge):
			carried |= own & (bound | hedge)
		case isRemark:
			sentences[previous][0].markers |= own
		case own.has(bound) && !s.opens(task) && !s.isQuestion():
			carried |= bound
			sentences[previous][0].markers |= bound
		}
	}
	return sentences
}

func isTopicBranch(w word) bool {
	return textx.HasAnyPrefix(w.key, "feature/", "feat/", "fix/", "bugfix/", "hotfix/", "wip/") && !strings.HasSuffix(w.key, "/")
}

// isQuestion takes a polite request for one, unless it asks for something to last.
func (s sentence) isQuestion() bool {
	if s.has(request) && !s.has(question) {
		return !s.has(remember | future | dropped)
	}
	hasMark := slices.ContainsFunc(s, func(w word) bool { return w.key == "?" || w.key == "¿" })
	seeksAssent := s.opens(future|remember) && s[max(len(s)-3, 0)].text == "," // "from now on use tabs, ok?"
	return s.has(question) || hasMark && !seeksAssent
}

// isAsserted reports whether a sentence is the person's own claim or order, and safe to repeat.
func (s sentence) isAsserted() bool {
	return !s.isQuestion() && !s.has(hedge|reported) && !slices.ContainsFunc(s, word.mayBeKey)
}
