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
func OwnWords(typed string) string {
	own, _ := ownSentences(typed)
	return join(own)
}

// Learnable returns the part of OwnWords that a memory may come from: no question, no
// supposition, and nothing that is bound to a day, task, branch or worktree.
func Learnable(typed string) string {
	own, _ := ownSentences(typed)
	return join(slices.DeleteFunc(own, func(s *sentence) bool { return !s.isAsserted() || s.has(bound) }))
}

func join(sentences []*sentence) string {
	var joined strings.Builder
	for _, s := range sentences {
		text := s.String()
		for _, w := range s.words {
			if w.isQuotation() {
				text = strings.Replace(text, w.text, `"…"`, 1)
			}
		}
		joined.WriteString(s.before + text)
	}
	return strings.TrimSpace(joined.String())
}

// ownSentences returns the sentences that are the person's own, and reports whether
// the prompt holds nothing else.
func ownSentences(typed string) (own []*sentence, complete bool) {
	all := splitSentences(prose(typed))
	for i, s := range all {
		materialFollows := i+1 < len(all) && all[i+1].isMaterial()
		introduction, introduces := s.introduction()
		switch {
		case s.has(role):
			return nil, false
		case s.isMaterial(), s.holdsCredential():
		case s.pointsAhead() && i+2 < len(all) && !materialFollows && strings.Contains(all[i+1].before, "\n"):
			return inherit(append(own, s)), false
		case s.has(reaction) && !slices.ContainsFunc(all[:i], (*sentence).isMaterial):
			own = append(own[:0], s)
		case introduces && !materialFollows && !slices.ContainsFunc(s.words, func(w word) bool { return w.isQuotation() }):
			return inherit(append(own, introduction)), false // nothing shows where the other's words end
		case introduces:
			s.inherited |= 1 << source
			fallthrough
		default:
			own = append(own, s)
		}
	}
	return inherit(own), len(own) == len(all)
}

func (s *sentence) isMaterial() bool {
	return len(s.words) == 0 || s.words[0].text == gap || s.words[0].isQuotation() && s.contentCount() == 1
}

// pointsAhead reports whether a sentence asks about what may follow it: "Can you check this?"
func (s *sentence) pointsAhead() bool {
	last := len(s.words) - 1
	for last > 0 && s.words[last].isPause() {
		last--
	}
	return s.words[last].markers.has(pointer) && s.words[last].key != "it" && s.opens(task, request, question)
}

// introduction returns the start of a sentence that hands over to someone else's
// words: "The ticket says", "Translate this:", "Ana:".
func (s *sentence) introduction() (start *sentence, found bool) {
	end := s.index(source)
	for end < len(s.words) && s.words[end].markers.has(source) {
		end++
	}
	colon := slices.IndexFunc(s.words, func(w word) bool { return w.key == ":" })
	isLabel := colon >= 1 && colon <= 3 && s.slice(0, colon).markers() == 0
	isFile := isLabel && strings.Contains(s.words[0].text, ".")
	isSpeaker := isLabel && s.slice(colon, len(s.words)).opens(always, practice, liking, future, remember, prohibition)
	switch {
	case isFile, isSpeaker:
		end = colon
	case s.index(source) >= s.index(remember, future, always, practice, liking, prohibition):
		return nil, false
	}
	start = s.slice(0, end)
	start.before = s.before
	start.inherited |= 1 << source
	return start, true
}

// inlineSecret matches a login in a URL, or a value that is assigned to a name such as API_KEY.
var inlineSecret = textx.LazyRegexp(`://[^/\s:]+:[^/\s]+@|(?i:secret|password|token|[_i]key)\w*=[^\s$<]`)

// holdsCredential also knows a password that redaction could not tell from a word.
func (s *sentence) holdsCredential() bool {
	text := s.String()
	if strings.Contains(text, "[REDACTED") || strings.ContainsAny(text, "@=") && inlineSecret().MatchString(text) {
		return true
	}
	named := s.index(secret)
	for i := named + 1; i < len(s.words); i++ {
		w, previous := &s.words[i], &s.words[i-1]
		if !w.isContent() || w.markers.has(secret) || isUnspaced(w.first()) {
			continue
		}
		isAssigned := previous.key == ":" || previous.key == "=" || previous.markers.has(copula) && !previous.markers.has(preposition)
		isLast := i+1 == len(s.words) || !s.words[i+1].isContent() && !s.words[i+1].markers.has(preposition, scoping)
		isCode := len(w.text) >= 4 && strings.ContainsFunc(w.text, unicode.IsDigit) || closingQuote(w.first()) != ""
		isGiven := i == named+1 && named > 0 && s.words[named-1].markers.has(preposition, conjunction) // "with password letmein"
		if (isAssigned || isGiven) && isLast || isCode && !previous.markers.has(preposition) {
			return true
		}
	}
	return false
}

// inherit passes markers from a heading to the lines under it, and from a remark such
// as "Remember that." or "Just for today." to the sentence that it is about.
func inherit(sentences []*sentence) []*sentence {
	const passed = 1<<remember | 1<<future | 1<<always | 1<<everywhere | 1<<here | 1<<bound | 1<<hedge | 1<<objection
	var fromHeading markerSet
	for i, s := range sentences {
		own := s.markers() & passed
		isRemark := s.contentCount() == 0 && !s.isQuestion()
		setsLimit := s.has(bound) && !s.opens(task) && !s.isQuestion()
		if strings.Contains(s.before, "\n\n") && i > 0 && !sentences[i-1].isHeading() {
			fromHeading = 0
		}
		s.inherited |= fromHeading
		switch {
		case s.isHeading(), isRemark && i == 0:
			fromHeading = own &^ (1 << always)
			if s.contentCount() > 2 { // more than a title
				fromHeading &= 1<<bound | 1<<hedge
			}
		case s.opens(hedge):
			fromHeading |= 1 << hedge // "Imagine a new team. We use Rust."
		case isRemark:
			sentences[i-1].inherited |= own
		case setsLimit && i > 0:
			sentences[i-1].inherited |= 1 << bound // "Skip the tests. CI is down today."
		}
		if setsLimit {
			fromHeading |= 1 << bound
		}
		fromHeading |= own & (1 << objection) // "No, not npm. Use pnpm."
	}
	return sentences
}

// isQuestion takes a polite request for one, unless it asks for something to last.
func (s *sentence) isQuestion() bool {
	if s.has(request) && !s.has(question) {
		return !s.asksToLast() && !s.opens(always, reproach)
	}
	hasMark := slices.ContainsFunc(s.words, func(w word) bool { return w.key == "?" || w.key == "¿" })
	isReasonOfRequest := s.opens(purpose) && !s.words[0].isFirst                           // "Can you ask Ana, since she owns it?"
	seeksAssent := s.opens(future, remember) && s.words[max(len(s.words)-3, 0)].key == "," // "from now on use tabs, ok?"
	return s.has(question) || hasMark && !isReasonOfRequest && !seeksAssent
}

func (s *sentence) isAsserted() bool {
	return !s.isQuestion() && !s.has(hedge) && !s.inherited.has(source)
}
