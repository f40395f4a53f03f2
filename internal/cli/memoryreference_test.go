package cli

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/memory/statement"
)

// The sentences of the property test. Each port replaces the others, the two about
// squashing say the same, and the rest have nothing to do with each other.
var sentences = []string{
	"The dev server now runs on port 3001.", "The dev server now runs on port 3002.", "The dev server now runs on port 3003.",
	"Always squash pull requests.", "Always squash PRs.",
	"Never edit the vendor directory.", "Always indent with tabs.",
}

func bothHave(word, a, b string) bool {
	return a != b && strings.Contains(a, word) && strings.Contains(b, word)
}

func rivals(a, b string) bool     { return bothHave("port", a, b) }
func duplicates(a, b string) bool { return bothHave("squash", a, b) }

func plainly(sentence string) string {
	return "Remember that " + strings.ToLower(sentence[:1]) + sentence[1:]
}
func inPassing(sentence string) string { return "Add a csv export to the billing page. " + sentence }

func TestTheRulesReadTheSentencesAsTheReferenceDoes(t *testing.T) {
	for _, a := range sentences {
		for prompt, tier := range map[string]statement.Tier{plainly(a): statement.InForce, inPassing(a): statement.Suggested} {
			found := statement.Read(prompt)
			if len(found) != 1 || found[0].Text != a || found[0].Tier != tier {
				t.Errorf("%q gives %+v", prompt, found)
			}
		}
		for _, b := range sentences {
			relation := statement.Compare(a, b)
			agrees := (relation == statement.Replaces) == rivals(a, b) && (relation == statement.Same) == duplicates(a, b)
			if a != b && (!agrees || relation == statement.Unsure) {
				t.Errorf("Compare(%q, %q) = %v", a, b, relation)
			}
		}
	}
}

// An entry is what the reference knows of one sentence.
type entry struct {
	shown  string // the sentence, in its latest letter case
	byUser bool
	status memory.Status
	said   int
	// Once it has left force: what took its place, whether by an edit, and what an undo gives back.
	next   string
	edited bool
	before memory.Status
	// nextStays says that the edit was to a sentence that was in force anyway.
	nextStays bool
	// saidAs is an earlier wording that was said again, and counted for this one.
	saidAs string
}

// A reference is a memory's life as the manual tells it, with no events and no clock.
type reference struct {
	entries   map[string]*entry
	rejected  map[string]bool
	keptApart map[[2]string]bool
	steps     int
}

func newReference() *reference {
	return &reference{entries: map[string]*entry{}, rejected: map[string]bool{}, keptApart: map[[2]string]bool{}}
}

func pairOf(a, b string) [2]string { return [2]string{min(a, b), max(a, b)} }

func (r *reference) is(sentence string, statuses ...memory.Status) bool {
	return r.entries[sentence] != nil && slices.Contains(statuses, r.entries[sentence].status)
}

func (r *reference) with(status memory.Status) (shown []string) {
	for _, e := range r.entries {
		if e.status == status {
			shown = append(shown, e.shown)
		}
	}
	return shown
}

func (r *reference) get(sentence string) *entry {
	if r.entries[sentence] == nil {
		r.entries[sentence] = &entry{shown: sentence, status: memory.Pending}
	}
	return r.entries[sentence]
}

// head follows merges, and latest follows edits too.
func (r *reference) head(sentence string) string {
	for r.is(sentence, memory.Merged) {
		sentence = r.entries[sentence].next
	}
	return sentence
}

func (r *reference) latest(sentence string) string {
	e := r.entries[sentence]
	if (e.status == memory.Merged || e.edited) && r.entries[e.next] != nil {
		return r.latest(e.next)
	}
	return sentence
}

func (r *reference) leave(sentence string, status memory.Status, next string) {
	e := r.entries[sentence]
	e.before, e.status, e.next, e.edited = e.status, status, next, false
}

func (r *reference) reword(old, sentence string) {
	if old != sentence && r.is(old, memory.Live, memory.Pending) {
		r.leave(old, memory.Replaced, sentence)
		r.entries[old].edited, r.entries[old].nextStays = true, r.is(sentence, memory.Live)
	}
}

