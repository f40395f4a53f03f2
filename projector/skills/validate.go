package skills

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/veto"
)

// Rules are what a project's skills are held to. The zero value has the built-in ones.
type Rules struct {
	Redactor normalize.Redactor
	Veto     veto.Policy
}

// Validate says why a SKILL.md may not be published: its front matter, its size,
// a secret, or a command that the veto denies.
func (r Rules) Validate(text string) error {
	if _, err := parseFile(text); err != nil {
		return err
	}
	if r.hasSecret(text) {
		return errors.New("it holds a secret")
	}
	// Claude Code runs these as it loads a skill, and no hook sees it.
	if strings.Contains(text, "!`") || strings.Contains(text, "```!") {
		return errors.New("it has a command that a host would run without asking")
	}
	// A command can stand anywhere: in a block, in a span, in the middle of a sentence.
	isBoundary := func(r rune) bool { return r == '\n' || r == '`' }
	for _, piece := range strings.FieldsFunc(strings.ReplaceAll(text, "\\\n", " "), isBoundary) {
		words := strings.Fields(piece)
		for i := range words {
			command := strings.Join(words[i:min(i+40, len(words))], " ")
			for _, reading := range [...]string{command, sentenceEnd().ReplaceAllString(command, "$1")} {
				if verdict := r.Veto.Check(reading); verdict.Deny {
					return fmt.Errorf("it has a command that the veto denies (%s)", verdict.Rule)
				}
			}
		}
	}
	return nil
}

var sentenceEnd = textx.LazyRegexp(`(\S)[.,”"]+(?: .*)?$`)

// hasSecret also finds a redaction marker: a command with one in it would not work.
func (r Rules) hasSecret(text string) bool {
	return r.Redactor.Text(text) != text || strings.Contains(text, "[REDACTED")
}
