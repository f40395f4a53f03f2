package recall

import "strings"

// The rules are too slow to start for a hook, so it goes by cues. A cue only makes a
// memory and its notice come sooner: the rules read every prompt when its turn ends.
const (
	// lastingCues ask for something to last, or take it back.
	lastingCues = "remember|memoriz|from now on|going forward|scratch that|forget what|" +
		"merk dir|merke dir|ab jetzt|ab sofort|recuerda|a partir de|retiens|souviens|désormais|dorénavant|lembre|" +
		"记住|以后|从现在|覚えて|今後"
	// ruleCues count in a short prompt, which may be nothing but a rule.
	ruleCues = "always |never |we use |i prefer |no longer |" +
		"immer |niemals |siempre |nunca |toujours |jamais |sempre |" +
		"始终|永远|一律|必ず|常に"

	maxLastingPrompt = 1500
	maxRulePrompt    = 160
)

// HasCue reports whether a prompt is likely to change what is in force.
func HasCue(prompt string) bool {
	if len(prompt) > maxLastingPrompt {
		return false
	}
	prompt = strings.ToLower(prompt)
	return hasAnyCue(prompt, lastingCues) || len(prompt) <= maxRulePrompt && hasAnyCue(prompt, ruleCues)
}

func hasAnyCue(text, cues string) bool {
	for cue := range strings.SplitSeq(cues, "|") {
		if strings.Contains(text, cue) {
			return true
		}
	}
	return false
}
