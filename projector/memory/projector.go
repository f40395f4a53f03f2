package memory

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/adapters/toolresult"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/projector/memory/statement"
	"github.com/hookledger/hookledger/taxonomy"
)

// Name is the projector's name.
const Name = recall.ProjectorName

const version = 7

// The tables only hold what each event says by itself, so the order of arrival
// cannot matter. What follows from them together is worked out by Load.
const schema = `
-- Each event that bears on memory. An irrelevant revision has no kind.
CREATE TABLE events (key TEXT PRIMARY KEY, rank INTEGER, kind TEXT, project TEXT, agent TEXT, session TEXT, turn TEXT,
	at INTEGER, captured INTEGER, seq INTEGER, prompt TEXT, detail TEXT);
CREATE INDEX events_by_project ON events (project, at);
CREATE INDEX events_by_session ON events (session, at);
CREATE INDEX prompts_by_capture ON events (captured) WHERE prompt != '';
-- The statements in a prompt, and what memory and dream events say.
CREATE TABLE notes (key TEXT, n INTEGER, scope TEXT, id TEXT, other TEXT, type TEXT, text TEXT, author TEXT,
	fingerprint TEXT, targets TEXT, kept INTEGER, PRIMARY KEY (key, n)) WITHOUT ROWID;
-- Sessions that another session started.
CREATE TABLE children (agent TEXT, session TEXT, key TEXT, parent TEXT, PRIMARY KEY (agent, session, key)) WITHOUT ROWID;
CREATE INDEX children_by_parent ON children (agent, parent);
CREATE INDEX children_by_key ON children (key);
-- What each memory.inject names, with the event that it answered, and how often each memory is named.
CREATE TABLE injections (key TEXT PRIMARY KEY, target TEXT, ids TEXT) WITHOUT ROWID;
CREATE INDEX injections_by_target ON injections (target);
CREATE TABLE uses (id TEXT PRIMARY KEY, n INTEGER) WITHOUT ROWID;
-- A sum over the events that gave notes or children: see Stamp.
CREATE TABLE stamp (sum INTEGER);
INSERT INTO stamp VALUES (0);
CREATE TABLE topics (scope TEXT, topic TEXT, text TEXT, PRIMARY KEY (scope, topic, text)) WITHOUT ROWID;
-- What newer would mean for older, were it said later.
CREATE TABLE pairs (scope TEXT, topic TEXT, older TEXT, newer TEXT, relation INTEGER,
	PRIMARY KEY (scope, topic, older, newer, relation)) WITHOUT ROWID`

// The most that is kept of one event.
const (
	maxTurnText   = 300
	maxSourceText = 4000 // of a prompt that gave a memory
	maxStatements = 16
)

// Options are the projector's settings. A change builds the projection again.
type Options struct {
	// Origins are the homes whose events count: the owner's own. They are matched
	// against each event's Author, and any other's are ignored.
	Origins []string
	// Embedder, which may be nil, adds vectors to the index.
	Embedder recall.Embedder
}

type projection struct{ Options }

// New returns the projector.
func New(o Options) projector.Publisher {
	o.Origins = slices.Compact(slices.Sorted(slices.Values(o.Origins)))
	return projection{o}
}

func (projection) Name() string { return Name }

func (p projection) Version() int {
	return int(xxhash.Sum64String(fmt.Sprint(version, statement.Version, recall.IndexVersion, p.Origins, p.embedderName())) >> 33)
}

func (p projection) embedderName() string {
	if p.Embedder == nil {
		return ""
	}
	return p.Embedder.Name()
}

func (projection) Init(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, schema+";"+formerSchema)
	return err
}

func (p projection) Apply(ctx context.Context, tx *sql.Tx, batch []envelope.HookEventEnvelope) error {
	apply, _ := p.Gather(ctx, tx)
	return apply(batch)
}

// Gather keeps the statements, and what has been read of each text, for a whole transaction.
func (p projection) Gather(ctx context.Context, tx *sql.Tx) (apply func([]envelope.HookEventEnvelope) error, finish func() error) {
	w := &writer{ctx: ctx, tx: tx, prepared: map[string]*sql.Stmt{}, comparer: statement.Comparer{}, crowded: map[[2]string]bool{}}
	return func(batch []envelope.HookEventEnvelope) error {
		for i := 0; i < len(batch) && w.err == nil; i++ {
			if e := &batch[i]; !e.Purged && (bears(e) || e.Revision > 0) && slices.Contains(p.Origins, e.Author()) {
				w.apply(e)
			}
		}
		if len(w.comparer) > maxReadings {
			clear(w.comparer)
		}
		return w.err
	}, func() error { return nil }
}

