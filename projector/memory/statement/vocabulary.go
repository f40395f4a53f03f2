package statement

import (
	"strings"
	"sync"

	"github.com/hookledger/hookledger/internal/terms"
)

// A vocabulary finds the families of a term, and its usual name.
type vocabulary struct {
	families map[string][]*family
	jobs     map[*family][]string
	usual    map[string]string // also of two terms joined by a space
	light    map[string]bool
	owning   map[string]bool
}

var vocab = sync.OnceValue(func() *vocabulary {
	v := &vocabulary{families: map[string][]*family{}, jobs: map[*family][]string{}, usual: map[string]string{}, light: keySet(lightWords), owning: keySet(owningVerbs)}
	alias := func(names string) string {
		first, _, _ := strings.Cut(names, "=")
		key := strings.ReplaceAll(phraseKey(first), " ", "")
		for other := range strings.SplitSeq(names, "=") {
			v.usual[phraseKey(other)] = key
		}
		return key
	}
	for names := range strings.FieldsSeq(synonyms) {
		alias(names)
	}
	all := families()
	for i := range all {
		f := &all[i]
		for names := range strings.FieldsSeq(f.members) {
			key := alias(names)
			v.families[key] = append(v.families[key], f)
		}
		for job := range strings.FieldsSeq(f.job) {
			v.jobs[f] = append(v.jobs[f], v.name(keyOf(job)))
		}
	}
	return v
})

func (v *vocabulary) name(key string) string {
	if usual, ok := v.usual[key]; ok {
		return usual
	}
	return key
}

func keySet(list string) map[string]bool {
	set := map[string]bool{}
	for w := range strings.FieldsSeq(list) {
		set[keyOf(w)] = true
	}
	return set
}

// phraseKey is keyOf for a table's entry, in which "~" joins two words.
func phraseKey(entry string) string {
	if first, second, ok := strings.Cut(entry, "~"); ok {
		return keyOf(first) + " " + keyOf(second)
	}
	return keyOf(entry)
}

// keyOf stems a word. What the stemmer would fold away stays where it tells two
// values apart: 3.10 and 31.0, C and C++.
func keyOf(text string) string {
	text = strings.TrimSuffix(strings.TrimSuffix(strings.Trim(text, "`\"“”'/"), "'s"), "’s")
	if strings.ContainsAny(text, "0123456789+#") {
		return strings.ToLower(text)
	}
	return terms.Term(text)
}
