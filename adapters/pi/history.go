package pi

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
)

// history is an adapters.HistorySource.
type history struct{}

func (history) Format() *adapters.History { return &historyFormat }

var historyFormat = adapters.History{
	Files:     historyFiles,
	Recognize: IsEntry,
	NewParser: newParser,
}

func historyFiles(site adapters.Site) (paths []string) {
	if site.Dir == "" {
		return nil
	}
	for _, dir := range sessionFolders(site) {
		paths = append(paths, transcript.FilesBelow(dir, ".jsonl")...)
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), isSubagentArtifact)
}

// sessionFolders lists where Pi keeps sessions. The variable overrides the settings.
// The usual folder still has the sessions from before a sessionDir was set.
func sessionFolders(site adapters.Site) []string {
	const variable = "PI_CODING_AGENT_SESSION_DIR"
	if site.Getenv(variable) != "" {
		return []string{site.Path(variable, "")}
	}
	dirs := []string{filepath.Join(site.Dir, "sessions")}
	for _, folder := range [...]string{site.Dir, ".pi"} { // the user's settings, and the current project's
		settings, _ := transcript.ReadJSON(filepath.Join(folder, "settings.json")) // Pi too does without them
		dir := settings.Get("sessionDir").String()
		if dir != "" {
			// The setting is resolved just as the variable is.
			user := adapters.User{Home: site.Home, Getenv: func(string) string { return dir }}
			dirs = append(dirs, user.Path(variable, ""))
		}
	}
	return dirs
}

// isSubagentArtifact reports whether a file is a subagent extension's log, which
// repeats the subagent's own session in another format.
func isSubagentArtifact(path string) bool {
	return filepath.Base(filepath.Dir(path)) == "subagent-artifacts"
}

func newParser(r *adapters.Reading) adapters.Parser {
	return NewParser(r, Session{ID: sessionIDOf(r.Path), ParentID: parentOf(r.Path), Routing: envelope.Routing{Platform: "cli"}})
}

// sessionIDOf returns the id in a session file's name, which is ID.jsonl or TIME_ID.jsonl.
// The path may be another system's.
func sessionIDOf(path string) string {
	name := path[strings.LastIndexAny(path, `/\`)+1:]
	name, _, _ = strings.Cut(name, ".jsonl")
	if id := idAfterTime(name); id != "" {
		return id
	}
	return name
}

func idAfterTime(name string) string {
	created, id, _ := strings.Cut(name, "_")
	isTime := len(created) == len("2006-01-02T15-04-05-000Z") && strings.HasSuffix(created, "Z")
	if !isTime {
		return ""
	}
	return id
}

// parentOf returns the session whose subagent wrote a file. Such files lie below
// a folder that is named like the parent's file.
func parentOf(path string) string {
	for _, folder := range slices.Backward(strings.Split(filepath.Dir(path), string(filepath.Separator))) {
		if id := idAfterTime(folder); id != "" {
			return id
		}
	}
	return ""
}

// IsEntry reports whether a record is a session's header, or an entry that only Pi's format has.
func IsEntry(v normalize.Value) bool {
	switch v.Get("type").String() {
	case "session":
		return v.Has("id")
	case "message":
		return v.Has("message.role") && (v.Has("parentId") || v.Has("timestamp"))
	case "model_change", "thinking_level_change", "compaction", "custom", "custom_message", "usage":
		return v.Has("parentId")
	}
	return false
}
