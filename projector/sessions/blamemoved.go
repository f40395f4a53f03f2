package sessions

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/projector/sessions/edits"
)

// The limits of the search for lines that came from other files.
const (
	maxProbes       = 24  // lines that are looked up
	maxProbeMatches = 100 // of each, the latest edits with its words
	maxOtherFiles   = 8
	maxOtherFile    = 4 << 20 // bytes
)

// findMovedLines returns the project's other files in which an agent wrote lines that have no writer yet.
func (b *blamer) findMovedLines() (sources []source, err error) {
	for _, i := range b.pickProbes() {
		if len(sources) == maxOtherFiles {
			break
		}
		name, err := b.findFileThatGot(i)
		if err != nil {
			return nil, err
		}
		if name == "" {
			continue
		}
		byPath, err := b.readEdits(path.Base(name), condition{`x.path = ?`, []any{name}})
		if err != nil {
			return nil, err
		}
		if stored := byPath[name]; len(stored) > 0 {
			sources = append(sources, source{edits: stored, minWeight: minMovedWeight, stillHas: b.linesOf(stored[0])})
		}
	}
	return sources, nil
}

// pickProbes cuts the lines that have no writer into equal parts, and returns the most telling line of each.
func (b *blamer) pickProbes() (probes []int) {
	var left []int
	for i, writer := range b.writers {
		if writer == nil && b.text.Weights[i] >= edits.Telling {
			left = append(left, i)
		}
	}
	for part := range slices.Chunk(left, len(left)/maxProbes+1) {
		probes = append(probes, slices.MaxFunc(part, func(i, j int) int { return cmp.Compare(b.text.Weights[i], b.text.Weights[j]) }))
	}
	return probes
}

// findFileThatGot returns a path, not yet tried, to which an edit in the project added one of the text's lines.
func (b *blamer) findFileThatGot(line int) (found string, err error) {
	expression := rarestWordsOf(b.text.Line(line))
	if expression == "" {
		return "", nil
	}
	projects, _ := json.Marshal(append(slices.Collect(maps.Values(b.checkouts)), b.Project)) // strings always can be
	err = b.EachRow(func(rows *sql.Rows) error {
		var name string
		var outline edits.Outline
		err := scan(rows, []column{{"", &name}, {"", (*[]byte)(&outline)}})
		if !b.tried[name] && outline.Adds(b.text.Fingerprints[line]) {
			found = max(found, name)
		}
		return err
	}, `SELECT x.path, x.outline FROM (SELECT rowid AS id FROM code WHERE code MATCH ? ORDER BY rowid DESC LIMIT ?) matched
		CROSS JOIN edits x ON x.code_row = matched.id CROSS JOIN sessions s ON s.id = x.session
		WHERE s.project IN (SELECT value FROM json_each(?)) OR instr(?, s.cwd || '/') = 1`,
		expression, maxProbeMatches, string(projects), filepath.ToSlash(b.file.Path))
	return found, err
}

// linesOf returns the lines that an edit's file has today, in the workspace if it is of the project.
func (b *blamer) linesOf(edit *storedEdit) map[edits.Fingerprint]bool {
	name := edit.path
	if inProject := b.placeOf(edit); b.Top != "" && filepath.IsLocal(inProject) {
		name = filepath.Join(b.Top, inProject)
	}
	content, _ := fsx.ReadText(name, maxOtherFile) // what cannot be read has no lines
	lines := map[edits.Fingerprint]bool{}
	for line := range strings.Lines(string(content)) {
		lines[edits.FingerprintOf(line)] = true
	}
	return lines
}

// placeOf returns the path of an edit's file from the top of its checkout, or "". A transcript does not
// give it if the checkout was gone when it was imported. A worktree may lie within another checkout.
func (b *blamer) placeOf(edit *storedEdit) (inProject string) {
	for _, top := range slices.Sorted(maps.Keys(b.checkouts)) {
		if rest, isBelow := strings.CutPrefix(edit.path, top+"/"); isBelow {
			inProject = rest
		}
	}
	return cmp.Or(edit.inProject, inProject)
}
