package opencode

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/normalize"
)

// Before its database, OpenCode kept each session, message and part in a JSON file:
//
//	storage/session/PROJECT/SESSION.json    project/NAME/storage/session/info/SESSION.json
//	storage/message/SESSION/MESSAGE.json    project/NAME/storage/session/message/SESSION/MESSAGE.json
//	storage/part/MESSAGE/PART.json          project/NAME/storage/session/part/SESSION/MESSAGE/PART.json
//
// The layout on the right is the older. Each migration leaves its source behind and
// keeps the ids, so a session that is in several places gives the same events.

// storedSessions lists the sessions' own files.
func storedSessions(site adapters.Site) []string {
	inStorage := func(parent string) []string {
		return transcript.EachFolder(transcript.Join(parent, "storage", "session"), func(dir string) []string {
			if filepath.Base(dir) == "share" { // secrets, under the sessions' names
				return nil
			}
			return transcript.FilesIn(dir, ".json")
		})
	}
	data := dataFolder(site)
	return append(inStorage(data), transcript.EachFolder(transcript.Join(data, "project"), inStorage)...)
}

func isStoredSession(v normalize.Value) bool {
	return strings.HasPrefix(v.Get("id").String(), "ses_") && v.Has("time.created") && !v.Has("sessionID")
}

// A storedSession is the path of a session's own file.
type storedSession string

func (s storedSession) isOlderLayout() bool { return filepath.Base(filepath.Dir(string(s))) == "info" }

// folder returns a path in the folder that has those of the messages and parts.
func (s storedSession) folder(names ...string) string {
	root := filepath.Dir(filepath.Dir(string(s)))
	if !s.isOlderLayout() {
		root = filepath.Dir(root)
	}
	return filepath.Join(root, filepath.Join(names...))
}

func messageFiles(sessionFile string) []string {
	return transcript.FilesIn(storedSession(sessionFile).folder("message", transcript.Stem(sessionFile)), ".json")
}

func (s storedSession) partFiles(messageID string) []string {
	if s.isOlderLayout() {
		return transcript.FilesIn(s.folder("part", transcript.Stem(string(s)), messageID), ".json")
	}
	return transcript.FilesIn(s.folder("part", messageID), ".json")
}

func readStoredSession(r *adapters.Reading, info normalize.Value) {
	s := storedSession(r.Path)
	var files []string
	if r.Path != "" {
		files = inOrderOfTime(messageFiles(r.Path))
	}
	p := startSession(r, info, s.origin(info, files))
	for _, file := range files {
		if r.Stopped {
			return
		}
		id := transcript.Stem(file)
		var parts []normalize.Value
		for _, partFile := range s.partFiles(id) {
			if part := readFile(r, partFile); part.Exists() {
				parts = append(parts, part)
			}
		}
		p.message(newMessage(id, readFile(r, file), parts))
	}
	r.Finish()
}

// inOrderOfTime sorts messages' files. Their ids are no guide, as the clock in those wraps round.
func inOrderOfTime(files []string) []string {
	created := make(map[string]time.Time, len(files))
	for _, file := range files {
		created[file] = peek(file).created
	}
	slices.SortStableFunc(files, func(a, b string) int { return created[a].Compare(created[b]) })
	return files
}

// peek reads a message without its parts. A fault is reported when it is read in full.
func peek(file string) message {
	info, _ := transcript.ReadJSON(file)
	return newMessage("", info, nil)
}

// readFile returns a file's object, and reports one that is damaged.
func readFile(r *adapters.Reading, path string) normalize.Value {
	v, err := transcript.ReadJSON(path)
	if err != nil {
		r.Fail(fmt.Errorf("%s: %w", path, err))
	}
	return v
}

func (s storedSession) origin(info normalize.Value, messageFiles []string) (from origin) {
	if s == "" {
		return from
	}
	project, _ := transcript.ReadJSON(s.folder("project", filepath.Base(filepath.Dir(string(s)))+".json")) // the older layout has none
	from.repository = repositoryOf(project)
	var lastCopiedPrompt time.Time
	for _, file := range messageFiles {
		m := peek(file)
		copied := isCopy(m.created, createdAt(info))
		if copied && m.role == "user" {
			lastCopiedPrompt = m.created
		}
		if m.cwd != "" && !copied {
			from.cwd = m.cwd
			break
		}
	}
	if !lastCopiedPrompt.IsZero() {
		from.forkedFrom = s.siblingWithMessageAt(lastCopiedPrompt)
	}
	return from
}

// siblingWithMessageAt returns the project's session in which a message was first written.
func (s storedSession) siblingWithMessageAt(at time.Time) string {
	for _, sibling := range transcript.FilesIn(filepath.Dir(string(s)), ".json") {
		info, _ := transcript.ReadJSON(sibling)
		wasInUse := !at.Before(createdAt(info)) && !at.After(info.Get("time.updated").Time().Add(time.Minute))
		if wasInUse && slices.ContainsFunc(messageFiles(sibling), func(file string) bool { return peek(file).created.Equal(at) }) {
			return info.Get("id").String()
		}
	}
	return ""
}
