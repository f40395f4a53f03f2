package importer

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

// hooks is what the hooks recorded of a session, without its content.
type hooks struct {
	records []*record
	turns   []*hookTurn
	byTurn  map[string]*hookTurn
	byCall  map[string][]*record
	bounds  []*record // the events that are about no one turn
	current *hookTurn

	captured    time.Time // when a hook last fired
	closed      bool      // that was for the end of the session
	counted     bool      // some hook counted tokens
	transcripts []string  // the paths that this origin's hooks gave
	where       event     // the first event's place and owner

	// What matching has found so far.
	read     map[string]*readTurn
	previous *hookTurn          // the twin of the transcript's latest matched turn
	calls    map[callOf]*record // a recorded side of each of the transcript's calls
	anchor   time.Time          // when the latest matched event happened
}

// A record is one event that a hook recorded.
type record struct {
	key              string
	kind             taxonomy.Kind
	subagent, callID string
	at               time.Time
	signature        signature
	has              parts
	turn             *hookTurn
	tokens           int64
	denied, matched  bool
	succeeded        bool // it is the result of a call that went well
}

// A hookTurn is a turn as the hooks saw it. It has no prompt if they were wired
// in the middle of it, or if the host fires none.
type hookTurn struct {
	id          string
	prompt      *record
	records     []*record
	first, last time.Time
	captured    time.Time

	counted, partial, ended bool
	hasCalls                bool
	taken                   bool // by one of the transcript's turns
}

func (h *hooks) observe(e *event, own bool) {
	if len(h.records) == 0 {
		h.byTurn, h.byCall = map[string]*hookTurn{}, map[string][]*record{}
		h.read, h.calls = map[string]*readTurn{}, map[callOf]*record{}
		h.anchor = e.OccurredAt.Add(-time.Millisecond)
	}
	if h.where.Project == "" {
		h.where = event{Project: e.Project, Cwd: e.Cwd, Git: e.Git}
	}
	r := &record{
		key: strings.Clone(e.IdempotencyKey), kind: taxonomy.Kind(strings.Clone(string(e.Kind))),
		subagent: strings.Clone(e.SubagentID), callID: strings.Clone(e.Data.Tool.CallID),
		at: e.OccurredAt, signature: signatureOf(e), has: partsOf(e), denied: e.Data.Veto.Decision == envelope.Deny,
		succeeded: e.Data.Tool.Outcome == envelope.OK, tokens: e.Data.Usage.Tokens(),
	}
	h.records = append(h.records, r)
	h.captured = e.CapturedAt
	h.closed = e.Kind == taxonomy.SessionEnd
	if path := e.Data.Transcript; own && path != "" && !slices.Contains(h.transcripts, path) {
		h.transcripts = append(h.transcripts, strings.Clone(path))
	}
	switch e.Kind {
	case taxonomy.SessionStart, taxonomy.SessionEnd, taxonomy.CompactAfter, taxonomy.SubagentStart, taxonomy.SubagentEnd:
		// A resumption is not the start, which came before the hooks were wired.
		resumes := e.Kind == taxonomy.SessionStart && (e.Data.Reason == "resume" || e.Data.Reason == "compact")
		if !resumes {
			h.bounds = append(h.bounds, r)
		}
		if e.Kind == taxonomy.SubagentStart && e.TurnID != "" {
			h.turnOf(e).add(r, e)
		}
	case taxonomy.PromptSubmit, taxonomy.MessageAssistant, taxonomy.ToolBefore, taxonomy.ToolAfter, taxonomy.TurnEnd, taxonomy.TurnUsage:
		h.turnOf(e).add(r, e)
		h.counted = h.counted || e.Kind == taxonomy.TurnUsage
		if r.callID != "" {
			h.byCall[r.callID] = append(h.byCall[r.callID], r)
		}
	default:
	}
}

func (h *hooks) turnOf(e *event) *hookTurn {
	turn := h.byTurn[e.TurnID]
	if e.TurnID == "" && e.Kind != taxonomy.PromptSubmit {
		turn = h.current
	}
	if turn == nil {
		turn = &hookTurn{id: strings.Clone(e.TurnID), first: e.OccurredAt}
		h.turns = append(h.turns, turn)
		if turn.id != "" {
			h.byTurn[turn.id] = turn
		}
	}
	h.current = turn
	return turn
}

func (t *hookTurn) add(r *record, e *event) {
	r.turn = t
	if e.Kind == taxonomy.PromptSubmit && t.prompt == nil {
		t.prompt = r
	}
	t.records = append(t.records, r)
	t.last, t.captured = e.OccurredAt, e.CapturedAt
	t.counted = t.counted || e.Kind == taxonomy.TurnUsage
	t.ended = t.ended || e.Kind == taxonomy.TurnEnd
	t.hasCalls = t.hasCalls || e.Kind == taxonomy.ToolBefore
	t.partial = t.partial || e.Partial
}

// cover reports whether the hooks have an event that matches none of theirs in
// another form: a turn's tokens in other counts, a denied call without a result, or a script's calls.
func (h *hooks) cover(it *item) bool {
	if it.isHookedScript() {
		return true
	}
	switch it.e.Kind {
	case taxonomy.TurnUsage:
		turn := it.turn.hooked()
		turnCounted := turn != nil && turn.counted
		return turnCounted || it.e.TurnID == "" && h.counted
	case taxonomy.ToolAfter:
		before := h.calls[callOfItem(it)]
		return before != nil && before.denied
	default:
		return false
	}
}

// isHookedScript reports whether an item is a script in a turn whose calls the hooks recorded.
func (it *item) isHookedScript() bool {
	turn := it.turn.hooked()
	return it.script && turn != nil && turn.hasCalls
}

// fit makes an event that is to be added agree with the recorded ones round it.
// Its key stays as it is.
func (h *hooks) fit(it *item) {
	if len(h.records) == 0 {
		return
	}
	e := it.e
	if other := h.calls[callOfItem(it)]; other != nil {
		e.Data.Tool.CallID = other.callID
	}
	if e.Project == "" {
		e.Project, e.Cwd, e.Git.Worktree = h.where.Project, cmp.Or(e.Cwd, h.where.Cwd), h.where.Git.Worktree
	}
	turn := it.turn.hooked()
	if turn != nil && !it.turn.unique {
		e.TurnID = turn.id
	}
	e.Trace = envelope.NewTrace(e, "")
	if turn != nil && turn.partial {
		*e = e.MetadataOnly()
	}
}
