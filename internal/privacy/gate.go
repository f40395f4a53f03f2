// Package privacy remembers what a home has withheld, so that it stays out
// whichever way it comes later.
//
// A hook that fires during a pause, or where capture is off, records nothing,
// but the host's transcript goes on, and so does the agent's context. A home
// therefore keeps the times of its pauses, and marks on the sessions concerned.
// Marks are times and hashes of ids, never content.
//
// With them a Gate keeps out the events of a pause, the content of the rest of a
// turn that a pause fell in, and any later summary or title of such a session.
// It cannot tell when the model repeats something in a later turn's own words.
package privacy

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/taxonomy"
)

type event = envelope.HookEventEnvelope

// A Gate judges events by what one home has withheld. It keeps what it has read,
// so make one for each hook, batch or import. It must see a session's events in
// order, and is not safe for concurrent use.
type Gate struct {
	// Home is the home's folder. If it is empty, nothing is withheld or remembered.
	Home string
	// Owner is the home's user. Another user's sessions have marks of their own.
	Owner string
	// MayWrite, if set, is asked before a mark is stored.
	MayWrite func() bool

	pauses     []pause
	pausesRead bool
	sessions   map[sessionName]*marks
	copied     map[string]bool // by turn id: whether it is a paused turn of any session
	err        error
}

type sessionName struct{ user, agent, id string }

// cacheSize bounds the memory that an import of any length takes.
const cacheSize = 10_000

// Err returns the first failure to read or store what is remembered. Events that
// could not be judged were kept out.
func (g *Gate) Err() error { return g.err }

func (g *Gate) fail(err error) {
	if g.err == nil {
		g.err = err
	}
}

// IsOwners reports whether an event is the owner's, and so subject to the
// owner's pauses and to the files on this machine.
func (g *Gate) IsOwners(e *event) bool { return e.User == "" || e.User == g.Owner }

func (g *Gate) concerns(e *event) bool { return g.Home != "" && e.Agent != taxonomy.Product }

// marksOf returns the marks on a session of e's user and agent.
func (g *Gate) marksOf(e *event, session string) *marks {
	name := sessionName{agent: e.Agent, id: session}
	if !g.IsOwners(e) {
		name.user = e.User
	}
	if m, ok := g.sessions[name]; ok {
		return m
	}
	if g.sessions == nil || len(g.sessions) >= cacheSize {
		g.sessions = map[sessionName]*marks{}
	}
	m, err := readMarks(filepath.Join(marksDir(g.Home), hash(name.user, name.agent, name.id)))
	if err != nil {
		g.fail(err)
		m.all = []mark{{Type: markActive, Subject: noSubject}} // all of the session is then a span
	}
	g.sessions[name] = m
	return m
}

// remember adds a mark, unless one of its type and subject is there already.
func (g *Gate) remember(m *marks, added mark) {
	if !m.has(added.Type, added.Subject, endless) {
		g.add(m, added)
	}
}

func (g *Gate) add(m *marks, added mark) {
	m.all = append(m.all, added)
	if g.mayWrite() {
		g.fail(m.store(added))
	}
}

func (g *Gate) mayWrite() bool { return g.MayWrite == nil || g.MayWrite() }

// allPauses returns the home's pauses, which it reads once.
func (g *Gate) allPauses() []pause {
	if !g.pausesRead {
		pauses, err := readPauses(g.Home)
		if err != nil {
			g.fail(err)
			pauses = []pause{{}} // which covers all time
		}
		g.pauses, g.pausesRead = pauses, true
	}
	return g.pauses
}

// pauseDuring returns the latest pause that overlaps the time from start to end.
func (g *Gate) pauseDuring(start, end time.Time) (pause, bool) {
	for _, p := range slices.Backward(g.allPauses()) {
		if p.overlaps(start, end) {
			return p, true
		}
	}
	return pause{}, false
}

// notePaused remembers that an event fell in a pause.
func (g *Gate) notePaused(m *marks, e *event, p pause) {
	if !isPartOfTurn(e.Kind) && e.Kind != taxonomy.CompactAfter {
		return
	}
	subject, at := p.subject(), e.OccurredAt.UnixMilli()
	// A turn's tokens and a compaction follow its end, and begin no other.
	followsTurn := e.Kind == taxonomy.TurnUsage || e.Kind == taxonomy.CompactAfter
	spans := m.spans()
	i := slices.IndexFunc(spans, func(s span) bool { return s.pause == subject })
	begins := i < 0 || !followsTurn && at >= spans[i].until
	if begins {
		g.add(m, mark{markActive, subject, at})
	}
	if endsTurn(e) || begins && followsTurn {
		g.endSpans(m, at+1)
	}
	if isPartOfTurn(e.Kind) {
		g.noteWithin(m, e)
	}
}

// endSpans ends the spans that began before a time and have no end yet.
func (g *Gate) endSpans(m *marks, at int64) {
	for _, s := range m.spans() {
		if s.until == endless && s.latest < at {
			g.add(m, mark{markOver, s.pause, at})
		}
	}
}

