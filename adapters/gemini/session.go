package gemini

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"

	"github.com/hookledger/hookledger/normalize"
)

// An opening is how a chat begins. One that "gemini --session-file" made has a note that
// names its source, and then a copy of the source's messages under their own times.
type opening struct {
	seen      bool // the header, or a message in its place
	started   time.Time
	startHeld bool // until the first message shows whether the chat has a source
	imported  bool
	pastCopy  bool
}

func (g *parser) header(v normalize.Value) {
	g.Reading.Keep("header")
	g.SessionID = v.Get("sessionId").String()
	g.Cwd = cmp.Or(projectOf(g.Reading.Path, v.Get("projectHash").String()), v.Get("directories.0").String())
	g.opening.seen, g.opening.started = true, v.Get("startTime").Time()
	if v.Get("kind").String() == "subagent" {
		parent := parentOf(g.Reading.Path, g.SessionID)
		if parent != "" {
			g.SessionID, g.SubagentID, g.Nested = parent, g.SessionID, true
			return
		}
		g.Routing.Headless = true // its prompts are an agent's
	}
	g.opening.startHeld = !g.Reading.Muted
}

func (g *parser) start() {
	if g.opening.startHeld {
		g.opening.startHeld = false
		g.Start(g.opening.started, "")
	}
}

// followImport marks the events of a message as replayed if it is a copy. It reports
// whether the message is to be read, which a copy that is written once more is not.
func (g *parser) followImport(message normalize.Value, at time.Time) bool {
	if !g.opening.seen {
		g.opening.seen, g.Cwd = true, projectOf(g.Reading.Path, "")
	}
	source, isNote := strings.CutPrefix(message.Get("content").String(), "Imported session from ")
	if isNote && message.Get("type").String() == "info" {
		g.Reading.Keep("source")
		g.opening.imported, g.ForkedFrom = true, g.sessionAt(source)
		return false
	}
	g.start()
	if !g.opening.imported {
		return true
	}
	copied := at.Before(g.opening.started)
	if copied && g.opening.pastCopy {
		return false
	}
	if copied != g.Replayed {
		g.endIfAnswered()
		g.Replay(copied)
		g.said = nil
	}
	g.opening.pastCopy = !copied
	return true
}

// sessionAt returns the id of the chat at a path that the user gave, or "" if it is gone.
func (g *parser) sessionAt(path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(g.Cwd, path)
	}
	return sessionIn(head(path, 4096))
}
