package web

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/export"
	"github.com/hookledger/hookledger/internal/rescue"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/taxonomy"
)

const (
	shownKept = 50
	// largestShownCopy is the most that is read and redacted for a page.
	largestShownCopy = 1 << 20
)

// A keptList is the files that were kept before a call.
type keptList struct {
	Files listed[keptFile]
	// Precaution says that the call's targets were not known.
	Precaution bool
	Command    string // that restores them
}

type keptFile struct{ Name, URL, Fate, Size string }

// copiesOf returns what was kept before a step. A team is shown none, since the copies never leave their machine.
func (r *request) copiesOf(s *sessions.Session, step *sessions.Step) rescue.History {
	if r.site.Team || step.Call == nil {
		return nil
	}
	calls, isRead := r.kept[s]
	if !isRead {
		var err error
		calls, err = r.Syncer.Home.Kept().CallsOf(s.Agent, s.ID, r.now)
		if err != nil {
			r.site.Warn(fmt.Errorf("page: %w", err))
		}
		r.kept[s] = calls
	}
	i := slices.IndexFunc(calls, func(c *rescue.Call) bool { return c.Key == step.Key })
	if i < 0 {
		return nil
	}
	return rescue.HistoryOf(calls[i : i+1]).Copies()
}

// keptTag says, for a call's row, how many files it destroyed. An edit's row shows its diff instead.
func (r *request) keptTag(s *sessions.Session, step *sessions.Step) string {
	destroyed := r.copiesOf(s, step).Where(func(v rescue.Version) bool {
		return !v.Precaution && (v.Deleted || step.Call.Class == taxonomy.ClassShell)
	})
	if len(destroyed) == 0 {
		return ""
	}
	return count(len(destroyed), "file") + " kept"
}

// addKept lists what was kept before a step. If the page is to show one of those files, it returns that as a field.
func (r *request) addKept(p *stepPage) (shown []field) {
	copies := r.copiesOf(p.Session, p.Step)
	if len(copies) == 0 {
		return nil
	}
	limit := r.room(shownKept)
	p.Kept = &keptList{Precaution: true, Command: "hookledger restore --copy " + copies[len(copies)-1].ID()}
	p.Kept.Files.More = max(len(copies)-limit, 0)
	for i, v := range copies {
		name, fieldName := export.Within(p.Session.Cwd, v.Path), fmt.Sprint("kept-", i+1)
		p.Kept.Precaution = p.Kept.Precaution && v.Precaution
		if i < limit {
			file := keptFile{Name: name, URL: p.URL + "&show=" + fieldName, Fate: fateOf(v), Size: textx.Size(v.Size)}
			p.Kept.Files.Items = append(p.Kept.Files.Items, file)
		}
		if r.query.Get("show") == fieldName {
			shown = []field{{Name: fieldName, Title: name + ", as it was before the call", Text: r.contentOf(v)}}
		}
	}
	return shown
}

func fateOf(v rescue.Version) string {
	switch {
	case v.Staged:
		return "staged"
	case v.Precaution:
		return "at risk"
	case v.Deleted:
		return "deleted"
	}
	return "overwritten"
}

// contentOf returns a copy's text, redacted like all else on the page, or says why there is none.
func (r *request) contentOf(v rescue.Version) string {
	if v.Size == 0 {
		return "It was empty."
	}
	if v.Size > largestShownCopy {
		return "It is too large to show."
	}
	var content strings.Builder
	if err := v.WriteCopy(r.Context(), &content); err != nil {
		return "It cannot be shown: " + err.Error() + "."
	}
	if !textx.IsText(content.String()) {
		return "It is not text."
	}
	return r.Settings.Redactor().Text(content.String())
}
