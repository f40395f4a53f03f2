package sessions

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/sessions/edits"
)

// A Ledger gives the events whose text the index does not hold.
type Ledger interface {
	Lookup(ctx context.Context, agent, sessionID string, keys ...string) (map[string]*envelope.HookEventEnvelope, error)
	edits.Blobs
}

// A Workspace is what Blame and FindCommit read besides the index.
type Workspace struct {
	Ledger Ledger
	// Getenv gives the environment in which git is found.
	Getenv func(string) string
	// Project is today's name of the project that they are asked about, and Top the
	// top folder of its checkout. Top is empty outside git.
	Project, Top string
}

// A BlameFile is a file to be blamed.
type BlameFile struct {
	// Path is absolute. InProject is the path from the workspace's Top, with forward slashes.
	Path, InProject string
	Lines           []string
}

// A BlamedLine is one line of a file. Its Writer is nil if no recorded edit wrote it,
// or it is blank, or too common to tell.
type BlamedLine struct {
	Line int    `json:"line"` // from 1
	Text string `json:"text"`
	*Writer
}

// Unclaimed returns the file's lines with no writers.
func (f *BlameFile) Unclaimed() []BlamedLine {
	lines := make([]BlamedLine, len(f.Lines))
	for i, text := range f.Lines {
		lines[i] = BlamedLine{Line: i + 1, Text: text}
	}
	return lines
}

// A Writer is the tool call that wrote a line.
type Writer struct {
	SessionID string `json:"session_id"`
	Agent     string `json:"agent"`
	User      string `json:"user,omitempty"`
	// Turn and Step are Numbers. A subagent's call may be in no turn.
	TurnID string    `json:"turn_id,omitempty"`
	Turn   int       `json:"turn,omitempty"`
	Step   int       `json:"step"`
	At     time.Time `json:"at"`
	// Prompt is the start of what a person last typed before it.
	Prompt string `json:"prompt,omitempty"`
}

const maxBlamePrompt = 1000

// Blame returns a file's lines with their writers.
//
// The file's own edits are replayed first, from every checkout and under every name
// that it has had. Lines that are left are looked for in the edits of other files.
func Blame(ctx context.Context, tx *sql.Tx, w Workspace, file BlameFile) ([]BlamedLine, error) {
	b := newBlamer(ctx, tx, w, file)
	b.past = startReadingPast(ctx, w, file.InProject, b.text)
	defer b.past.stop()
	if err := b.run(); err != nil {
		return nil, err
	}
	lines := file.Unclaimed()
	described := map[*storedEdit]*Writer{}
	for i, edit := range b.writers {
		if edit == nil {
			continue
		}
		if described[edit] == nil {
			writer, err := b.describe(edit)
			if err != nil {
				return nil, err
			}
			described[edit] = writer
		}
		lines[b.text.Indexes[i]].Writer = described[edit]
	}
	return lines, nil
}

// A blamer works out the writers of one file's lines.
type blamer struct {
	*projector.Statements
	Workspace
	ctx  context.Context
	file BlameFile
	text *edits.Text
	past *pastReader // nil if git is not asked
	// until, if set, leaves out the edits from then on.
	until time.Time
	// ownEditsOnly leaves out the search for lines that came from other files.
	ownEditsOnly bool

	writers []*storedEdit   // by line of text
	tried   map[string]bool // the paths whose edits have been replayed
	// checkouts are those that the file was edited in: each top folder, with the project that it was recorded under.
	checkouts map[string]string
	movedIn   map[turnInFile][]bool // the answers of findRemovedElsewhere
}

func newBlamer(ctx context.Context, tx *sql.Tx, w Workspace, file BlameFile) *blamer {
	text := edits.NewText(file.Lines)
	return &blamer{
		Statements: projector.NewStatements(ctx, tx), Workspace: w, ctx: ctx, file: file, text: text,
		writers: make([]*storedEdit, len(text.Fingerprints)), tried: map[string]bool{},
		checkouts: map[string]string{}, movedIn: map[turnInFile][]bool{},
	}
}

