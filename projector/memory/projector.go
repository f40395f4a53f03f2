package memory

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/projector/memory/statement"
	"github.com/hookledger/hookledger/veto"
)

// Name is the projector's name.
const Name = recall.ProjectorName

const version = 12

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
	tier TEXT, score INTEGER, fingerprint TEXT, targets TEXT, reason TEXT, PRIMARY KEY (key, n)) WITHOUT ROWID;
-- Sessions that another session started.
CREATE TABLE children (agent TEXT, session TEXT, key TEXT, parent TEXT, PRIMARY KEY (agent, session, key)) WITHOUT ROWID;
CREATE INDEX children_by_parent ON children (agent, parent);
CREATE INDEX children_by_key ON children (key);
-- What each memory.inject names, with the event that it answered, and how often each memory is named.
CREATE TABLE injections (key TEXT PRIMARY KEY, target TEXT, ids TEXT) WITHOUT ROWID;
CREATE INDEX injections_by_target ON injections (target);
CREATE TABLE uses (id TEXT PRIMARY KEY, n INTEGER) WITHOUT ROWID;
-- A sum over the events that gave notes or children, and over links and recovered wordings: see Stamp.
CREATE TABLE stamp (sum INTEGER);
INSERT INTO stamp VALUES (0)`

// The most that is kept of one event.
const (
	maxTurnText   = 300
	maxSourceText = 4000 // of a prompt that gave a memory
	maxCommand    = 200
)

// Options are the projector's settings. A change builds the projection again.
type Options struct {
	// Origins are the homes whose events count: the owner's own. They are matched
	// against each event's Author, and any other's are ignored.
	Origins []string
	// Embedder, which may be nil, adds vectors to the index.
	Embedder recall.Embedder
	// Headless also learns from runs that no person drove.
	Headless bool
	// ShownFile, which may be empty, names the notices that need not be published again. No table depends on it.
	ShownFile string
	// VetoRules are the user's own. No lesson has a command that breaks one of them, or a built-in rule.
	VetoRules []veto.CustomRule
}

type projection struct{ Options }

// New returns the projector.
func New(o Options) projector.Publisher {
	o.Origins = slices.Compact(slices.Sorted(slices.Values(o.Origins)))
	return projection{o}
}

func (projection) Name() string { return Name }

func (p projection) Version() int {
	settings := fmt.Sprint(version, statement.Version, recall.IndexVersion, p.Origins, p.embedderName(), p.Headless, p.VetoRules)
	return int(xxhash.Sum64String(settings)>>33) ^ builtin.TraitsVersion()
}

func (p projection) embedderName() string {
	if p.Embedder == nil {
		return ""
	}
	return p.Embedder.Name()
}

func (projection) Init(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, strings.Join([]string{schema, formerSchema, pairsSchema, linksSchema, wordingSchema, callsSchema}, ";"))
	return err
}

func (p projection) Apply(ctx context.Context, tx *sql.Tx, batch []envelope.HookEventEnvelope) error {
	return projector.ApplyOnce(ctx, p, tx, batch)
}

// Gather keeps the prepared statements and the parsed texts for a whole transaction.
func (p projection) Gather(ctx context.Context, tx *sql.Tx) (apply func([]envelope.HookEventEnvelope) error, finish func() error) {
	w := newWriter(ctx, tx, &p.Options)
	return func(batch []envelope.HookEventEnvelope) error {
		for i := 0; i < len(batch) && w.Err == nil; i++ {
			if e := &batch[i]; p.accepts(e) {
				w.apply(e)
			}
		}
		if len(w.comparer) > maxCachedTexts {
			clear(w.comparer)
		}
		return w.Err
	}, w.finish
}

// accepts reports whether an event is stored. A revision always is, as it may replace a relevant event.
func (p projection) accepts(e *envelope.HookEventEnvelope) bool {
	if e.Purged {
		return false
	}
	matters := isRelevant(e) || bearsOnLessons(e) || e.Revision > 0
	return matters && slices.Contains(p.Origins, e.Author())
}

// maxCachedTexts bounds the memory that a transaction's Comparer takes.
const maxCachedTexts = 4096
