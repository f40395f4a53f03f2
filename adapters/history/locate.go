package history

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/builtin"
)

// A Machine is where hosts keep their history.
type Machine struct {
	// Home is the user's home folder.
	Home string
	// Getenv gives the variables that move a host's folder. It may be nil.
	Getenv func(string) string
}

// Agents lists the hosts whose history can be found.
func Agents() []string {
	return []string{"claude", "codex", "gemini", "copilot", "cursor", "hermes", "pi", "opencode", "openclaw"}
}

// Files lists the files that may hold a host's history.
func (m Machine) Files(agent string) []string {
	switch root := m.root(agent); agent {
	case "claude":
		return filesBelow(join(root, "projects"), ".jsonl")
	case "codex":
		return append(filesBelow(join(root, "sessions"), ".jsonl", ".jsonl.zst"), filesBelow(join(root, "archived_sessions"), ".jsonl", ".jsonl.zst")...)
	case "gemini":
		return eachFolder(join(root, "tmp"), func(dir string) []string { return filesBelow(join(dir, "chats"), ".jsonl", ".json") })
	case "copilot":
		state := join(root, "session-state")
		return append(filesIn(state, ".jsonl"), eachFolder(state, func(dir string) []string { return existing(join(dir, "events.jsonl")) })...)
	case "cursor":
		return eachFolder(join(root, "projects"), func(dir string) []string { return filesBelow(join(dir, "agent-transcripts"), ".jsonl") })
	case "pi":
		return filesBelow(m.piSessions(), ".jsonl")
	case "openclaw":
		older := eachFolder(join(root, "agents"), func(dir string) []string { return filesIn(join(dir, "sessions"), ".jsonl") })
		return append(m.databases(agent), older...)
	}
	return m.databases(agent)
}

// Session returns the transcripts of one session and of its subagents, without
// a walk over the host's history. The hints are paths that its hooks gave. They
// are not trusted: whatever is not that host's transcript is passed over.
func (m Machine) Session(ctx context.Context, agent, id string, hints ...string) (found []*Transcript) {
	paths := slices.DeleteFunc(slices.Clone(hints), func(path string) bool { return !filepath.IsAbs(path) })
	if filepath.IsLocal(id) && filepath.Base(id) == id {
		if len(paths) == 0 {
			paths = m.usualPaths(agent, id)
		}
		for _, path := range paths {
			switch dir := filepath.Dir(path); agent {
			case "claude":
				paths = append(paths, filesBelow(join(dir, id, "subagents"), ".jsonl")...)
			case "gemini":
				paths = append(paths, filesIn(join(dir, id), ".jsonl")...)
			}
		}
	}
	paths = append(paths, m.databases(agent)...)
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		transcripts, _ := open(ctx, path, agent, id) // a hint may lead anywhere, or nowhere
		for _, t := range transcripts {
			// Copilot keeps a subagent's session in its parent's file.
			if t.Agent == agent && (t.Session == id || agent == "copilot") {
				found = append(found, t)
			}
		}
	}
	return found
}

// usualPaths returns where a session's transcript is, if its id alone tells.
func (m Machine) usualPaths(agent, id string) []string {
	switch root := m.root(agent); agent {
	case "claude":
		return eachFolder(join(root, "projects"), func(dir string) []string { return existing(join(dir, id+".jsonl")) })
	case "copilot":
		return existing(join(root, "session-state", id, "events.jsonl"))
	case "cursor":
		return eachFolder(join(root, "projects"), func(dir string) []string { return existing(join(dir, "agent-transcripts", id, id+".jsonl")) })
	}
	return nil
}

func (m Machine) databases(agent string) []string {
	switch root := m.root(agent); agent {
	case "opencode":
		if name := m.user().Getenv("OPENCODE_DB"); filepath.IsAbs(name) || strings.HasPrefix(name, "~") {
			return existing(m.user().Path("OPENCODE_DB", ""))
		} else if name != "" {
			return existing(join(root, name))
		}
		// Each release channel has a database of its own.
		return slices.DeleteFunc(filesIn(root, ".db"), func(path string) bool { return !strings.HasPrefix(filepath.Base(path), "opencode") })
	case "openclaw":
		return eachFolder(join(root, "agents"), func(dir string) []string { return existing(join(dir, "agent", "openclaw-agent.sqlite")) })
	case "hermes":
		state := func(dir string) []string { return existing(join(dir, "state.db")) }
		return append(state(root), eachFolder(join(root, "profiles"), state)...)
	}
	return nil
}

// root returns the folder of a host's history, or "" if there is no telling.
func (m Machine) root(agent string) string {
	var dir string
	if host := builtin.Adapters().Get(agent); agent == "opencode" { // which keeps it apart from its settings
		dir = filepath.Join(m.user().Path("XDG_DATA_HOME", ".local/share"), "opencode")
	} else if host != nil && host.Wiring != nil {
		w := host.Wiring(m.user())
		dir = cmp.Or(w.Dir, filepath.Dir(w.File))
	}
	if !filepath.IsAbs(dir) { // there is no home folder
		return ""
	}
	return dir
}

func (m Machine) piSessions() string {
	if root := m.root("pi"); root != "" {
		return m.user().Path("PI_CODING_AGENT_SESSION_DIR", filepath.Join(root, "sessions"))
	}
	return ""
}

func (m Machine) user() adapters.User {
	if m.Getenv == nil {
		return adapters.User{Home: m.Home, Getenv: func(string) string { return "" }}
	}
	return adapters.User(m)
}

// join is filepath.Join, but below no folder there is nothing.
func join(dir string, names ...string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, filepath.Join(names...))
}

// The listings below take a folder that is missing, or cannot be read, as empty.

func existing(path string) []string {
	if _, err := os.Stat(path); err != nil {
		return nil
	}
	return []string{path}
}

func eachFolder(parent string, list func(dir string) []string) (paths []string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.Type().IsRegular() {
			paths = append(paths, list(filepath.Join(parent, entry.Name()))...)
		}
	}
	return paths
}

func filesIn(dir, suffix string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !entry.IsDir() && strings.HasSuffix(entry.Name(), suffix) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

func filesBelow(dir string, suffixes ...string) (paths []string) {
	if dir == "" {
		return nil
	}
	// The separator makes a link to a folder count as the folder.
	_ = filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && slices.ContainsFunc(suffixes, func(s string) bool { return strings.HasSuffix(path, s) }) {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}
