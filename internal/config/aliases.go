package config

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

// Aliases give projects and chat senders other names.
type Aliases struct {
	Projects map[string]string `toml:"projects" json:"projects,omitempty"`
	Users    map[string]string `toml:"users" json:"users,omitempty"`
}

// Project returns the name under which a project is recorded: the end of its chain of aliases.
func (c *Config) Project(project string) string {
	chain := followAliases(project, c.projectAlias)
	return chain[len(chain)-1]
}

// projectAlias returns the next name in a project's chain, or "".
func (c *Config) projectAlias(project string) string {
	alias, ok := c.Aliases.Projects[project]
	if rest, inHome := strings.CutPrefix(project, c.userHome); !ok && inHome && c.userHome != "" {
		alias = c.Aliases.Projects["~"+filepath.ToSlash(rest)]
	}
	alias = expandTilde(alias, c.userHome)
	if alias == project {
		return ""
	}
	return alias
}

// aliasesOf returns the other names whose chains end at a project.
func (c *Config) aliasesOf(project string) (names []string) {
	for _, key := range slices.Sorted(maps.Keys(c.Aliases.Projects)) {
		name := key
		if expanded := expandTilde(key, c.userHome); expanded != key {
			name = filepath.Clean(expanded)
		}
		if name != project && c.Project(name) == project {
			names = append(names, name)
		}
	}
	return names
}

// userAlias returns the next name in a sender's chain, or "". The owner's name ends it.
func (c *Config) userAlias(name string) string {
	if alias := c.Aliases.Users[name]; alias != name && name != c.User {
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
func (c *Config) dropAliasCycles() (problems error) {
	drop := func(key string, aliases map[string]string, next func(string) string) {
		for _, name := range slices.Sorted(maps.Keys(aliases)) {
			chain := followAliases(name, next)
			if last := len(chain) - 1; !slices.Contains(chain[:last], chain[last]) {
				continue
			}
			problems = errors.Join(problems, fmt.Errorf("%s has a cycle, %s; remove one of these aliases", key, strings.Join(chain, " -> ")))
			maps.DeleteFunc(aliases, func(from, _ string) bool {
				return slices.Contains(chain, from) || slices.Contains(chain, expandTilde(from, c.userHome))
			})
		}
	}
	drop("aliases.projects", c.Aliases.Projects, c.projectAlias)
	drop("aliases.users", c.Aliases.Users, c.userAlias)
	return problems
}

// alias renames the project and the sender of an event that is being recorded.
func (c *Config) alias(e *envelope.HookEventEnvelope) {
	e.Project = c.Project(e.Project)
	c.aliasSender(&e.Routing)
}

// aliasSender looks a sender up as "platform:sender", then alone.
func (c *Config) aliasSender(r *envelope.Routing) {
	if r.Sender == "" || r.Owner && r.Sender == c.User {
		return
	}
	first := cmp.Or(c.Aliases.Users[r.Platform+":"+r.Sender], c.Aliases.Users[r.Sender])
	if first == "" {
		return
	}
	chain := followAliases(first, c.userAlias)
	r.Sender = chain[len(chain)-1]
	r.Owner = r.Sender == c.User
}
