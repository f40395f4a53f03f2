package statement

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
)

// OwnWords returns a prompt without templates, code, logs, other people's words and
// sentences that hold a credential. A quoted sentence becomes "…". It keeps questions
// and one-off orders, which tell what a session was about.
func OwnWords(typed string) string { return join(Parse(typed).sentences) }

// Learnable returns the part of OwnWords that a memory may come from: no question, no
// supposition, and nothing that is bound to a day, task, branch or worktree.
func Learnable(typed string) string {
	return join(slices.DeleteFunc(Parse(typed).sentences, func(s *sentence) bool { return !s.isAsserted() || s.has(bound) }))
}

func join(sentences []*sentence) string {
	var joined strings.Builder
	for _, s := range sentences {
		text := s.String()
		for _, quotation := range filter(s.words, word.isQuotation) {
			text = strings.Replace(text, quotation.text, `"…"`, 1)
		}
		joined.WriteString(s.before + text)
	}
	return strings.TrimSpace(joined.String())
}

// ownSentences returns those that are the person's own.
func ownSentences(all []*sentence) (own []*sentence) {
	for i, s := range all {
		rest := all[i+1:]
		// Without quotes or a fence, nothing shows where another's words end.
		isDelimited := len(rest) > 0 && rest[0].isMaterial() || s.hasQuotation()
		proseFollows := len(rest) > 1 && strings.Contains(rest[0].before, "\n") && !isDelimited
		introduction := s.introduction()
		switch {
		case s.has(role):
			return nil
		case s.isMaterial(), s.holdsCredential():
			continue
		case proseFollows && s.pointsAhead():
			return append(own, s)
		case s.has(reaction) && !slices.ContainsFunc(all[:i], (*sentence).isMaterial):
			own = nil
		case introduction != nil && !isDelimited:
			return append(own, introduction)
		case introduction != nil:
			s.inherited |= source
		}
		own = append(own, s)
	}
	return own
}

func (s *sentence) isMaterial() bool {
	return s.words[0].text == gap || s.words[0].isQuotation() && s.contentCount() == 1
}

// pointsAhead reports whether a sentence asks about what may follow it: "Can you check this?"
func (s *sentence) pointsAhead() bool {
	ending := s.slice(max(len(s.words)-2, 0), len(s.words))
	return ending.has(pointer) && s.opens(task|request|question)
}

// introduction returns the start of a sentence that hands over to someone else's
// words, such as "The ticket says" or "Ana:", or nil.
func (s *sentence) introduction() *sentence {
	const ownVoice = remember | future | always | practice | liking | prohibition
	colon := s.find(func(w word) bool { return w.key == ":" })
	isLabel := colon <= 3 && colon < len(s.words) && s.slice(0, colon).markers() == 0
	namesSpeaker := strings.Contains(s.words[0].text, ".") || s.slice(colon, len(s.words)).opens(ownVoice)
	end := s.index(source) + 1
	if isLabel && namesSpeaker {
		end = colon
	} else if s.index(source) >= s.index(ownVoice) {
		return nil
	}
	start := s.slice(0, max(end, 1))
	start.inherited |= source
	return start
}

// inlineSecret matches a redaction, a login in a URL, or a value that is assigned to a name such as API_KEY.
var inlineSecret = textx.LazyRegexp(`\[REDACTED|://[^/\s:]+:[^/\s]+@|(?i:secret|password|token|[_i]key)\w*=[^\s$<]`)

// holdsCredential also knows a password that redaction could not tell from a word. A sentence
// may say where a credential is kept, but not what it is.
func (s *sentence) holdsCredential() bool {
	after := s.slice(s.index(secret), len(s.words))
	for i := 1; i < len(after.words); i++ {
		w, previous := after.words[i], after.words[i-1]
		mayBeValue := w.isContent() && !w.has(secret) && !previous.has(preposition|scoping) && !w.isUnspaced()
		endsClause := i+1 == len(after.words) || after.words[i+1].isPause() || after.words[i+1].has(filler)
		isAssigned := previous.has(copula) || previous.key == ":" || previous.key == "=" || previous.has(secret) && endsClause
		looksLikeValue := len(w.text) >= 4 && strings.ContainsAny(w.text, "0123456789\"'`")
		if mayBeValue && (isAssigned || looksLikeValue) {
			return true
		}
	}
	return strings.ContainsAny(s.String(), "[@=") && inlineSecret().MatchString(s.String())
}

// inherit passes markers from a heading to the lines under it, and from a remark such
// as "Remember that." or "CI is down today." to the sentences that it is about.
func inherit(sentences []*sentence) {
	const passed = remember | future | everywhere | here | bound | hedge | objection
	var carried marker
	for i, s := range sentences {
		own := s.markers() & passed
		isRemark := s.contentCount() == 0 && !s.isQuestion()
		if i > 0 && strings.Contains(s.before, "\n\n") && !sentences[i-1].isHeading() {
			carried = 0
		}
		s.inherited |= carried
		switch {
		case s.isHeading() && s.contentCount() <= 2, isRemark && i == 0:
			carried = own
		case isRemark && !s.isHeading():
			sentences[i-1].inherited |= own
		case s.isHeading(), s.opens(hedge):
			carried |= own & (bound | hedge)
		case own.has(bound) && !s.opens(task) && !s.isQuestion():
			carried |= bound
			sentences[max(i-1, 0)].inherited |= bound
		}
	}
}

// isQuestion takes a polite request for one, unless it asks for something to last.
func (s *sentence) isQuestion() bool {
	if s.has(request) && !s.has(question) {
		asksToStop := s.opens(reproach) && !s.has(always)
		return !s.has(remember|future) && !asksToStop
	}
	hasMark := slices.ContainsFunc(s.words, func(w word) bool { return w.key == "?" || w.key == "¿" })
	seeksAssent := s.opens(future|remember) && s.words[max(len(s.words)-3, 0)].key == "," // "from now on use tabs, ok?"
	explainsRequest := s.inherited.has(reason)                                            // "Can you ask Ana, since she owns it?"
	return s.has(question) || hasMark && !seeksAssent && !explainsRequest
}

func (s *sentence) isAsserted() bool {
	return !s.isQuestion() && !s.has(hedge) && !s.inherited.has(source)
}
