package skills

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/taxonomy"
)

// A stepKind says what a row of the steps table means for a procedure.
type stepKind int

// The kinds. Their numbers are stored, and the last three are tool calls.
const (
	stepIgnored      stepKind = iota
	stepPrompt                // the owner's prompt
	stepExemptPrompt          // a prompt from whose turn nothing may be learned
	stepTurnEnd
	stepSucceeded // a command that is known to have succeeded
	stepFailed    // any other command
	stepOtherTool // any other tool call
)

func (k stepKind) isCommand() bool { return k == stepSucceeded || k == stepFailed }

type step struct {
	key, session, text, dir string
	kind                    stepKind
	at, seq                 int64

	// A command's:
	shape  string // empty if it is read-only
	prompt *step  // nil if it is not known
	turn   int
}

// readSteps returns a project's latest steps, each session's in order, and whether those are all.
func readSteps(ctx context.Context, tx *sql.Tx, project string) (sessions [][]step, complete bool, err error) {
	bySession, n := map[string][]step{}, 0
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var s step
		err := rows.Scan(&s.key, &s.session, &s.text, &s.dir, &s.kind, &s.at, &s.seq)
		bySession[s.session] = append(bySession[s.session], s)
		n++
		return err
	}, `SELECT key, session, text, dir, kind, at, seq FROM steps WHERE project = ? ORDER BY at DESC LIMIT ?`, project, stepWindow)
	for _, name := range slices.Sorted(maps.Keys(bySession)) {
		slices.SortFunc(bySession[name], func(a, b step) int { return cmp.Compare(a.seq, b.seq) })
		sessions = append(sessions, bySession[name])
	}
	return sessions, n < stepWindow, err
}

// hasSessions reports whether commands have succeeded in at least n sessions among a project's latest steps.
func hasSessions(ctx context.Context, tx *sql.Tx, project string, n int) (has bool, err error) {
	err = tx.QueryRowContext(ctx, `SELECT count(*) = ?4 FROM (SELECT DISTINCT session FROM
		(SELECT session, kind FROM steps WHERE project = ?1 ORDER BY at DESC LIMIT ?2) WHERE kind = ?3 LIMIT ?4)`,
		project, stepWindow, int(stepSucceeded), n).Scan(&has)
	return has, err
}

func stepOf(e *envelope.HookEventEnvelope) (kind stepKind, text, dir string) {
	t := &e.Data.Tool
	owner := recall.SpeakerOf(e) == recall.OwnerSpeaks
	exempt := !owner || e.Data.Memory.Exempt
	switch {
	case e.Kind == taxonomy.PromptSubmit && e.SubagentID == "" && exempt:
		return stepExemptPrompt, "", ""
	case !owner:
		return stepIgnored, "", ""
	case e.Kind == taxonomy.PromptSubmit:
		return stepPrompt, textx.Head(e.Data.Prompt, maxPrompt), ""
	case e.Kind == taxonomy.TurnEnd:
		return stepTurnEnd, "", ""
	case t.Command == "":
		return stepOtherTool, "", ""
	case len(t.Command) > maxCommand:
		return stepFailed, "", ""
	}
	kind = stepFailed
	exitedWell := t.ExitCode == nil || *t.ExitCode == 0
	if t.Outcome == envelope.OK && t.Error == "" && exitedWell {
		kind = stepSucceeded
	}
	top := cmp.Or(e.Git.Worktree, e.Cwd)
	return kind, fromTop(t.Command, filepath.ToSlash(top), filepath.ToSlash(e.Cwd), filepath.ToSlash(t.Dir)), top
}

// fromTop rewrites a command so that it runs from the top of any checkout.
func fromTop(command, top, cwd, dir string) string {
	command = strings.TrimSpace(command)
	if rest, ok := strings.CutPrefix(command, "cd "+top+" && "); ok {
		return rest
	}
	if !path.IsAbs(dir) && !strings.Contains(dir, ":") {
		dir = path.Join(cwd, dir)
	}
	if below, ok := strings.CutPrefix(dir, top+"/"); ok && !strings.HasPrefix(command, "cd /") {
		return "(cd " + normalize.ShellJoin(below) + " && " + command + ")"
	}
	return command
}
