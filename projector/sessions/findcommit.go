package sessions

import (
	"context"
	"database/sql"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/gitx"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/sessions/edits"
)

// A Selection is some sessions, for a Filter. It holds only within the transaction that made it.
type Selection struct{ ids string } // as a JSON array

// MinHashPrefix is the least of a hash that names a commit, as for git.
const MinHashPrefix = 4

// IsHashPrefix reports whether a name can be the start of a commit's hash.
func IsHashPrefix(name string) bool {
	return len(name) >= MinHashPrefix && strings.Trim(strings.ToLower(name), "0123456789abcdef") == ""
}

// hasHash is the condition that the row x of commits has a hash, when either may be the shorter.
func hasHash(hash string) condition {
	c := condition{`(x.hash >= ? AND x.hash < ?`, []any{hash, hash + "g"}}
	for n := edits.MinHash; n < len(hash); n++ {
		c.text += ` OR x.hash = ?`
		c.args = append(c.args, hash[:n])
	}
	c.text += `)`
	return c
}

// FindCommit selects the sessions that made a commit, or an earlier form of it, or wrote
// lines that it adds. The name is a hash, the start of one, or anything else that git takes.
// known says whether the workspace has the commit. If not, only recorded hashes are compared.
func FindCommit(ctx context.Context, tx *sql.Tx, w Workspace, name string) (found Selection, known bool, err error) {
	f := commitFinder{ctx: ctx, tx: tx, Workspace: w, sessions: map[int64]bool{}}
	var commits []gitCommit
	if w.Top != "" {
		f.git = gitx.New(w.Getenv, w.Top)
		const wholeFiles = "--unified=20000" // which tells the rare lines from the common
		commits = gitLog(ctx, f.git, "--no-walk", "--max-count=1", "--find-renames", wholeFiles, "--end-of-options", name+"^{commit}", "--")
	}
	hash := strings.ToLower(name)
	if len(commits) > 0 {
		hash = commits[0].hash
		if err := f.addRewritten(&commits[0]); err != nil {
			return found, true, err
		}
		if err := f.addWriters(&commits[0]); err != nil {
			return found, true, err
		}
	}
	if IsHashPrefix(hash) {
		where := hasHash(hash)
		err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
			var session int64
			err := rows.Scan(&session)
			f.sessions[session] = true
			return err
		}, `SELECT session FROM commits x WHERE `+where.text, where.args...)
	}
	f.sessions[0] = true // no session's id, so that the list is never empty
	return Selection{sortedJSON(maps.Keys(f.sessions))}, len(commits) > 0, err
}

// RecentFolders returns the folders of the latest sessions, one for each project, the latest first.
func RecentFolders(ctx context.Context, tx *sql.Tx, project string, limit int) (folders []string, err error) {
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var folder string
		var activeAt int64
		err := rows.Scan(&folder, &activeAt)
		folders = append(folders, folder)
		return err
	}, `SELECT cwd, max(active_at) FROM sessions WHERE listed AND cwd NOT NULL AND ? IN ('', project)
		GROUP BY project ORDER BY 2 DESC LIMIT ?`, project, limit)
	return folders, err
}

type commitFinder struct {
	ctx context.Context
	tx  *sql.Tx
	Workspace
	git      *gitx.Git
	sessions map[int64]bool
}

// A recordedCommit is a row of commits.
type recordedCommit struct {
	edits.Commit
	session     int64
	project     string
	at, endedAt time.Time
}

func (r *recordedCommit) columns() []column {
	return []column{
		{"x.session", &r.session}, {"s.project", &r.project}, {"x.at", &r.at}, {"x.ended_at", &r.endedAt},
		{"x.hash", &r.Hash}, {"x.subject", &r.Subject}, {"x.action", &r.Action},
	}
}

// clockSlack allows for git's counting in seconds, and for a host that stamps a call late.
const clockSlack = 2 * time.Second

// ranAt reports whether the commit's call was running at a time.
func (r *recordedCommit) ranAt(t time.Time) bool {
	end := r.endedAt
	if !end.After(r.at) { // the host gave one time for the whole call
		return t.Sub(r.at).Abs() < time.Minute
	}
	return !t.Before(r.at.Add(-clockSlack)) && !t.After(end.Add(clockSlack))
}

// The limits of the search for a commit's earlier forms and for its lines.
const (
	maxEarlierCommits = 50
	maxFilesTraced    = 100 // to other names
)

// addRewritten adds the sessions whose commits became this one by a rebase, an amend or a
// squash, and those that made it without printing its hash.
func (f *commitFinder) addRewritten(commit *gitCommit) error {
	var recorded []recordedCommit
	visit := appendRows(&recorded, (*recordedCommit).columns)
	query := `SELECT ` + names(new(recordedCommit).columns()) + ` FROM commits x CROSS JOIN sessions s ON s.id = x.session WHERE `
	const longestCall = 30 * time.Minute
	for _, t := range slices.CompactFunc([]time.Time{commit.authored, commit.committed}, time.Time.Equal) {
		from, to := t.Add(-longestCall), t.Add(time.Minute)
		err := projector.EachRow(f.ctx, f.tx, visit, query+`x.at BETWEEN ? AND ?`, from.UnixMilli(), to.UnixMilli())
		if err != nil {
			return err
		}
	}
	err := projector.EachRow(f.ctx, f.tx, visit, query+`x.at <= ? AND s.project = ? ORDER BY x.at DESC LIMIT ?`,
		commit.committed.Add(clockSlack).UnixMilli(), f.Project, maxEarlierCommits)
	if err != nil {
		return err
	}

	originals := f.readOriginals(recorded)
	added := linesOfSort(edits.Add, commit.files...)
	for i := range recorded {
		r := &recorded[i]
		original := slices.IndexFunc(originals, func(c gitCommit) bool { return r.Hash != "" && strings.HasPrefix(c.hash, r.Hash) })
		var became bool
		if original >= 0 {
			became = f.isEarlierForm(&originals[original], commit, added)
		} else {
			became = r.describes(commit, r.project == f.Project)
		}
		if became {
			f.sessions[r.session] = true
		}
	}
	return nil
}