func (b *blamer) run() error {
	own, namesakes, err := b.findSources()
	if err != nil {
		return err
	}
	if err := b.claim(own); err != nil {
		return err
	}
	for _, from := range namesakes {
		if err := b.claimForNamesake(from); err != nil {
			return err
		}
	}
	if b.ownEditsOnly {
		return nil
	}
	others, err := b.findMovedLines()
	if err != nil {
		return err
	}
	for _, from := range others {
		if err := b.claim(from); err != nil {
			return err
		}
	}
	return nil
}

// claimForNamesake takes a file that may be the blamed one to be so, once they share a long run of lines.
func (b *blamer) claimForNamesake(from source) error {
	before := slices.Clone(b.writers)
	err := b.claim(from)
	if err != nil || slices.Equal(before, b.writers) {
		return err
	}
	from.minWeight = edits.Telling
	return b.claim(from)
}

// claim gives the lines that have no writer yet to a source's edits.
func (b *blamer) claim(from source) error {
	if len(from.edits) == 0 {
		return nil
	}
	revisions, err := b.revisionsOf(from.edits)
	if err != nil {
		return err
	}
	weights := slices.Clone(b.text.Weights)
	for i, line := range b.text.Fingerprints {
		if b.writers[i] != nil || from.stillHas[line] {
			weights[i] = 0
		}
	}
	if from.isOwn {
		edits.CompleteFragments(revisions, b.text, b.past.get().hadLine)
	}
	history := edits.NewHistory(revisions)
	committed := b.past.committedTimes()
	writers := history.Writers(edits.Question{
		Lines: b.text.Fingerprints, Weights: weights, MinWeight: from.minWeight,
		Predates: func(line, revision int) bool {
			return committed != nil && from.edits[revision].follows(committed[line])
		},
	})
	claims := map[*storedEdit][]int{}
	for i, revision := range writers {
		isCopy := from.stillHas[b.text.Fingerprints[i]] && b.text.Weights[i] >= edits.Telling
		if revision != edits.Nobody && b.writers[i] == nil && !isCopy {
			edit := from.edits[revision]
			claims[edit] = append(claims[edit], i)
		}
	}
	for edit, lines := range claims {
		lines, err := b.withoutEarlier(edit, lines, from.isOwn)
		if err != nil {
			return err
		}
		for _, i := range lines {
			b.writers[i] = edit
		}
	}
	return nil
}

// revisionsOf puts some edits in order, and returns them as revisions.
func (b *blamer) revisionsOf(stored []*storedEdit) ([]edits.Revision, error) {
	slices.SortFunc(stored, compareEdits)
	revisions := make([]edits.Revision, len(stored))
	for i, edit := range stored {
		if edit.clipped {
			if err := b.unclip(edit); err != nil {
				return nil, err
			}
		}
		revisions[i] = edits.Revision{Outline: edit.outline, Change: edit.change, Turn: edit.session<<32 | int64(edit.turn)}
	}
	return revisions, nil
}

func (b *blamer) describe(edit *storedEdit) (*Writer, error) {
	w := &Writer{SessionID: edit.sessionID, Agent: edit.agent, User: edit.user, Turn: edit.turn, Step: edit.step, At: edit.at}
	err := b.EachRow(func(rows *sql.Rows) error { return scan(rows, []column{{"", &w.TurnID}, {"", &w.Prompt}}) },
		`SELECT turn_id, coalesce((
			SELECT coalesce(typed, `+turnPrompt+`) FROM turns t
			WHERE session = ?1 AND number <= ?2 AND NOT generated AND `+turnPrompt+` NOT NULL ORDER BY number DESC LIMIT 1
		), `+turnPrompt+`) FROM turns t WHERE session = ?1 AND number = ?2`, edit.session, edit.turn)
	w.Prompt = excerpt(w.Prompt, maxBlamePrompt)
	return w, err
}

var errEventGone = errors.New("the call is no longer in the ledger")

// readCall returns what a call changes, with its text, from the ledger.
func readCall(ctx context.Context, ledger Ledger, agent, sessionID, key, resultKey string) ([]*edits.File, error) {
	events, err := ledger.Lookup(ctx, agent, sessionID, key, resultKey)
	if err != nil {
		return nil, err
	}
	call, result := events[key], events[resultKey]
	if call == nil {
		return nil, errEventGone
	}
	files := edits.Of(edits.Whole(call, result, ledger))
	if len(files) == 0 && result != nil {
		files = edits.Of(&result.Data.Tool)
	}
	return files, nil
}
