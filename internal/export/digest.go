package export

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/when"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// A Digest is a stand-up: what was done in a period, as things stood at its end.
type Digest struct {
	// Since and Until are in the reader's time zone. A zero one is no bound.
	Since, Until time.Time
	// Projects come busiest first.
	Projects []*ProjectDigest
	// Full lifts the limits on the Markdown's lists.
	Full bool
	sessions.Counts
}

// A ProjectDigest is one project's part of a Digest.
type ProjectDigest struct {
	Project string `json:"project"`
	// Sessions are those in which something was asked, the earliest first. A subagent's is not among them.
	Sessions []*DigestSession `json:"sessions"`
	// AutomaticRuns counts the sessions that worked with no request on record, such as a timer's.
	AutomaticRuns int            `json:"automatic_runs"`
	Commits       []DigestCommit `json:"commits"`
	// Files were changed, the most often changed first. Each is named from the top of its checkout, if it is in one.
	Files   []string        `json:"files"`
	Failing []DigestFailure `json:"failing"`
	// Counts are of the period alone, and include the subagents.
	sessions.Counts
}

// A SessionRef names the session that a part of a digest is from.
type SessionRef struct {
	Agent     string `json:"agent"`
	SessionID string `json:"session_id"`
	User      string `json:"user,omitempty"`
}

func refOf(s *sessions.Session) SessionRef { return SessionRef{s.Agent, s.ID, s.User} }

// A DigestSession is what was asked in one session.
type DigestSession struct {
	SessionRef
	Branch string `json:"branch,omitempty"`
	// Headless says that no person drove the run.
	Headless bool      `json:"headless,omitempty"`
	Requests []Request `json:"requests"`
}

// A DigestCommit is a commit that a session made.
type DigestCommit struct {
	SessionRef
	// Hash is empty where git printed none.
	Hash    string    `json:"hash"`
	Subject string    `json:"subject"`
	At      time.Time `json:"at"`
}

// A DigestFailure is a command that failed, and had not worked again in its project by the period's end.
type DigestFailure struct {
	SessionRef
	Turn    int       `json:"turn"`
	Step    int       `json:"step"`
	At      time.Time `json:"at"`
	Command string    `json:"command"`
	Error   string    `json:"error,omitempty"`
	Tries   int       `json:"tries"`
}

// A DigestSource is what a digest is read from.
type DigestSource struct {
	// Tx is the session index's.
	Tx     *sql.Tx
	Ledger *jsonl.Ledger
	Zone   *time.Location
	// Omits, which may be nil, reports whether a session's step is to be left out. A prompt takes its whole turn with it.
	Omits func(s *sessions.Session, step *sessions.Step) bool
}

// ReadDigest returns the digest of the sessions that a filter picks, between its times.
func ReadDigest(ctx context.Context, from DigestSource, f sessions.Filter) (*Digest, error) {
	r := digestReader{DigestSource: from, filter: f, projects: map[string]*projectWork{}}
	err := sessions.EachWork(ctx, from.Tx, f, func(w *sessions.Work) error { return r.add(ctx, w) })
	if err != nil {
		return nil, err
	}
	stats, err := sessions.Stats(ctx, from.Tx, f, from.Zone, sessions.ByProject)
	if err != nil {
		return nil, err
	}
	d := &Digest{Since: f.Since.In(from.Zone), Until: f.Until.In(from.Zone)}
	for _, stat := range stats {
		r.project(stat.Name).Counts = stat.Counts
		d.Add(stat.Counts)
	}
	for _, name := range slices.Sorted(maps.Keys(r.projects)) {
		p := r.projects[name]
		p.finish()
		if !p.isEmpty() {
			d.Projects = append(d.Projects, &p.ProjectDigest)
		}
	}
	slices.SortStableFunc(d.Projects, func(a, b *ProjectDigest) int { return cmp.Compare(b.ToolCalls, a.ToolCalls) })
	return d, nil
}

type digestReader struct {
	DigestSource
	filter   sessions.Filter
	projects map[string]*projectWork
}

// A projectWork is a ProjectDigest that is being read.
type projectWork struct {
	ProjectDigest
	changes map[string]int // by file
	runs    []commandRun
}

