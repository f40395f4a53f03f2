package hermes

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/normalize"
)

// history is an adapters.HistorySource.
type history struct{}

func (history) Format() *adapters.History { return &historyFormat }

var historyFormat = adapters.History{
	Files:     func(site adapters.Site) []string { return inEachProfile(site, sessionFiles) },
	Recognize: func(v normalize.Value) bool { return isExport(v) || isSnapshot(v) || isLogLine(v) },
	NewParser: newFileParser,
	Databases: func(site adapters.Site) []string { return inEachProfile(site, stateDatabase) },
	Database:  &database,
}

// inEachProfile joins what list gives for Hermes's folder and for each profile's, active or not.
func inEachProfile(site adapters.Site, list func(dir string) []string) []string {
	if site.Dir == "" {
		return nil
	}
	root := rootFolder(site.User)
	return append(list(root), transcript.EachFolder(filepath.Join(root, "profiles"), list)...)
}

func stateDatabase(dir string) []string { return transcript.Existing(filepath.Join(dir, "state.db")) }

func sessionFiles(dir string) []string {
	dir = filepath.Join(dir, "sessions")
	return slices.Concat(transcript.FilesIn(dir, ".jsonl"), snapshotsIn(dir))
}

func snapshotsIn(dir string) []string {
	return slices.DeleteFunc(transcript.FilesIn(dir, ".json"), func(path string) bool {
		return !strings.HasPrefix(filepath.Base(path), "session_")
	})
}

// isExport reports whether a record is a line of "hermes sessions export": a
// session's row, with the rows of its messages.
func isExport(v normalize.Value) bool {
	isSession := v.Has("started_at") || v.Has("source")
	return isSession && v.Has("id") && v.Get("messages").IsArray()
}

// A fileParser reads an export, a snapshot or a gateway's log.
type fileParser struct {
	reading *adapters.Reading
	// An export may have a session before its parent, so children wait for the end.
	parents  map[string]*session
	children []*session
	log      []normalize.Value
}

func newFileParser(r *adapters.Reading) adapters.Parser {
	return &fileParser{reading: r, parents: map[string]*session{}}
}

func (f *fileParser) Record(v normalize.Value) {
	f.reading.Offset = 0 // any record may depend on any other, so reading never resumes in the middle
	switch {
	case isExport(v):
		s := sessionOfRow(v, slices.Collect(v.Get("messages").Elements()))
		f.parents[s.id] = s.outline()
		if s.parentID == "" {
			s.emit(f.reading)
		} else {
			f.children = append(f.children, s)
		}
	case isSnapshot(v):
		readSessionFile(f.reading, v.Get("session_id").String(), v, slices.Collect(v.Get("messages").Elements()))
	case v.Has("role"):
		f.log = append(f.log, v)
	default:
		f.reading.Unknown(v.Get("type").String())
	}
}

func (f *fileParser) Finish() {
	f.reading.Offset = 0
	for _, s := range f.children {
		s.relateTo(f.parents[s.parentID])
		s.emit(f.reading)
	}
	if len(f.log) > 0 {
		readLog(f.reading, f.log)
	}
}