func (r *reference) enter(sentence string, wordings ...string) {
	e := r.get(sentence)
	if e.edited {
		wordings = append(wordings, r.latest(sentence))
	}
	for _, old := range wordings {
		r.reword(old, sentence)
	}
	e.status, e.next, e.edited = memory.Live, "", false
	delete(r.rejected, sentence)
	for other, old := range r.entries {
		outdated := old.status == memory.Live || old.status == memory.Pending && old.said < e.said
		if rivals(other, sentence) && outdated && !r.keptApart[pairOf(other, sentence)] {
			r.leave(other, memory.Replaced, sentence)
		}
	}
}

// meant returns the memory that a sentence in a prompt counts for.
func (r *reference) meant(sentence string) string {
	e := r.get(sentence)
	latest := r.latest(sentence)
	if e.edited && duplicates(sentence, latest) && r.is(latest, memory.Live) {
		r.entries[latest].saidAs = sentence
		return latest
	}
	return r.head(sentence)
}

func (r *reference) say(sentence string) {
	meant := r.meant(sentence)
	r.steps++
	r.entries[meant].said = r.steps
	r.enter(meant)
}

func (r *reference) sayAndRetract(sentence string) {
	meant := r.meant(sentence)
	r.say(sentence)
	r.leave(meant, memory.Retracted, "")
}

func (r *reference) suggest(sentence string) {
	for other := range r.rejected {
		if r.entries[sentence] == nil && (other == sentence || duplicates(other, sentence)) {
			return
		}
	}
	e := r.entries[r.meant(sentence)]
	if e.status != memory.Live && !e.edited {
		r.steps++
		e.status, e.next, e.said = memory.Pending, "", r.steps
	}
}

func (r *reference) edit(old, sentence, shown string) {
	e := r.get(sentence)
	r.steps++
	e.shown, e.byUser, e.said = shown, true, r.steps
	r.enter(sentence, r.latest(old))
}

// accept reports whether it is allowed.
func (r *reference) accept(sentence string) bool {
	if r.is(sentence, memory.Pending, memory.Retracted) {
		r.enter(sentence)
	}
	return r.is(sentence, memory.Live)
}

func (r *reference) forget(sentence string) {
	isSuggestion := r.is(sentence, memory.Pending)
	sentence = r.head(sentence)
	gone := []string{sentence}
	for other, e := range r.entries {
		goesAlong := e.status == memory.Pending && r.is(sentence, memory.Live, memory.Pending) || e.status == memory.Live && r.is(sentence, memory.Live)
		isDuplicate := duplicates(other, sentence) && goesAlong && !r.keptApart[pairOf(other, sentence)]
		isEarlierWording := other == r.entries[sentence].saidAs && r.is(sentence, memory.Live)
		if isDuplicate || isEarlierWording || other != sentence && r.head(other) == sentence {
			gone = append(gone, other)
		}
	}
	for _, one := range gone {
		delete(r.entries, one)
		maps.DeleteFunc(r.keptApart, func(pair [2]string, _ bool) bool { return slices.Contains(pair[:], one) })
		if isSuggestion {
			r.rejected[one] = true
		}
	}
}

func (r *reference) undo(sentence string) {
	e, latest := r.entries[sentence], r.latest(sentence)
	if !e.edited && r.entries[e.next] != nil {
		r.keptApart[pairOf(sentence, e.next)] = true
	}
	if e.edited && !e.nextStays {
		r.reword(latest, sentence)
	}
	e.status, e.next, e.edited = e.before, "", false
}

// dream merges the duplicates into the user's own wording, or else the longer.
func (r *reference) dream() {
	longer, shorter := sentences[3], sentences[4]
	if !r.is(longer, memory.Live) || !r.is(shorter, memory.Live) || r.keptApart[pairOf(longer, shorter)] {
		return
	}
	if r.entries[shorter].byUser && !r.entries[longer].byUser {
		longer, shorter = shorter, longer
	}
	r.leave(shorter, memory.Merged, longer)
}
