package cursor

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
)

// history is an adapters.HistorySource.
type history struct{}

func (history) Format() *adapters.History { return &historyFormat }

var historyFormat = adapters.History{
	Files:        historyFiles,
	SessionFiles: sessionFiles,
	Recognize:    isRecord,
	NewParser:    newParser,
	Text:         &textFormat,
	Unsupported:  databases,

	CountsAtTurnEnd: true,
}

func historyFiles(site adapters.Site) []string {
	return transcript.EachFolder(transcript.Join(site.Dir, "projects"), func(project string) []string {
		return slices.DeleteFunc(transcript.FilesBelow(filepath.Join(project, "agent-transcripts"), ".jsonl", ".txt"), isConverted)
	})
}

// isConverted reports whether a transcript in plain text has one in JSON beside it.
func isConverted(path string) bool {
	base, isText := strings.CutSuffix(path, ".txt")
	if !isText {
		return false
	}
	inOwnFolder := filepath.Join(base, filepath.Base(base)+".jsonl")
	return len(transcript.Existing(base+".jsonl"))+len(transcript.Existing(inOwnFolder)) > 0
}

func sessionFiles(site adapters.Site, id string) []string {
	return transcript.EachFolder(transcript.Join(site.Dir, "projects"), func(project string) []string {
		return transcript.Existing(filepath.Join(project, "agent-transcripts", id, id+".jsonl"))
	})
}

// databases lists the editor's database, and those of the CLI's chats that have no transcript.
func databases(site adapters.Site) (paths []string) {
	if site.Dir == "" {
		return nil
	}
	for _, settings := range [...]string{
		site.Path("XDG_CONFIG_HOME", ".config"),
		site.Path("APPDATA", "AppData/Roaming"),
		filepath.Join(site.Home, "Library", "Application Support"),
	} {
		paths = append(paths, transcript.Existing(filepath.Join(settings, "Cursor", "User", "globalStorage", "state.vscdb"))...)
	}
	transcribed := map[string]bool{}
	for _, path := range historyFiles(site) {
		transcribed[transcript.Stem(path)] = true
	}
	for _, path := range transcript.FilesBelow(filepath.Join(site.Dir, "chats"), "store.db") {
		chat := filepath.Base(filepath.Dir(path))
		if !transcribed[chat] {
			paths = append(paths, path)
		}
	}
	return paths
}

func isRecord(v normalize.Value) bool {
	isMessage := v.Has("role") && v.Has("message.content") && !v.Has("type")
	return isMessage || v.Get("type").String() == "turn_ended"
}

// parser reads Cursor's agent transcripts, which have no ids, times or results.
// Events are named by counting, so a transcript is always read from its start.
type parser struct {
	*transcript.Thread
	started bool
	count   int // of the messages and calls in this turn
}

func newParser(r *adapters.Reading) adapters.Parser {
	c := &parser{Thread: transcript.NewThread(r, transcript.Stem(r.Path))}
	c.Cwd, c.Routing.Platform = projectOf(r.Path), ""
	if dir := filepath.Dir(r.Path); filepath.Base(dir) == "subagents" {
		c.ParentSessionID = filepath.Base(filepath.Dir(dir))
	}
	return c
}

func (c *parser) Finish() { c.Reading.Finish() }

func (c *parser) Record(v normalize.Value) {
	var never time.Time
	content := v.Get("message.content")
	switch kind := v.Get("role", "type").String(); kind {
	case "user":
		text := content.Text()
		if query, found := transcript.Element(text, "user_query"); found {
			text = query
		} else if text == "" || strings.HasPrefix(text, "<") && strings.HasSuffix(strings.TrimSpace(text), ">") {
			return // context that Cursor added
		}
		// Older versions do not mark the end of a turn.
		c.Reply.Last = c.Reply.Text != ""
		c.start(text)
		c.Settle()
		c.Next(strconv.Itoa(c.Turns+1) + "-" + transcript.MadeUpID(never, text))
		c.count = 0
		c.Ask(c.TurnID, never, text)
	case "assistant":
		c.start(content.Text())
		// Where it has hidden the model's reasoning, Cursor leaves a mark.
		c.Say(c.nextID(), never, strings.TrimSpace(strings.ReplaceAll(content.Text(), "[REDACTED]", "")), false)
		for block := range content.Elements() {
			if block.Get("type").String() == "tool_use" {
				c.Call(c.nextID(), never, adapters.Tool(block.Get("name").String(), "", block.Get("input")))
			}
		}
	case "turn_ended":
		if c.Open {
			c.End(never, common.Outcome(v.Get("status").String()), envelope.Error{Message: common.Message(v.Get("error"))})
		}
	default:
		c.Reading.Unknown(kind)
	}
}

// start starts the session at its first text, which names it if nothing else does.
func (c *parser) start(text string) {
	if !c.started {
		c.started = true
		c.SessionID = cmp.Or(transcript.Stem(c.Reading.Path), transcript.MadeUpID(time.Time{}, text))
		c.Start(time.Time{}, "")
	}
}

func (c *parser) nextID() string {
	c.count++
	return strconv.Itoa(c.count)
}