// noteWithin remembers an event's turn and subagent, which may outlast the span.
func (g *Gate) noteWithin(m *marks, e *event) {
	at := e.OccurredAt.UnixMilli()
	if beginsTurn(e) {
		at = 0 // so all of it, by whichever clock
	}
	if e.SubagentID != "" {
		g.remember(m, mark{markWithin, hash("subagent", e.SubagentID), at})
	}
	if e.TurnID == "" || m.has(markWithin, hash("turn", e.TurnID), endless) {
		return
	}
	g.add(m, mark{markWithin, hash("turn", e.TurnID), at})
	g.withholdFromForks(e)
}

// withholdFromForks keeps out the copies that other sessions have of an event's turn.
func (g *Gate) withholdFromForks(e *event) {
	path, named := g.turnPath(e)
	if named && g.mayWrite() {
		g.fail(fsx.WriteFile(path, nil))
	}
}

// isWithin reports whether an event's turn or subagent has seen withheld content.
func isWithin(m *marks, e *event) bool {
	at := e.OccurredAt.UnixMilli()
	if e.TurnID != "" && m.has(markWithin, hash("turn", e.TurnID), at) {
		return true
	}
	return e.SubagentID != "" && m.has(markWithin, hash("subagent", e.SubagentID), at)
}

// turnPath names the file that says that a turn was withheld, in whichever session.
// A short id, such as a number, is no more than a place in its own session.
func (g *Gate) turnPath(e *event) (path string, ok bool) {
	const shortestRandomID = 16
	if len(e.TurnID) < shortestRandomID {
		return "", false
	}
	return filepath.Join(marksDir(g.Home), hash("turn", e.Agent, e.TurnID)), true
}

// isCopied reports whether an event is a fork's copy of a withheld turn. Some
// hosts give such copies the time of the fork.
func (g *Gate) isCopied(m *marks, e *event) bool {
	copied, ok := g.copied[e.TurnID]
	if !ok {
		if g.copied == nil || len(g.copied) >= cacheSize {
			g.copied = map[string]bool{}
		}
		path, named := g.turnPath(e)
		copied = named && fsx.MayExist(path)
		g.copied[e.TurnID] = copied
	}
	if !copied {
		return false
	}
	turn := hash("turn", e.TurnID)
	isOriginal := m.has(markWithin, turn, endless) || m.has(markOff, turn, endless)
	return !isOriginal
}

// afterPause judges an event that did not itself fall in a pause.
func (g *Gate) afterPause(m *marks, e *event) hookledger.Capture {
	at := e.OccurredAt.UnixMilli()
	if e.ParentSessionID != "" && g.marksOf(e, e.ParentSessionID).inSpan(at) {
		g.remember(m, mark{markActive, noSubject, at}) // its task comes from the withheld turn
	}
	if g.teammateRepeatsPurged(e, at) {
		dropRepeats(e)
	}
	if len(m.all) == 0 {
		return hookledger.CaptureFull
	}
	if m.knowsWithheld(at) || m.repeatsPurged(e, at) {
		dropRepeats(e)
	}
	if !isPartOfTurn(e.Kind) {
		return hookledger.CaptureFull
	}
	within := isWithin(m, e)
	if !within && beginsTurn(e) {
		g.endSpans(m, at)
	}
	if !m.inSpan(at) {
		if within {
			return hookledger.CaptureMetadata
		}
		return hookledger.CaptureFull
	}
	if !beginsTurn(e) {
		g.noteWithin(m, e)
	}
	if endsTurn(e) {
		g.endSpans(m, at+1)
	}
	return hookledger.CaptureMetadata
}

// dropRepeats removes what a host may repeat of earlier turns: a compaction's
// summary, a title, and its payload, unless that is about one tool call.
func dropRepeats(e *event) {
	if e.Data.Tool.Name == "" {
		e.Raw, e.Blob = nil, envelope.Blob{}
	}
	if !isPartOfTurn(e.Kind) {
		e.Data.Title, e.Data.Message, e.Data.Error.Input = "", "", ""
	}
}

// isPartOfTurn tells the events of one turn from those about a whole session.
func isPartOfTurn(kind taxonomy.Kind) bool {
	switch kind {
	case taxonomy.PromptSubmit, taxonomy.MessageAssistant, taxonomy.TurnEnd, taxonomy.TurnUsage,
		taxonomy.ToolBefore, taxonomy.ToolAfter, taxonomy.PermissionRequest,
		taxonomy.SubagentStart, taxonomy.SubagentEnd:
		return true
	default:
		return false
	}
}

// beginsTurn reports whether the user has spoken. Some hosts send a whole turn at once.
func beginsTurn(e *event) bool {
	wholeTurn := e.Kind == taxonomy.TurnEnd && e.Data.Prompt != ""
	isSubagents := e.SubagentID != "" || e.ParentSessionID != ""
	return !isSubagents && (e.Kind == taxonomy.PromptSubmit || wholeTurn)
}

func endsTurn(e *event) bool { return e.SubagentID == "" && e.Kind == taxonomy.TurnEnd }
