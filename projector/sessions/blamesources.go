package sessions

import (
	"cmp"
	"database/sql"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/sessions/edits"
)

// A storedEdit is a row of edits, with what a blamer needs of its session.
type storedEdit struct {
	id, session                     int64
	agent, sessionID, user, project string
	step, turn                      int
	at                              time.Time
	untimed                         bool // its transcript has no times, so at is only a guess
	path, inProject, from           string
	change                          edits.Change
	clipped                         bool
	outline                         edits.Outline
}

func (e *storedEdit) columns() []column {
	return []column{
		{"x.rowid", &e.id}, {"x.session", &e.session}, {"s.agent", &e.agent}, {"s.session_id", &e.sessionID}, {"s.user", &e.user},
		{"s.project", &e.project}, {"x.step", &e.step}, {"x.turn", &e.turn}, {"x.at", &e.at}, {"x.path", &e.path},
		{"x.in_project", &e.inProject}, {"x.moved_from", &e.from}, {"x.change", (*string)(&e.change)}, {"x.clipped", &e.clipped},
		{"x.outline", (*[]byte)(&e.outline)}, {isUntimed, &e.untimed},
	}
}

// isUntimed is about the row x of edits, and t of its turn. No model answers within a millisecond.
const isUntimed = `x.at = t.started_at`

// follows reports whether the edit is known to be later than one of git's times, which count in seconds.
func (e *storedEdit) follows(t time.Time) bool {
	return !e.untimed && !t.IsZero() && t.Unix() < e.at.Unix()
}

// compareEdits puts edits in the order in which they were made.
func compareEdits(x, y *storedEdit) int {
	return cmp.Or(x.at.Compare(y.at), cmp.Compare(x.agent, y.agent), cmp.Compare(x.sessionID, y.sessionID),
		cmp.Compare(x.step, y.step), cmp.Compare(x.id, y.id))
}

// A source is the edits of one file.
type source struct {
	edits []*storedEdit
	// isOwn says that it is the blamed file, perhaps in another checkout or under another name.
	isOwn bool
	// minWeight is how much a run of lines must weigh to be taken for the source's.
	minWeight int
	// stillHas are the lines that another file has today. They did not move from there.
	stillHas map[edits.Fingerprint]bool
}

// The less is known of a file, the more it must share with the blamed one.
const (
	minMovedWeight    = 20 // it is in the same project
	minStrangerWeight = 60 // it has the same path, in a folder that is not on this machine
)

// maxEdits is how many of the latest edits are read under one name. The project's own come first.
const maxEdits = 2000

// readEdits returns the edits of the paths with a name that meet a condition, by path.
func (b *blamer) readEdits(name string, where condition) (map[string][]*storedEdit, error) {
	where.and(`x.name = ?`, name)
	if !b.until.IsZero() {
		where.and(`(x.at < ? OR `+isUntimed+`)`, b.until.UnixMilli())
	}
	byPath := map[string][]*storedEdit{}
	err := b.EachRow(func(rows *sql.Rows) error {
		edit := new(storedEdit)
		err := scan(rows, edit.columns())
		if !b.tried[edit.path] {
			byPath[edit.path] = append(byPath[edit.path], edit)
		}
		return err
	}, `SELECT `+names(new(storedEdit).columns())+` FROM edits x INDEXED BY edits_by_name`+originJoins+`
		WHERE `+where.text+` ORDER BY x.path = ? OR s.project IS ? DESC, x.at DESC LIMIT ?`,
		append(where.args, filepath.ToSlash(b.file.Path), b.Project, maxEdits)...)
	for name := range byPath {
		b.tried[name] = true
	}
	return byPath, err
}

// findSources returns the file's own edits, and those of files that may be it.
func (b *blamer) findSources() (own source, namesakes []source, err error) {
	own = source{isOwn: true, minWeight: edits.Telling}
	pending := []BlameFile{b.file}
	for _, name := range b.past.get().formerNames {
		pending = append(pending, BlameFile{Path: filepath.Join(b.Top, name), InProject: name})
	}
	for len(pending) > 0 {
		file := pending[0]
		pending = pending[1:]
		// The end that the file's paths in all checkouts share.
		end := "/" + file.InProject
		if file.InProject == "" {
			end = "/" + filepath.Base(file.Path)
		}
		byPath, err := b.readEdits(path.Base(end), condition{
			`(substr(x.path, -length(?)) = ? OR x.path GLOB '[*]/*')`, []any{end, end},
		})
		if err != nil {
			return own, nil, err
		}
		for _, name := range slices.Sorted(maps.Keys(byPath)) {
			found := source{edits: byPath[name], minWeight: b.minWeightOf(byPath[name], file)}
			switch found.minWeight {
			case never:
			case edits.Telling:
				own.edits = append(own.edits, found.edits...)
				if top, inCheckout := strings.CutSuffix(name, "/"+file.InProject); inCheckout {
					b.checkouts[top] = found.edits[0].project
				}
				pending = append(pending, movedFrom(found.edits)...)
			default:
				namesakes = append(namesakes, found)
			}
		}
	}
	return own, namesakes, nil
}

