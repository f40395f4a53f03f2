package skills

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/taxonomy"
)

// Name is the projector's name.
const Name = "skills"

const (
	version    = 2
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
-- The finished turns, so that the gate's cost does not grow with history.
CREATE TABLE turns (project TEXT PRIMARY KEY, n INTEGER);
CREATE TRIGGER count_turn AFTER INSERT ON steps WHEN new.kind = %[1]d BEGIN
	INSERT INTO turns VALUES (new.project, 1) ON CONFLICT DO UPDATE SET n = n + 1;
END;
CREATE TRIGGER recount_turn AFTER UPDATE ON steps BEGIN
	UPDATE turns SET n = n - 1 WHERE project = old.project AND old.kind = %[1]d;
	INSERT INTO turns SELECT new.project, 1 WHERE new.kind = %[1]d ON CONFLICT DO UPDATE SET n = n + 1;
END`, memory.Finished)

const (
	putStep = `INSERT INTO steps VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10) ON CONFLICT DO UPDATE
		SET (rank, kind, project, session, at, seq, text, dir) = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) WHERE ?2 > rank`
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
	return int(xxhash.Sum64String(fmt.Sprint(version, p.own, p.trusted, recall.IndexVersion)) >> 33)
}

func (projection) Init(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, schema)
	return err
}

func (p projection) Apply(ctx context.Context, tx *sql.Tx, batch []envelope.HookEventEnvelope) error {
	steps, err := tx.PrepareContext(ctx, putStep)
	if err != nil {
		return err
	}
	defer steps.Close()
	for i := 0; i < len(batch) && err == nil; i++ {
		switch e := &batch[i]; {
		case e.Purged:
		case e.Agent == taxonomy.Product:
			if s := &e.Data.Skill; strings.HasPrefix(string(e.Kind), "skill.") && (slices.Contains(p.own, e.Author()) || slices.Contains(p.trusted, e.Author())) {
				_, err = tx.ExecContext(ctx, putRecord, e.IdempotencyKey, projector.Rank(e), string(e.Kind), s.ID, e.Project, e.Cwd, s.By,
					e.OccurredAt.UnixMilli(), strings.Join(e.Data.Targets, " "), textOf(e), s.Fingerprint)
			}
		case slices.Contains(p.own, e.Author()) && (e.Kind == taxonomy.PromptSubmit || e.Kind == taxonomy.TurnEnd || e.Kind == taxonomy.ToolAfter):
			kind, text, dir := stepOf(e)
			_, err = steps.ExecContext(ctx, e.IdempotencyKey, projector.Rank(e), int(kind), e.Project, e.Agent+" "+e.SessionID,
				e.OccurredAt.UnixMilli(), e.Seq, text, dir, int32(xxhash.Sum64String(e.SessionID)))
		}
	}
	return err
}

// textOf returns a skill's text, with today's name for its project. Agents are told to use it only there.
func textOf(e *envelope.HookEventEnvelope) string {
	text := textx.Head(e.Data.Skill.Text, MaxFileBytes+1)
	for _, former := range e.FormerProjects {
		text = Rename(text, former, e.Project)
	}
	return text
}

func stepOf(e *envelope.HookEventEnvelope) (kind memory.StepKind, text, dir string) {
	t, owner := &e.Data.Tool, recall.SpeakerOf(e) == recall.OwnerSpeaks
	switch {
	case e.Kind == taxonomy.PromptSubmit && e.SubagentID == "" && (!owner || e.Data.Memory.Exempt):
		return memory.Barred, "", ""
	case !owner:
		return memory.Nothing, "", ""
	case e.Kind == taxonomy.PromptSubmit:
		return memory.Asked, textx.Head(e.Data.Prompt, maxPrompt), ""
	case e.Kind == taxonomy.TurnEnd:
		return memory.Finished, "", ""
	case t.Command == "":
		return memory.UsedTool, "", ""
	case len(t.Command) > maxCommand:
		return memory.Failed, "", ""
	}
	kind = memory.Failed
	if t.Outcome == envelope.OK && t.Error == "" && (t.ExitCode == nil || *t.ExitCode == 0) {
		kind = memory.Succeeded
	}
	top := cmp.Or(e.Git.Worktree, e.Cwd)
	return kind, fromTop(t.Command, filepath.ToSlash(top), filepath.ToSlash(e.Cwd), filepath.ToSlash(t.Dir)), top
}

// fromTop words a command so that it runs from the top of any checkout.
func fromTop(command, top, cwd, dir string) string {
	command = strings.TrimSpace(command)
	if rest, ok := strings.CutPrefix(command, "cd "+top+" && "); ok {
		return rest
	}
	if !path.IsAbs(dir) && !strings.Contains(dir, ":") {
		dir = path.Join(cwd, dir)
	}
	if below, ok := strings.CutPrefix(dir, top+"/"); ok && !strings.HasPrefix(command, "cd /") {
		return "(cd " + textx.ShellJoin(below) + " && " + command + ")"
	}
	return command
}

// Publish writes the index from which recall names the approved skills.
func (projection) Publish(ctx context.Context, tx *sql.Tx, dir string) error {
	skills, err := List(ctx, tx)
	if err != nil {
		return err
	}
	notes := map[string][]recall.Entry{}
	for _, s := range skills {
		if s.Status == Approved {
			// It is recalled in its own project only, where the words that say so would match any prompt.
			text := textx.OneLine(s.Name+": "+strings.TrimPrefix(s.Description, OnlyFor(s.Project)), 400)
			notes[s.Project] = append(notes[s.Project], recall.Entry{ID: s.ID, Type: "skill", Text: text, Date: s.At})
		}
	}
	return recall.Publish(dir, notes)
}
