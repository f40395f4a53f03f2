package home

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/envelope"
)

// Project returns the name under which a project is recorded: the end of its chain of aliases.
func (s *Settings) Project(project string) string {
	chain := followAliases(project, s.projectAlias)
	return chain[len(chain)-1]
}

// projectAlias returns the next name in a project's chain, or "".
func (s *Settings) projectAlias(project string) string {
	alias, ok := s.Aliases.Projects[project]
	if rest, inHome := strings.CutPrefix(project, s.userHome); !ok && inHome && s.userHome != "" {
		alias = s.Aliases.Projects["~"+filepath.ToSlash(rest)]
	}
	alias = expandTilde(alias, s.userHome)
	if alias == project {
		return ""
	}
	return alias
}

// aliasesOf returns the other names whose chains end at a project.
func (s *Settings) aliasesOf(project string) (names []string) {
	for _, key := range slices.Sorted(maps.Keys(s.Aliases.Projects)) {
		name := key
		if expanded := expandTilde(key, s.userHome); expanded != key {
			name = filepath.Clean(expanded)
		}
		if name != project && s.Project(name) == project {
			names = append(names, name)
		}
	}
	return names
}

// userAlias returns the next name in a sender's chain, or "". The owner's name ends it.
func (s *Settings) userAlias(name string) string {
	if alias := s.Aliases.Users[name]; alias != name && name != s.User {
		return alias
	}
	return ""
}

// followAliases returns a name and those that it leads to. A cycle ends with the first repeat.
func followAliases(name string, next func(string) string) []string {
	chain := []string{name}
	for alias := next(name); alias != ""; alias = next(alias) {
		if slices.Contains(chain, alias) {
			return append(chain, alias)
		}
		chain = append(chain, alias)
	}
	return chain
}

// dropAliasCycles reports each cycle and removes its aliases, so that the rest of
// the config is safe to fall back on.
func (s *Settings) dropAliasCycles() (err error) {
	drop := func(key string, aliases map[string]string, next func(string) string) {
		for _, name := range slices.Sorted(maps.Keys(aliases)) {
			chain := followAliases(name, next)
			if last := len(chain) - 1; !slices.Contains(chain[:last], chain[last]) {
				continue
			}
			cycleErr := fmt.Errorf("%s has a cycle, %s; remove one of these aliases", key, strings.Join(chain, " -> "))
			err = errors.Join(err, cycleErr)
			maps.DeleteFunc(aliases, func(from, _ string) bool {
				return slices.Contains(chain, from) || slices.Contains(chain, expandTilde(from, s.userHome))
			})
		}
	}
	drop("aliases.projects", s.Aliases.Projects, s.projectAlias)
	drop("aliases.users", s.Aliases.Users, s.userAlias)
	return err
}

// alias renames the project and the sender of an event that is being recorded.
func (s *Settings) alias(e *envelope.HookEventEnvelope) {
	e.Project = s.Project(e.Project)
	s.aliasSender(&e.Routing)
}

// aliasSender looks a sender up as "platform:sender", then alone.
func (s *Settings) aliasSender(r *envelope.Routing) {
	if r.Sender == "" || r.Owner && r.Sender == s.User {
		return
	}
	first := cmp.Or(s.Aliases.Users[r.Platform+":"+r.Sender], s.Aliases.Users[r.Sender])
	if first == "" {
		return
	}
	chain := followAliases(first, s.userAlias)
	r.Sender = chain[len(chain)-1]
	r.Owner = r.Sender == s.User
}
