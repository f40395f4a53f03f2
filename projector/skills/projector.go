package skills

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/projector/memory/statement"
	"github.com/hookledger/hookledger/taxonomy"
)

// Name is the projector's name.
const Name = "skills"

const (
	version    = 4
	maxPrompt  = 300
	maxCommand = 400 // a longer one is a script for the occasion
)

// Each row holds what one event says by itself, so the order of arrival cannot matter.
var schema = fmt.Sprintf(`
-- A key is in one session only. With the session's hash before it, a batch's keys share a few pages of the index.
CREATE TABLE steps (key TEXT, rank INTEGER, kind INTEGER, project TEXT, session TEXT, at INTEGER, seq INTEGER, text TEXT, dir TEXT,
	hash INTEGER, UNIQUE (hash, key));
CREATE INDEX steps_by_project ON steps (project, at);
CREATE TABLE records (key TEXT PRIMARY KEY, rank INTEGER, kind TEXT, id TEXT, project TEXT, dir TEXT, author TEXT, at INTEGER,
	targets TEXT, text TEXT, fingerprint TEXT);
-- The finished turns among the steps up to a rowid, so that the gate's cost does not grow with history.
CREATE TABLE turns (project TEXT PRIMARY KEY, n INTEGER);
CREATE TABLE counted (last_step INTEGER);
INSERT INTO counted VALUES (0);
CREATE TRIGGER recount_turn AFTER UPDATE ON steps WHEN old.rowid <= (SELECT last_step FROM counted) BEGIN
	UPDATE turns SET n = n - 1 WHERE project = old.project AND old.kind = %[1]d;
	INSERT INTO turns SELECT new.project, 1 WHERE new.kind = %[1]d ON CONFLICT DO UPDATE SET n = n + 1;
END`, stepTurnEnd)

const (
	putStep = `INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
		SET rank = excluded.rank, kind = excluded.kind, project = excluded.project, session = excluded.session,
			at = excluded.at, seq = excluded.seq, text = excluded.text, dir = excluded.dir
		WHERE excluded.rank > rank`
	putRecord = `INSERT OR REPLACE INTO records SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11
		WHERE NOT EXISTS (SELECT 1 FROM records WHERE key = ?1 AND rank >= ?2)`
)

type projection struct {
	own, trusted []string
}

// Options are the projector's settings. A change builds the projection again.
type Options struct {
	// Origin is the home whose sessions are learned from.
	Origin string
	// Earlier are origins that the home has taken over. They count like Origin.
	Earlier []string
	// Trusted are other homes whose skill events count too. Like Origin, they are
	// matched against each event's Author.
	Trusted []string
}

// New returns the projector.
func New(o Options) projector.Publisher {
	own := append([]string{o.Origin}, o.Earlier...)
	return projection{slices.Sorted(slices.Values(own)), slices.Sorted(slices.Values(o.Trusted))}
}

func (projection) Name() string { return Name }

func (p projection) Version() int {
	settings := fmt.Sprint(version, statement.Version, p.own, p.trusted, recall.IndexVersion)
	return int(xxhash.Sum64String(settings)>>33) ^ builtin.TraitsVersion()
}

func (projection) Init(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, schema)
	return err
}

func (p projection) Apply(ctx context.Context, tx *sql.Tx, batch []envelope.HookEventEnvelope) error {
	return projector.ApplyOnce(ctx, p, tx, batch)
}

// Gather keeps the prepared statements for a whole transaction.
func (p projection) Gather(ctx context.Context, tx *sql.Tx) (apply func([]envelope.HookEventEnvelope) error, finish func() error) {
	w := projector.NewWriter(ctx, tx)
	return func(batch []envelope.HookEventEnvelope) error {
		for i := range batch {
			p.write(w, &batch[i])
		}
		return w.Err
	}, func() error { return countTurns(w) }
}

// countTurns counts those among the new steps. A trigger would send each step through a temporary table.
func countTurns(w *projector.Writer) error {
	w.Exec(`INSERT INTO turns SELECT project, count(*) FROM steps NOT INDEXED
		WHERE rowid > (SELECT last_step FROM counted) AND kind = ? GROUP BY project
		ON CONFLICT DO UPDATE SET n = n + excluded.n`, int(stepTurnEnd))
	w.Exec(`UPDATE counted SET last_step = (SELECT coalesce(max(rowid), 0) FROM steps)`)
	return w.Flush()
}

func (p projection) write(w *projector.Writer, e *envelope.HookEventEnvelope) {
	switch {
	case e.Purged:
	case p.isProductEvent(e, taxonomy.MemoryForget):
		w.Exec(putRecord, e.IdempotencyKey, projector.Rank(e), string(e.Kind), "", e.Project, "", "",
			e.OccurredAt.UnixMilli(), "", "", e.Data.Memory.Fingerprint)
	case p.isProductEvent(e, "skill"):
		s := &e.Data.Skill
		w.Exec(putRecord, e.IdempotencyKey, projector.Rank(e), string(e.Kind), s.ID, e.Project, e.Cwd, s.By,
			e.OccurredAt.UnixMilli(), strings.Join(e.Data.Targets, " "), textOf(e), s.Fingerprint)
	case p.isStep(e):
		kind, text, dir := stepOf(e)
		sessionHash := int32(xxhash.Sum64String(e.SessionID))
		w.Insert(putStep, e.IdempotencyKey, projector.Rank(e), int(kind), e.Project, e.Agent+" "+e.SessionID,
			e.OccurredAt.UnixMilli(), e.Seq, text, dir, int(sessionHash))
	}
}

// isProductEvent reports whether an event is of a kind or family of the product's, from this home or a trusted one.
func (p projection) isProductEvent(e *envelope.HookEventEnvelope, family taxonomy.Kind) bool {
	if e.Agent != taxonomy.Product || !e.Kind.In(family) {
		return false
	}
	return slices.Contains(p.own, e.Author()) || slices.Contains(p.trusted, e.Author())
}

// isStep reports whether an event of an agent in this home gets a row of the steps table.
func (p projection) isStep(e *envelope.HookEventEnvelope) bool {
	switch e.Kind {
	case taxonomy.PromptSubmit, taxonomy.TurnEnd, taxonomy.ToolAfter:
		return e.Agent != taxonomy.Product && slices.Contains(p.own, e.Author())
	default:
		return false
	}
}

// textOf returns a skill's text, with today's name for its project. Agents are told to use it only there.
func textOf(e *envelope.HookEventEnvelope) string {
	text := textx.Head(e.Data.Skill.Text, maxFileBytes+1)
	for _, former := range e.FormerProjects {
		text = renameProject(text, former, e.Project)
	}
	return text
}

// Publish writes the index from which recall names the approved skills.
func (projection) Publish(ctx context.Context, tx *sql.Tx, dir string) error {
	skills, err := ListApproved(ctx, tx)
	if err != nil {
		return err
	}
	entries := map[string][]recall.Entry{}
	for _, s := range skills {
		// It is recalled in its own project only, where the words that say so would match any prompt.
		text := textx.OneLine(s.Name+": "+strings.TrimPrefix(s.Description, descriptionPrefix(s.Project)), 400)
		entries[s.Project] = append(entries[s.Project], recall.Entry{ID: s.ID, Type: "skill", Text: text, Date: s.At})
	}
	return recall.Publish(dir, entries)
}