// maxReadings bounds the memory that a transaction's Comparer takes.
const maxReadings = 4096

// bears reports whether an event has anything to say to this projector.
func bears(e *envelope.HookEventEnvelope) bool {
	if e.Agent == taxonomy.Product {
		return strings.HasPrefix(string(e.Kind), "memory.") || strings.HasPrefix(string(e.Kind), "dream.")
	}
	return childOf(e) != "" || isOwnTurn(e)
}

func isOwnTurn(e *envelope.HookEventEnvelope) bool {
	switch e.Kind {
	case taxonomy.PromptSubmit, taxonomy.MessageAssistant, taxonomy.TurnEnd:
		return recall.SpeakerOf(e) == recall.OwnerSpeaks
	case taxonomy.ToolAfter:
		return changedFiles(e)
	default:
		return false
	}
}

// changedFiles reports whether a tool's result is that of an edit that was carried out.
func changedFiles(e *envelope.HookEventEnvelope) bool {
	t := e.Data.Tool
	toolresult.Correct(e.Agent, &t)
	writes := t.Class == taxonomy.ClassEdit || t.Class == taxonomy.ClassWrite
	wentWell := t.Error == "" && (t.Outcome == "" || t.Outcome == envelope.OK)
	return writes && wentWell && len(t.Paths) > 0
}

// parentOf returns the session that started the one that childOf gives.
func parentOf(e *envelope.HookEventEnvelope) string {
	if e.Kind == taxonomy.SessionStart {
		return e.ParentSessionID
	}
	return e.SessionID
}

// childOf returns the session that an event shows to be a subagent's. On some
// hosts its own prompts do not tell.
func childOf(e *envelope.HookEventEnvelope) string {
	switch {
	case e.Kind == taxonomy.SessionStart && e.ParentSessionID != "":
		return e.SessionID
	case (e.Kind == taxonomy.SubagentStart || e.Kind == taxonomy.SubagentEnd) && e.SubagentID != e.SessionID:
		return e.SubagentID
	}
	return ""
}

// gist returns what is kept of an event. One that does not bear on memory has no kind.
func gist(e *envelope.HookEventEnvelope) (kind taxonomy.Kind, prompt, detail string, notes []note) {
	switch d := &e.Data; {
	case !bears(e):
		return "", "", "", nil
	case e.Kind == taxonomy.MemoryInject:
		detail = strings.Join(d.Memory.IDs, " ")
	case e.Kind == taxonomy.MemorySummary:
		detail = Tidy(d.Memory.Text)
	case e.Agent == taxonomy.Product:
		notes, detail = productNotes(e), Tidy(d.Message)
	case childOf(e) != "":
	case e.Kind == taxonomy.ToolAfter:
		detail = textx.Head(strings.Join(d.Tool.Paths, "\n"), maxSourceText)
	default:
		prompt, detail = Clip(d.Prompt, maxTurnText), Clip(d.Response, maxTurnText)
		notes = statements(e)
		if len(notes) > 0 {
			prompt = Clip(d.Prompt, maxSourceText)
		}
	}
	return e.Kind, prompt, detail, notes
}

// statements returns what the rules find in an owner's prompt.
func statements(e *envelope.HookEventEnvelope) (notes []note) {
	if e.Data.Prompt == "" || e.Data.Memory.Exempt {
		return nil
	}
	found := statement.Extract(recall.StripNotes(e.Data.Prompt))
	for _, s := range found[:min(len(found), maxStatements)] {
		n := note{scope: recall.ScopeOf(e.Project, s.Global), typ: Type(s.Type), text: Tidy(s.Text), by: ByRules}
		n.id = idOf(n.scope, n.text)
		notes = append(notes, n)
	}
	return notes
}

func productNotes(e *envelope.HookEventEnvelope) []note {
	m := &e.Data.Memory
	n := note{
		scope: recall.ScopeOf(e.Project, m.Global), id: m.ID, other: m.Other, by: cmp.Or(Author(m.By), ByAgent),
		fingerprint: m.Fingerprint, targets: e.Data.Targets, kept: e.Data.Reason == keptReason,
	}
	switch {
	case e.Kind == taxonomy.MemoryAdd:
		n.text, n.typ = Tidy(m.Text), Type(m.Type)
		if n.text == "" {
			return nil
		}
		n.id = idOf(n.scope, n.text)
		if !slices.Contains(Types(), n.typ) {
			n.typ = Type(statement.Classify(n.text))
		}
	case e.Kind == taxonomy.MemoryClear && e.Data.Reason == clearAll:
		n.scope = ""
	}
	return []note{n}
}
