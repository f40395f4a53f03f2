package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Trust is the [trust] table: the other homes whose events have effects in this
// one. An entry is an origin. With "@USER" after it, it also holds for what a
// gateway took with that user's token.
type Trust struct {
	// Own are the owner's other homes, whose events count like this one's.
	Own []string `toml:"own" json:"own,omitempty"`
	// Purges are the homes of which only the purges take effect.
	Purges []string `toml:"purges" json:"purges,omitempty"`
}

// Owners returns the authors whose prompts, memories and skills count as the
// owner's. See envelope.HookEventEnvelope.Author.
func (t *Trust) Owners() []string { return authors(t.Own) }

// Trusted returns the authors whose purges take effect.
func (c *Config) Trusted() []string { return authors(slices.Concat(c.Trust.Own, c.Trust.Purges)) }

// authors adds the bare origins: of an event that comes both by a gateway and by
// a stream, either copy may be the one that is kept.
func authors(entries []string) (all []string) {
	for _, entry := range entries {
		origin, _, _ := strings.Cut(entry, "@")
		all = append(all, entry, origin)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (t *Trust) check() error {
	check := func(key string, entries []string) error {
		for _, entry := range entries {
			origin, user, hasUser := strings.Cut(entry, "@")
			incomplete := origin == "" || hasUser && user == ""
			if incomplete || strings.Contains(entry, "*") || strings.ContainsFunc(entry, unicode.IsSpace) {
				return fmt.Errorf("%s: %q is neither ORIGIN nor ORIGIN@USER; hookledger config show prints a home's origin", key, entry)
			}
		}
		return nil
	}
	return errors.Join(check("trust.own", t.Own), check("trust.purges", t.Purges))
}
