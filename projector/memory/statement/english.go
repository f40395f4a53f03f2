package statement

import "strings"

// ending guesses at an English word's category from its suffix.
func ending(key string) mark {
	switch n := len(key); {
	case n > 4 && strings.HasSuffix(key, "ing") && !strings.HasSuffix(key, "thing") && key != "string" && key != "staging":
		return gerund
	case n > 4 && strings.HasSuffix(key, "ly") && !strings.HasSuffix(key, "ply"):
		return adverb
	case n > 2 && key[n-1] == 's' && key[n-2] != 's' && key[n-2] != 'u':
		return plural
	}
	return 0
}

// isParticiple tells a regular past form.
func isParticiple(w word) bool {
	return !w.has(trouble|name) && strings.HasSuffix(w.key, "ed") && !strings.HasSuffix(w.key, "eed")
}

// disambiguate settles, by their neighbours, the words of several categories.
func disambiguate(words []word) {
	for i := range words {
		w, before, after := &words[i], markAt(words, i-1), markAt(words, i+1)
		switch {
		case w.key == "like" && !before.has(we|me|adverb|negation|habit|plural):
			w.mark = preposition
		case w.key == "that" && w.mark == anaphor && i > 0 &&
			(after.has(we|me|you|definite|generic|our) || !before.has(opening|preposition|purpose|verb|inflected|prohibit|gerund)):
			w.mark = 0 // it links clauses and points at nothing
		case w.key == "here" && w.mark == 0:
			w.mark = here(words[:i], after)
		case w.key == "it" && i > 0 && !before.has(question|opening) && after == copula && (i+2 == len(words) || words[i+2].has(pause)):
			w.mark, words[i+1].mark = deciding, 0 // "Postgres it is"
		case w.key == "still" && after.has(stative) && !after.has(gerund):
			w.mark = adverb // "still runs Java 8"
		case w.has(trouble) && isTroubleNoun(w.key) && i+1 < len(words) && (after.has(asset|workflow) || after == gerund || after == plural):
			w.mark = asset // "error tracking"
		case before == definite && isLocalNoun(w.key) && (i+1 == len(words) || after.has(inflected|trouble|preposition|pause|habit|negation|conjunction|subordinator)):
			w.mark = deictic
		case w.mark == 0 && strings.Contains(w.key, "-") && before.has(definite|preposition) && after.has(asset):
			w.mark = name // "the media-prod bucket"
		case before.has(definite|our|indefinite) && w.has(verb|stative|finite|reported) && !w.has(lasting) && !after.has(name):
			w.mark &^= verb | task | conduct | stative | finite | reported // "the build", "our host"
		}
	}
}

func isTroubleNoun(key string) bool {
	return key == "error" || key == "bug" || key == "issue" || key == "exception" || key == "crash"
}

// isLocalNoun tells the nouns of which "the" one is whichever is in view.
func isLocalNoun(key string) bool {
	switch key {
	case "function", "method", "variable", "class", "loop", "test", "file", "line", "query", "field", "value", "result", "response", "request",
		"button", "modal", "dialog", "page", "form", "header", "footer", "sidebar", "dropdown", "tooltip", "icon", "spinner", "input", "component",
		"list", "array", "regex", "diff", "change", "fix", "answer", "cause", "goal", "idea", "chart", "text", "label", "link", "user":
		return true
	}
	return false
}

// here tells "we use pnpm here", the project, from "use a set here", a spot.
func here(before []word, after mark) mark {
	m := marksOf(before[max(0, len(before)-lookahead):])
	if after.has(we) || m.has(we|habit|lasting|must) || m.has(stative) && !m.has(verb) {
		return project
	}
	return deictic
}

// guessVerb finds the verb of an English clause that has none from the lexicon,
// by agreement: "the worker retries three times", "jobs retry three times".
func guessVerb(words []word) {
	const determiner = definite | indefinite | our | generic | deictic
	const linking = preposition | purpose | subordinator | conjunction | pause | negation | retract
	words = words[:min(len(words), lookahead)]
	if len(words) < 3 || words[0].has(we|me|you|question|ask|habit|linking|gerund) || words[0].has(verb) && !words[0].has(workflow) ||
		marksOf(words[:find(words, 0, subordinator|pause|anaphor)]).has(inflected) {
		return
	}
	for i := 1; i < len(words)-1 && !words[i].has(pause|subordinator); i++ {
		w, noun, next := words[i], markAt(words, skipBack(words, i-1, adverb|habit|nowadays)), words[i+1].mark
		if noun.has(determiner|linking) || w.has(trouble) {
			continue
		}
		singular := w.mark == plural && !noun.has(plural) && next.has(determiner|preposition|name|number|workflow|asset|plural)
		if singular || noun.has(plural) && (w.mark == 0 && !isParticiple(w) && next.has(determiner|preposition|subordinator|name|number) || w.has(verb)) {
			words[i].mark = finite
			return
		}
		// The head of "prices in the catalog exclude VAT" is its first word.
		if i > 3 && words[0].has(plural) && words[1].has(preposition) && w.mark == 0 && !isParticiple(w) && next.has(determiner|name|number) {
			words[i].mark = finite
			return
		}
	}
}
