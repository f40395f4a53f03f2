package history

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/adapters/transcript"
)

// A Machine is where hosts keep their history.
type Machine struct {
	// Adapters defaults to the built-in ones.
	Adapters adapters.Registry
	// Home is the user's home folder.
	Home string
	// Getenv gives the variables that move a host's folder. It may be nil.
	Getenv func(string) string
}

// hosts returns the adapters that have a History.
func (m Machine) hosts() adapters.Registry {
	all := slices.Clone(m.Adapters)
	if all == nil {
		all = builtin.Adapters()
	}
	return slices.DeleteFunc(all, func(a *adapters.Adapter) bool { return a.History == nil })
}

// Agents lists the hosts whose history can be read.
func (m Machine) Agents() []string { return m.hosts().Names() }

// Files lists the files that may hold a host's history.
func (m Machine) Files(agent string) []string {
	host := m.hosts().Get(agent)
	if host == nil {
		return nil
	}
	paths := m.databases(host)
	if files := host.History.Format().Files; files != nil {
		paths = append(paths, files(m.site(host))...)
	}
	return paths
}

// Unsupported lists the files that hold a host's sessions in a format that has no reader.
func (m Machine) Unsupported(agent string) []string {
	host := m.hosts().Get(agent)
	if host == nil || host.History.Format().Unsupported == nil {
		return nil
	}
	return host.History.Format().Unsupported(m.site(host))
}

// Session returns the transcripts of one session and of its subagents, without
// a walk over the host's history. The hints are paths that its hooks gave. They
// are not trusted: whatever is not that host's transcript is passed over.
func (m Machine) Session(ctx context.Context, agent, id string, hints ...string) (found []*Transcript) {
	host := m.hosts().Get(agent)
	if host == nil {
		return nil
	}
	paths := append(m.sessionFiles(host, id, hints), m.databases(host)...)
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		transcripts, _ := m.open(ctx, path, agent, id) // a hint may lead anywhere, or nowhere
		for _, t := range transcripts {
			// A fork may start with records under its parent's id.
			isOwn := t.Session == id || t.Name == path && transcript.Stem(path) == id
			if t.Agent == agent && (isOwn || host.History.Format().SharedFiles) {
				found = append(found, t)
			}
		}
	}
	return found
}

func (m Machine) sessionFiles(host *adapters.Adapter, id string, hints []string) []string {
	paths := slices.DeleteFunc(slices.Clone(hints), func(path string) bool { return !filepath.IsAbs(path) })
	safeInPath := filepath.IsLocal(id) && filepath.Base(id) == id
	if !safeInPath {
		return paths
	}
	h := host.History.Format()
	if len(paths) == 0 && h.SessionFiles != nil {
		paths = h.SessionFiles(m.site(host), id)
	}
	if h.SubagentFiles != nil {
		for _, path := range paths {
			paths = append(paths, h.SubagentFiles(path, id)...)
		}
	}
	return paths
}

func (m Machine) databases(host *adapters.Adapter) []string {
	if host.History.Format().Databases == nil {
		return nil
	}
	return host.History.Format().Databases(m.site(host))
}

func (m Machine) site(host *adapters.Adapter) adapters.Site {
	site := adapters.Site{User: adapters.User{Home: m.Home, Getenv: m.Getenv}}
	if m.Getenv == nil {
		site.Getenv = func(string) string { return "" }
	}
	if host.Wiring != nil {
		w := host.Wiring(site.User)
		site.Dir = cmp.Or(w.Dir, filepath.Dir(w.File))
	}
	if !filepath.IsAbs(site.Dir) { // there is no home folder
		site.Dir = ""
	}
	return site
}