// readOriginals returns those of the recorded commits that the repository still has.
func (f *commitFinder) readOriginals(recorded []recordedCommit) []gitCommit {
	var hashes []string
	for _, r := range recorded {
		if r.Hash != "" && !slices.Contains(hashes, r.Hash) {
			hashes = append(hashes, r.Hash)
		}
	}
	if len(hashes) == 0 {
		return nil
	}
	options := []string{"--no-walk", "--ignore-missing", "--unified=0", "--find-renames"}
	return gitLog(f.ctx, f.git, slices.Concat(options, hashes, []string{"--"})...)
}

// isEarlierForm reports whether a commit, which adds some lines, took an original's place.
func (f *commitFinder) isEarlierForm(original, commit *gitCommit, added map[edits.Fingerprint]string) bool {
	var weight, shared int
	for line, text := range linesOfSort(edits.Add, original.files...) {
		weight += edits.Weight(text)
		if _, isAdded := added[line]; isAdded {
			shared += edits.Weight(text)
		}
	}
	sameLines := shared >= edits.Telling && 2*shared > weight
	sameHeader := original.authored.Equal(commit.authored) && original.subject() == commit.subject()
	if !sameLines && !sameHeader {
		return false
	}
	_, err := f.git.Run(f.ctx, "merge-base", "--is-ancestor", original.hash, commit.hash)
	comesAfterIt := err == nil
	return !comesAfterIt
}

// describes reports whether what was recorded of a commit fits one in the repository.
func (r *recordedCommit) describes(commit *gitCommit, inProject bool) bool {
	madeThen := r.ranAt(commit.authored) || r.ranAt(commit.committed)
	if r.Subject == "" {
		isAlike := inProject && madeThen && commit.isMerge == (r.Action == "merge")
		return r.Hash == "" && isAlike
	}
	if commit.subject() == r.Subject {
		return madeThen
	}
	// A squash lists the subjects of what it took in.
	return inProject && slices.ContainsFunc(strings.Split(commit.message, "\n")[1:], func(line string) bool {
		return strings.TrimLeft(line, "*- ") == r.Subject
	})
}

// addWriters adds the sessions that wrote a telling line of those that the commit adds.
func (f *commitFinder) addWriters(commit *gitCommit) error {
	removed := linesOfSort(edits.Remove, commit.files...)
	for n, file := range commit.files {
		var lines []string
		var isNew []bool
		for _, line := range file.Lines {
			if line.Op == edits.Add || line.Op == edits.Keep {
				_, hasMoved := removed[edits.FingerprintOf(line.Text)]
				lines, isNew = append(lines, line.Text), append(isNew, line.Op == edits.Add && !hasMoved)
			}
		}
		b := newBlamer(f.ctx, f.tx, f.Workspace, BlameFile{Path: filepath.Join(f.Top, file.Path), InProject: file.Path, Lines: lines})
		b.until = commit.committed.Add(time.Second)
		b.past = knownPast(f.ctx, f.Workspace, commit, file)
		if !slices.Contains(isNew, true) {
			if err := f.addRemover(b, file); err != nil {
				return err
			}
			continue
		}
		// Only a new file may have been written under another name, and moved before git saw it.
		b.ownEditsOnly = file.Change != edits.Created || n >= maxFilesTraced
		if err := b.run(); err != nil {
			return err
		}
		for i, writer := range b.writers {
			if writer != nil && isNew[b.text.Indexes[i]] && b.text.IsRare(i) {
				f.sessions[writer.session] = true
			}
		}
	}
	return nil
}

// addRemover takes a file to which a commit adds nothing new. It adds the session of the file's
// latest edit, if most of what that removed is what the commit removes.
func (f *commitFinder) addRemover(b *blamer, file *edits.File) error {
	own, _, err := b.findSources()
	if err != nil || len(own.edits) == 0 {
		return err
	}
	latest := slices.MaxFunc(own.edits, compareEdits)
	removed := linesOfSort(edits.Remove, file)
	var count, shared, weight int
	for op, line := range latest.outline.Lines() {
		if op != edits.Remove {
			continue
		}
		count++
		if text, isRemoved := removed[line]; isRemoved {
			shared++
			weight += edits.Weight(text)
		}
	}
	isAllOfIt := shared == count && shared == len(removed) && weight > shared
	sameLines := isAllOfIt || weight >= edits.Telling && 2*shared > count
	bothDelete := latest.change == edits.Deleted && file.Change == edits.Deleted
	if sameLines || bothDelete {
		f.sessions[latest.session] = true
	}
	return nil
}
