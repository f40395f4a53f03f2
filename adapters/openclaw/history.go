package openclaw

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/pi"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/normalize"
)

// history is an adapters.HistorySource.
type history struct{}

func (history) Format() *adapters.History { return &historyFormat }

var historyFormat = adapters.History{
	Files:     historyFiles,
	Recognize: func(v normalize.Value) bool { return pi.IsEntry(v) || isColdHeader(v) },
	Claims:    claims,
	NewParser: newParser,
	Databases: databases,
	Database:  &database,
}

// formerFolders are the state folders of OpenClaw's earlier names.
var formerFolders = [...]string{".moltbot", ".clawdbot", ".clawdis"}

// historyFiles lists the sessions that older versions wrote, and the archives of all versions.
func historyFiles(site adapters.Site) (paths []string) {
	for _, state := range stateFolders(site) {
		paths = append(paths, transcriptsIn(state)...) // from before there were several agents
		paths = append(paths, transcript.EachFolder(filepath.Join(state, "agents"), transcriptsIn)...)
	}
	return paths
}

func stateFolders(site adapters.Site) []string {
	if site.Dir == "" {
		return nil
	}
	dirs := []string{site.Dir}
	if filepath.Base(site.Dir) != ".openclaw" {
		return dirs
	}
	for _, name := range formerFolders {
		dir := filepath.Join(filepath.Dir(site.Dir), name)
		info, err := os.Lstat(dir)
		if err == nil && info.IsDir() { // one that OpenClaw has moved is a link
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func transcriptsIn(agent string) []string {
	dir := filepath.Join(agent, "sessions")
	paths := slices.DeleteFunc(transcript.FilesIn(dir, ""), func(path string) bool { return path != dir && !isTranscript(path) })
	return append(paths, transcript.FilesIn(filepath.Join(dir, "cold"), ".jsonl.zst")...)
}

// isTranscript tells a transcript, or an archive of one, from the locks and traces beside it.
func isTranscript(path string) bool {
	name, suffix, found := strings.Cut(filepath.Base(path), ".jsonl")
	isTrace := strings.HasSuffix(name, ".trajectory") || strings.HasSuffix(name, ".acp-stream")
	isArchive := transcript.StartsWithAny(suffix, ".reset.", ".deleted.", ".bak.", ".migrated") && !strings.HasSuffix(suffix, ".tmp")
	if !found || isTrace {
		return false
	}
	return suffix == "" || isArchive
}

// claims tells OpenClaw's files from Pi's by their folder or name, or by their first message.
func claims(name string, record normalize.Value) (mine, sure bool) {
	inName := func(part string) bool { return strings.Contains(name, part) }
	inFolder := inName(".openclaw") || slices.ContainsFunc(formerFolders[:], inName) || agentOf(name) != ""
	isArchive := inName(".jsonl.reset.") || inName(".jsonl.deleted.")
	hasSender := record.Has("message.__openclaw") || parseInbound(record.Get("message.content").Text()).sender != ""
	byName, byContent := inFolder || isArchive, hasSender || isColdHeader(record)
	mine = byName || byContent
	return mine, mine || record.Has("message")
}

// agentOf returns the AGENT in agents/AGENT/sessions/FILE, or "" for another path.
func agentOf(path string) string {
	sessions := filepath.Dir(path)
	agent := filepath.Dir(sessions)
	if filepath.Base(sessions) != "sessions" || filepath.Base(filepath.Dir(agent)) != "agents" {
		return ""
	}
	return filepath.Base(agent)
}

// A fileParser reads Pi's entries, which a cold archive holds as rows of the database.
type fileParser struct {
	adapters.Parser
	reading *adapters.Reading
	cold    bool
}

func newParser(r *adapters.Reading) adapters.Parser {
	var listed listedSession
	id := ""
	if r.Path != "" {
		id, _, _ = strings.Cut(transcript.Stem(r.Path), "-topic-")
		listed = sessionIndex.Load(filepath.Join(filepath.Dir(r.Path), "sessions.json"), indexSessions)[id]
	}
	session := newSession(id, listed.key, listed.channel, listed.parentID)
	if session.Routing.Profile == "" {
		session.Routing.Profile = agentOf(r.Path)
	}
	session.Truncated = sync.OnceValue(func() bool { return hasEarlierBackup(r.Path) })
	return &fileParser{Parser: pi.NewParser(r, session), reading: r}
}

func isColdHeader(v normalize.Value) bool {
	return v.Get("kind").String() == "header" && v.Has("sessionId") && v.Has("generation")
}

func (p *fileParser) Record(v normalize.Value) {
	switch {
	case isColdHeader(v):
		p.cold = true
	case !p.cold:
		p.Parser.Record(v)
	case v.Get("kind").String() == "event": // the other rows are indexes
		entry, err := normalize.Decode([]byte(v.Get("row.event_json").String()))
		if err != nil {
			p.reading.Fail(transcript.RecordError(err))
			return
		}
		p.Parser.Record(entry)
	}
}

// hasEarlierBackup reports whether OpenClaw has cut a transcript down to its last
// lines. It first copies the whole to ID.jsonl.bak.TIME.
func hasEarlierBackup(path string) bool {
	live, _, found := strings.Cut(path, ".jsonl")
	if !found {
		return false
	}
	backups := live + ".jsonl.bak."
	isBackup := strings.HasPrefix(path, backups)
	return slices.ContainsFunc(transcript.FilesIn(filepath.Dir(path), ""), func(other string) bool {
		return strings.HasPrefix(other, backups) && (!isBackup || other < path)
	})
}
