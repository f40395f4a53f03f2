package export

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/textx"
)

// What the Markdown lists of each kind for a project. It counts the rest.
const (
	maxDigestRequests = 25
	maxDigestCommits  = 20
	maxDigestFiles    = 12
	maxDigestFailures = 5
)

// Period words the digest's times: "Tue 3 Mar 2026", or two such with times of day where those matter.
func (d *Digest) Period() string {
	const day, minute = "Mon 2 Jan 2006", "Mon 2 Jan 2006 15:04"
	from, to := d.Since.Format(minute), d.Until.Format(minute)
	if isMidnight(d.Since) {
		from = d.Since.Format(day)
	}
	if isMidnight(d.Until) {
		to = d.Until.Add(-time.Second).Format(day)
	}
	switch {
	case d.Since.IsZero() && d.Until.IsZero():
		return "all time"
	case d.Until.IsZero():
		return "since " + from
	case d.Since.IsZero():
		return "up to " + to
	case from == to:
		return from
	}
	return from + " to " + to
}

func isMidnight(t time.Time) bool { return t.Add(-time.Nanosecond).Day() != t.Day() }

// Markdown returns the digest as a document. Recorded text in it stays text.
func (d *Digest) Markdown() string {
	title := "# Digest: " + d.Period() + "\n"
	if len(d.Projects) == 0 {
		return title + "\nNothing was recorded.\n"
	}
	var total string
	if d.Tokens() > 0 {
		total = "\nTotal cost: " + d.CostAtListPrices() + "\n"
	}
	return title + d.ProjectsMarkdown("##") + total
}

// ProjectsMarkdown returns a section for each project, under headings such as "##".
func (d *Digest) ProjectsMarkdown(heading string) string {
	w := digestWriter{withUsers: d.HasSeveralUsers(), full: d.Full}
	for _, p := range d.Projects {
		fmt.Fprintf(&w, "\n%s %s\n", heading, readable(cmp.Or(p.Project, "No project")))
		w.project(p)
	}
	return w.String()
}

// HasSeveralUsers reports whether the sessions are those of more than one person.
func (d *Digest) HasSeveralUsers() bool {
	users := map[string]bool{}
	for _, p := range d.Projects {
		for _, s := range p.Sessions {
			users[s.User] = true
		}
	}
	return len(users) > 1
}

type digestWriter struct {
	strings.Builder
	withUsers, full bool
}

// room returns how many items a list with this limit may have.
func (w *digestWriter) room(limit int) int {
	if w.full {
		return math.MaxInt32
	}
	return limit
}

// sessions returns the list items for a project's sessions.
func (w *digestWriter) sessions(all []*DigestSession) (lines []string) {
	leftOut := 0
	for _, s := range outline(all, w.room(maxDigestRequests), !w.full) {
		if len(s.shown) == 0 {
			leftOut += s.runs
			continue
		}
		lines = append(lines, w.requests(s)...)
	}
	if leftOut > 0 {
		lines = append(lines, "- and "+textx.Plural(leftOut, "smaller session"))
	}
	return lines
}

func (w *digestWriter) project(p *ProjectDigest) {
	asked := w.sessions(p.Sessions)
	if p.AutomaticRuns > 0 {
		asked = append(asked, "- "+textx.Plural(p.AutomaticRuns, "automatic run"))
	}
	w.block("", asked)

	var commits []string
	for _, c := range p.Commits {
		hash := "(no hash)"
		if c.Hash != "" {
			hash = textx.CodeSpan(textx.Head(c.Hash, 7), 7)
		}
		commits = append(commits, "- "+textx.Join(" ", hash, readable(textx.OneLine(c.Subject, promptWidth))))
	}
	w.block("Commits:", lastLines(commits, w.room(maxDigestCommits)))

	var failing []string
	for _, f := range p.Failing {
		line := "- " + textx.CodeSpan(f.Command, 120)
		if f.Tries > 1 {
			line += fmt.Sprintf(" (%d tries)", f.Tries)
		}
		failing = append(failing, line+textx.Labelled(": ", readable(textx.OneLine(f.Error, 140))))
	}
	w.block("Still failing:", lastLines(failing, w.room(maxDigestFailures)))

	if len(p.Files) > 0 {
		fmt.Fprintf(w, "\nChanged %s\n", fileList(p.Files, w.room(maxDigestFiles)))
	}
	if p.Tokens() > 0 {
		fmt.Fprintf(w, "\nCost: %s\n", p.Cost())
	}
}

func (w *digestWriter) block(label string, lines []string) {
	if len(lines) == 0 {
		return
	}
	if label != "" {
		w.WriteString("\n" + label + "\n")
	}
	w.WriteString("\n" + strings.Join(lines, "\n") + "\n")
}

// requests returns a session's list item: its first request, with the later ones nested below.
func (w *digestWriter) requests(s *outlinedSession) []string {
	source := []string{readable(s.Agent) + " " + textx.CodeSpan(textx.ShortID(s.SessionID), 40)}
	if w.withUsers && s.User != "" {
		source = slices.Insert(source, 0, readable(s.User))
	}
	if s.Headless {
		source = append(source, "unattended")
	}
	if s.runs > 1 {
		source = append(source, fmt.Sprintf("the last of %d runs", s.runs))
	}
	shown := s.shown
	if shown[0].Continued {
		source = append(source, "continued")
	}
	if len(shown) < len(s.Requests) {
		source = append(source, textx.Plural(len(s.Requests)-len(shown), "more request"))
	}
	lines := []string{"- " + requestLine(&shown[0]) + " (" + strings.Join(source, ", ") + ")"}
	for _, request := range shown[1:] {
		lines = append(lines, "  - "+requestLine(&request))
	}
	return lines
}

func requestLine(q *Request) string {
	ending := readable(q.Reply)
	if q.Ending != Finished || ending == "" {
		ending = textx.Join(": ", "*"+string(q.Ending)+"*", ending)
	}
	return "“" + readable(q.Prompt) + "” → " + ending
}

// lastLines returns the last items of a list, after one that counts the others.
func lastLines(lines []string, limit int) []string {
	if len(lines) <= limit {
		return lines
	}
	return slices.Concat([]string{fmt.Sprintf("- (%d earlier left out)", len(lines)-limit)}, lines[len(lines)-limit:])
}

func fileList(files []string, limit int) string {
	var names []string
	for _, name := range files[:min(len(files), limit)] {
		names = append(names, textx.CodeSpan(name, 200))
	}
	list := textx.Plural(len(files), "file") + ": " + strings.Join(names, ", ")
	if len(files) > len(names) {
		list += fmt.Sprintf(" and %d more", len(files)-len(names))
	}
	return list
}

// readable is plain for Markdown that is also read as it is, in a terminal or a chat. Within
// a line and outside a table, these characters mean nothing.
func readable(s string) string { return needlessEntities.Replace(plain(s)) }

var needlessEntities = strings.NewReplacer("&gt;", ">", "&vert;", "|", "&amp; ", "& ", "&amp;&amp; ", "&& ")
