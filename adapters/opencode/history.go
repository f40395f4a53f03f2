package opencode

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/normalize"
)

// history is an adapters.HistorySource.
type history struct{}

func (history) Format() *adapters.History { return &historyFormat }

var historyFormat = adapters.History{
	Files:      storedSessions,
	Companions: messageFiles,
	Recognize:  func(v normalize.Value) bool { return isExport(v) || isStoredSession(v) },
	NewParser:  func(r *adapters.Reading) adapters.Parser { return fileParser{r} },
	Databases:  databases,
	Database:   &database,

	Unsupported: goDatabases,
}

// dataFolder returns OpenCode's folder of data, which is apart from its settings,
// or "" if there is no home folder.
func dataFolder(site adapters.Site) string {
	dir := filepath.Join(site.Path("XDG_DATA_HOME", ".local/share"), "opencode")
	if !filepath.IsAbs(dir) {
		return ""
	}
	return dir
}

// goDatabases lists the databases of the program in Go that OpenCode was until mid-2025.
// It kept one in each folder that it ran in, so only the home's and the current one's are found.
func goDatabases(site adapters.Site) (paths []string) {
	current, _ := os.Getwd() // it may be gone
	for _, dir := range slices.Compact([]string{site.Home, current}) {
		paths = append(paths, transcript.Existing(transcript.Join(dir, ".opencode", "opencode.db"))...)
	}
	return paths
}

func isExport(v normalize.Value) bool { return v.Has("info.id") && v.Get("messages").IsArray() }

// A fileParser reads one session from each record: what "opencode export" prints,
// or a session's file in the JSON storage.
type fileParser struct{ *adapters.Reading }

func (f fileParser) Record(v normalize.Value) {
	f.Checkpoint()
	switch {
	case isExport(v):
		p := startSession(f.Reading, v.Get("info"), origin{})
		for m := range v.Get("messages").Elements() {
			p.message(newMessage(m.Get("info.id").String(), m.Get("info"), slices.Collect(m.Get("parts").Elements())))
		}
		p.close()
	case isStoredSession(v):
		readStoredSession(f.Reading, v)
	default:
		f.Unknown(v.Get("type").String())
	}
}
