package sessions

import (
	"database/sql"
	"path"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/projector/sessions/edits"
)

// withoutEarlier returns those of the text's lines that an edit wrote first. It may
// have repeated the others from the file that it replaced, or moved them from another.
func (b *blamer) withoutEarlier(edit *storedEdit, lines []int, isOwn bool) ([]int, error) {
	drop := func(isEarlier func(edits.Fingerprint) bool) { lines = b.text.WithoutOld(lines, isEarlier) }
	if edit.change.IsWhole() || !isOwn {
		claimed := make([]edits.Fingerprint, len(lines))
		for n, i := range lines {
			claimed[n] = b.text.Fingerprints[i]
		}
		drop(b.past.get().linesBefore(edit, claimed))
	}
	if edit.change.IsWhole() && len(lines) > 0 {
		read, err := b.linesReadBefore(edit)
		if err != nil {
			return nil, err
		}
		drop(func(line edits.Fingerprint) bool { return read[line] })
	}
	return b.withoutMoved(edit, lines)
}

// maxReads is how many of the latest readings of a file are looked at. A long one is read in parts.
const maxReads = 12

// linesReadBefore returns the lines that an edit's session had been shown of its file, by a tool or a command.
func (b *blamer) linesReadBefore(edit *storedEdit) (map[edits.Fingerprint]bool, error) {
	var keys []string
	err := b.EachRow(func(rows *sql.Rows) error {
		var key string
		var paths []string
		err := scan(rows, []column{{"", &key}, {"", &paths}})
		if len(paths) == 0 || slices.ContainsFunc(paths, edit.isNamed) {
			keys = append(keys, key)
		}
		return err
	}, `SELECT result_key, paths FROM calls c
		WHERE session = ?1 AND step < ?2 AND result_key NOT NULL AND NOT changed AND class IN ('read', 'shell', 'other', 'mcp')
		AND instr(coalesce(command, paths, input), ?3) AND NOT EXISTS (SELECT 1 FROM edits WHERE session = ?1 AND step = c.step)
		ORDER BY step DESC LIMIT ?4`, edit.session, edit.step, path.Base(edit.path), maxReads)
	if err != nil || len(keys) == 0 {
		return nil, err
	}
	results, err := b.Ledger.Lookup(b.ctx, edit.agent, edit.sessionID, keys...)
	read := map[edits.Fingerprint]bool{}
	for _, result := range results {
		for line := range strings.Lines(result.Data.Tool.Output) {
			read[edits.FingerprintOf(line)] = true
			for _, rest := range withoutLineNumber(line) {
				read[edits.FingerprintOf(rest)] = true
			}
		}
	}
	return read, err
}

// withoutLineNumber returns what a line may be without the number that a tool put before
// it, as in "12→", "12|", "12:", "12." or "12" and a tab.
func withoutLineNumber(line string) []string {
	line = strings.TrimPrefix(strings.TrimLeft(line, " "), "L")
	rest := strings.TrimLeft(line, "0123456789")
	if rest == line {
		return nil
	}
	for _, separator := range [...]string{"→", "|", ":", "."} {
		if after, found := strings.CutPrefix(strings.TrimLeft(rest, " "), separator); found {
			return []string{rest, after}
		}
	}
	return []string{rest}
}

// A turnInFile is one turn's work on the files of one name.
type turnInFile struct {
	session int64
	turn    int
	name    string
}

// withoutMoved leaves out the lines that the edit's turn took out of other files.
func (b *blamer) withoutMoved(edit *storedEdit, lines []int) (_ []int, err error) {
	turn := turnInFile{edit.session, edit.turn, path.Base(edit.path)}
	if b.movedIn[turn] == nil {
		b.movedIn[turn], err = b.findRemovedElsewhere(turn)
	}
	return slices.DeleteFunc(lines, func(i int) bool { return b.movedIn[turn][i] }), err
}

// findRemovedElsewhere reports, for each of the text's lines, whether a turn cut it from another file.
func (b *blamer) findRemovedElsewhere(turn turnInFile) ([]bool, error) {
	var removals []edits.Outline
	err := b.EachRow(func(rows *sql.Rows) error {
		var outline edits.Outline
		err := scan(rows, []column{{"", (*[]byte)(&outline)}})
		removals = append(removals, outline)
		return err
	}, `SELECT x.outline FROM turns t CROSS JOIN edits x ON x.session = t.session AND x.step BETWEEN t.first_step AND t.last_step
		WHERE t.session = ? AND t.number = ? AND x.removed > x.added + 2 AND x.name != ?`, turn.session, turn.turn, turn.name)
	return edits.Shared(removals, b.text.Fingerprints, b.text.Weights, 2*minMovedWeight), err
}