// movedFrom returns the files that patches renamed.
func movedFrom(stored []*storedEdit) (files []BlameFile) {
	for _, edit := range stored {
		if edit.from == "" {
			continue
		}
		file := BlameFile{Path: filepath.FromSlash(edit.from)}
		rest, inCheckout := strings.CutPrefix(edit.from, strings.TrimSuffix(edit.path, edit.inProject))
		if inCheckout && edit.inProject != "" {
			file.InProject = rest
		}
		files = append(files, file)
	}
	return files
}

// never is the minWeight of a file that is known to be another.
const never = 0

// minWeightOf judges whether the edits of one path are a file's own, as edits.Telling says.
func (b *blamer) minWeightOf(stored []*storedEdit, file BlameFile) int {
	edit, ownPath := stored[0], filepath.ToSlash(file.Path)
	inProject := slices.ContainsFunc(stored, func(e *storedEdit) bool { return e.project == b.Project })
	if end, isComputed := strings.CutPrefix(edit.path, edits.UnknownFolder); isComputed {
		switch {
		case !strings.HasSuffix(ownPath, "/"+end):
			return never
		case inProject:
			return minMovedWeight
		}
		return minStrangerWeight
	}
	samePlace := inProject && edit.inProject != "" && edit.inProject == file.InProject
	if samePlace || edit.path == ownPath || fsx.SameFile(edit.path, file.Path) {
		return edits.Telling
	}

	top := strings.TrimSuffix(edit.path, "/"+file.InProject)
	if file.InProject != "" && b.isCheckout(top) {
		return edits.Telling
	}
	_, err := os.Stat(edit.path)
	isGone := err != nil
	hasOwnName := file.InProject != "" && slices.Contains([]string{path.Base(b.Project), filepath.Base(b.Top)}, path.Base(top))
	switch {
	case !isGone && inProject: // lines may have moved from there
		delete(b.tried, edit.path)
		return never
	case !isGone, edit.inProject != "" && !inProject:
		return never
	case edit.inProject == "" && hasOwnName:
		return edits.Telling
	case inProject:
		return minMovedWeight
	}
	return minStrangerWeight
}

// isCheckout reports whether a folder is the top of a worktree or a clone of the workspace's repository.
func (b *blamer) isCheckout(top string) bool {
	place := normalize.Locate(normalize.LocalFiles{}, filepath.FromSlash(top))
	if place.Worktree == "" || place.Worktree != place.Dir {
		return false
	}
	if place.Project == normalize.Locate(normalize.LocalFiles{}, b.Top).Project {
		return true
	}
	return b.past.sharesHistoryWith(place.Worktree)
}

// unclip gives an edit the outline of its whole text.
func (b *blamer) unclip(edit *storedEdit) error {
	var key, resultKey string
	err := b.EachRow(func(rows *sql.Rows) error { return scan(rows, []column{{"", &key}, {"", &resultKey}}) },
		`SELECT key, result_key FROM calls WHERE session = ? AND step = ?`, edit.session, edit.step)
	if err != nil {
		return err
	}
	files, err := readCall(b.ctx, b.Ledger, edit.agent, edit.sessionID, key, resultKey)
	if errors.Is(err, errEventGone) {
		return nil
	}
	for _, f := range files {
		if edit.isNamed(f.Path) {
			edit.outline, edit.change = f.Outline(), f.Change
		}
	}
	return err
}

// isNamed reports whether a path, as a call gives it, may be that of the edit's file.
func (e *storedEdit) isNamed(name string) bool {
	end := path.Clean("/" + strings.ReplaceAll(name, `\`, "/"))
	return strings.HasSuffix("/"+e.path, end)
}
