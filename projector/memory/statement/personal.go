package statement

import (
	"slices"
	"strings"
)

// firstPerson are the words with which people speak of themselves, in the languages that have spaces.
const firstPerson = " i i'm i've i'd i'll me my mine myself" +
	" ich mich mir mein meine meinem meinen meiner" +
	" yo mi mí mis conmigo soy" +
	" je moi mon ma mes" +
	" eu mim meu meus minha minhas comigo sou "

// IsPersonal reports whether a statement is about the person who made it, or about how
// they want to be answered, and so need not hold for their team.
func IsPersonal(text string) bool {
	return speaksOfSelf(text) || shapesReplies(profileOf(text))
}

func speaksOfSelf(text string) bool {
	singular := strings.NewReplacer("我们", "", "私たち", "", "私達", "", "我々", "", "私有", "", "私钥", "", "’", "'").Replace(text)
	return strings.ContainsAny(singular, "我私僕俺") || slices.ContainsFunc(strings.Fields(singular), isFirstPerson)
}

func isFirstPerson(token string) bool {
	word := strings.Trim(token, `.,;:!?()"`)
	isAcronym := len(word) > 1 && word == strings.ToUpper(word) // such as EU
	word = strings.ToLower(word)
	isElided := strings.HasPrefix(word, "j'") || strings.HasSuffix(word, "-moi")
	return !isAcronym && (isElided || strings.Contains(firstPerson, " "+word+" "))
}

// shapesReplies reports whether a statement sets the language or length of the agent's replies.
func shapesReplies(p *profile) bool {
	has := func(k kind) bool { return slices.ContainsFunc(p.terms, func(t term) bool { return t.kind == k }) }
	isOnlyLanguage := has(tongues) && len(p.terms) <= 2 // "speak German", in any language
	return isOnlyLanguage || has(replies) && (has(tongues) || has(lengths))
}