func (r *digestReader) project(name string) *projectWork {
	if r.projects[name] == nil {
		empty := ProjectDigest{Project: name, Sessions: []*DigestSession{}, Commits: []DigestCommit{}, Failing: []DigestFailure{}}
		r.projects[name] = &projectWork{ProjectDigest: empty, changes: map[string]int{}}
	}
	return r.projects[name]
}

func (r *digestReader) omits(s *sessions.Session, step *sessions.Step) bool {
	return r.Omits != nil && r.Omits(s, step)
}

func (r *digestReader) add(ctx context.Context, w *sessions.Work) error {
	s := &w.Session
	p := r.project(s.Project)
	turns, omittedTurns, err := r.readTurns(ctx, w)
	if err != nil {
		return err
	}
	inOmittedTurn := func(step int) bool {
		return slices.ContainsFunc(omittedTurns, func(t sessions.Turn) bool { return t.Step <= step && step <= t.LastStep })
	}
	omitsCall := func(step int, at time.Time) bool {
		return inOmittedTurn(step) || r.omits(s, &sessions.Step{Kind: sessions.ToolCall, At: at})
	}
	for _, edit := range w.Edits {
		name := nameInDigest(&edit, s)
		if name != "" && !omitsCall(edit.Step, edit.At) {
			p.changes[name]++
		}
	}
	for _, c := range w.Commits {
		if !c.Amended && !omitsCall(c.Step, c.At) {
			p.addCommit(DigestCommit{SessionRef: refOf(s), Hash: c.Hash, Subject: c.Subject, At: c.At})
		}
	}
	commands := slices.DeleteFunc(w.Commands, func(step sessions.Step) bool { return r.omits(s, &step) })
	runs, err := readRuns(ctx, r.Ledger, s, commands)
	if err != nil {
		return err
	}
	for _, run := range runs {
		run.omitted = inOmittedTurn(run.step.Number)
		p.runs = append(p.runs, run)
	}
	if len(turns) > 0 {
		r.addRequests(p, w, turns)
	}
	return nil
}

// addCommit lists a commit once, even if two sessions have recorded it.
func (p *projectWork) addCommit(c DigestCommit) {
	isSame := func(old DigestCommit) bool {
		looksSame := old.Hash == c.Hash && old.Subject == c.Subject
		return looksSame && (c.Hash != "" || c.At.Equal(old.At))
	}
	if c.Hash+c.Subject != "" && !slices.ContainsFunc(p.Commits, isSame) {
		p.Commits = append(p.Commits, c)
	}
}

// nameInDigest returns a file's name from the top of its checkout or the session's folder.
// It returns "" for a scratch file, and for the plans and notes that a host keeps for itself.
func nameInDigest(file *sessions.Edit, s *sessions.Session) string {
	if file.InProject != "" {
		return file.InProject
	}
	if name := Within(s.Cwd, file.Path); name != file.Path {
		return name
	}
	for _, folder := range [...]string{"/tmp/", "/var/folders/", "/AppData/Local/Temp/", "/." + s.Agent + "/"} {
		if strings.Contains(file.Path, folder) {
			return ""
		}
	}
	return file.Path
}

func (p *projectWork) finish() {
	p.Files = slices.AppendSeq([]string{}, maps.Keys(p.changes))
	slices.SortFunc(p.Files, func(a, b string) int { return cmp.Or(cmp.Compare(p.changes[b], p.changes[a]), cmp.Compare(a, b)) })
	slices.SortStableFunc(p.Sessions, func(a, b *DigestSession) int { return a.Requests[0].At.Compare(b.Requests[0].At) })
	slices.SortStableFunc(p.Commits, func(a, b DigestCommit) int { return a.At.Compare(b.At) })
	p.Failing = append(p.Failing, stillFailing(p.runs)...)
}

func (p *ProjectDigest) isEmpty() bool {
	listed := len(p.Sessions) + p.AutomaticRuns + len(p.Commits) + len(p.Files) + len(p.Failing)
	return listed == 0 && p.Tokens() == 0
}

// DefaultDigestStart returns the start of a digest for which none is given: that of
// the day in which it ends or, if it has no end either, that of yesterday.
func DefaultDigestStart(until, now time.Time) time.Time {
	if until.IsZero() {
		return when.StartOfDay(now, -1)
	}
	return when.StartOfDay(until.Add(-time.Nanosecond).In(now.Location()), 0)
}
