package skills

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/memory/statement"
)

// A description quotes a request, and every agent is told the description. So a memory that was
// said in that request has to be left out: it could be neither edited nor forgotten there.

// The words around the request in a description that the rules have written.
const (
	requestOpen  = " Use it for a request like “"
	requestClose = "”"
)

var sentencePattern = textx.LazyRegexp(`(?s).+?(?:[.!?]\s+|[。！？\n]\s*|$)`)

// withoutSentences removes the sentences that repeat any of some fingerprints.
func withoutSentences(text string, fingerprints []string) string {
	repeats := func(sentence string) bool {
		return slices.ContainsFunc(fingerprints, func(fingerprint string) bool { return memory.Repeats(sentence, fingerprint) })
	}
	return strings.TrimSpace(strings.Join(slices.DeleteFunc(sentencePattern().FindAllString(text, -1), repeats), ""))
}

// withoutMemories returns a request without the sentences that the rules put in force, or may.
func withoutMemories(request string) string {
	var found []string
	for _, c := range statement.Read(request) {
		if c.Tier == statement.InForce || c.Tier == statement.Correction {
			found = append(found, memory.Fingerprint(c.Text))
		}
	}
	return withoutSentences(request, found)
}

// dropMemories takes the memories out of a skill's description: those that the rules
// find in its request, and the forgotten ones, which are given by their fingerprints.
func (s *Skill) dropMemories(forgotten []string) {
	prefix := descriptionPrefix(s.Project)
	rest, hasPrefix := strings.CutPrefix(s.Description, prefix)
	if !hasPrefix {
		return
	}
	what, request, quotes := strings.Cut(rest, requestOpen)
	if s.By != string(memory.ByRules) { // the rules' own words only name the commands
		what = withoutSentences(what, forgotten)
	}
	description := strings.TrimSpace(prefix + what)
	request = withoutSentences(withoutMemories(strings.TrimSuffix(request, requestClose)), forgotten)
	if quotes && request != "" {
		description += requestOpen + request + requestClose
	}
	s.Text = strings.Replace(s.Text, descriptionLine(s.Description), descriptionLine(description), 1)
	s.Description = description
}
