package web

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
)

// notices are what a page says after a change. Its URL holds only the key, so
// that a link cannot make it say anything else.
var notices = map[string]string{
	"forgot":   "Forgotten. No agent gets it until you say it again.",
	"narrowed": "Forgotten as a memory for every project. A project that has the same words as its own keeps them.",
	"rejected": "Rejected. It will not be suggested again.",
	"accepted": "Accepted. Agents get it from their next prompt on.",
	"replaced": "Accepted. It replaces the memory under History; use Undo there to keep both.",
	"edited":   "Saved. Agents get it from their next prompt on.",
	"off":      "Done. No agent gets it while memory.mode is off.",
	"undone":   "Undone. No later dream does it again.",
	"restored": "Undone. The earlier wording is back, and agents no longer get yours.",
	"approved": "Approved, and copied to the agents that have a skill folder.",
	"kept":     "Done, but a copy that you have edited was left alone.",
	"removed":  "Removed. It will not be drafted again.",
}

// change wraps the view of a change, which only the home's owner may make. A Gate
// has checked that the request comes from this site's own page.
func change(act view) view {
	return func(r *request) (*page, error) {
		switch {
		case r.site.Team:
			return nil, problem{
				Status: http.StatusForbidden, Message: "A team's page is read-only. The server's owner can make changes with the commands.",
			}
		case r.Settings.Err != nil: // it may hold rules on what must not be stored
			return nil, problem{http.StatusConflict, r.Settings.Err.Error(), "hookledger config check"}
		}
		r.site.changing.Lock()
		defer r.site.changing.Unlock()
		return act(r)
	}
}

// back leads to the page that asked for a change, or to another if that one is gone.
func (r *request) back(done, gone, instead string) (*page, error) {
	from, err := url.Parse(r.Referer())
	if err != nil || from.Path == "" || from.Path == gone {
		from = &url.URL{Path: instead}
	}
	query := from.Query()
	query.Del("done") // a browser without scripts still has the last notice's
	from.RawQuery = query.Encode()
	return r.redirect(withNotice(localURL(from), done))
}

func withNotice(to, done string) string {
	if strings.Contains(to, "?") {
		return to + "&done=" + done
	}
	return to + "?done=" + done
}

func (r *request) approveSkill() (*page, error) {
	s, err := r.namedSkill()
	if err != nil {
		return nil, err
	}
	_, left, err := r.Syncer.ApproveSkill(r.Context(), r.Settings, s, r.now)
	if err != nil {
		return nil, problem{Status: http.StatusConflict, Message: err.Error()}
	}
	return r.redirect(withNotice(skillURL(s), noticeFor("approved", left)))
}

func (r *request) removeSkill() (*page, error) {
	s, err := r.namedSkill()
	if isMissing(err) { // the second request of a double click
		return r.redirect("/skills")
	} else if err != nil {
		return nil, err
	}
	left, err := r.Syncer.RemoveSkill(r.Context(), s, r.now)
	if err != nil {
		return nil, err
	}
	return r.redirect(withNotice("/skills", noticeFor("removed", left)))
}

func isMissing(err error) bool {
	p, isProblem := errors.AsType[problem](err)
	return isProblem && p.Status == http.StatusNotFound
}

func noticeFor(done string, left []string) string {
	if len(left) > 0 {
		return "kept"
	}
	return done
}
