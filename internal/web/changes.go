package web

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/projector/memory"
)

// notices are what a page says after a change. Its URL holds only the key, so
// that a link cannot make it say anything else.
var notices = map[string]string{
	"forgot":   "Forgotten. No agent is told it until you say it again.",
	"accepted": "Accepted. Agents are told it from their next prompt on.",
	"edited":   "Saved. Agents are told it from their next prompt on.",
	"undone":   "Undone. No later dream rules on it again.",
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
				Status: http.StatusForbidden, Message: "A read token changes nothing. The server's owner can, with the commands.",
			}
		case r.Settings.Err != nil: // it may hold rules on what must not be stored
			return nil, problem{http.StatusConflict, r.Settings.Err.Error(), "hookledger config check"}
		case r.ParseForm() != nil:
			return nil, problem{Status: http.StatusBadRequest, Message: "Nothing was changed: the form is too long, or cannot be read."}
		}
		return act(r)
	}
}

// back leads to the page that asked for a change, or to another if that one is gone.
func (r *request) back(done, gone, instead string) (*page, error) {
	from, err := url.Parse(r.Referer())
	if err != nil || from.Path == "" || from.Path == gone {
		from = &url.URL{Path: instead}
	}
	return r.redirect(withNotice(localURL(from), done))
}

func withNotice(to, done string) string {
	if strings.Contains(to, "?") {
		return to + "&done=" + done
	}
	return to + "?done=" + done
}

func (r *request) namedMemory() (*memory.Memory, error) {
	m, err := r.readMemories(nil)
	if err != nil {
		return nil, err
	}
	named := m.Get(r.PathValue("id"))
	if named == nil {
		return nil, errNoMemory
	}
	return named, nil
}

func (r *request) forget() (*page, error) {
	one, err := r.namedMemory()
	if err == nil {
		err = r.Editor.Forget(r.Context(), one)
	}
	if err != nil {
		return nil, err
	}
	return r.back("forgot", "/memory/"+one.ID, "/memory")
}

func (r *request) accept() (*page, error) {
	one, err := r.namedMemory()
	if err != nil {
		return nil, err
	}
	if one.Successor != "" {
		return nil, problem{http.StatusConflict, "Another memory has taken its place. Undo that first.", "hookledger dream undo " + one.ID}
	}
	if err := r.Editor.Accept(r.Context(), one); err != nil {
		return nil, err
	}
	return r.back("accepted", "", "/memory/review")
}

func (r *request) edit() (*page, error) {
	one, err := r.namedMemory()
	if err != nil {
		return nil, err
	}
	typ := memory.Type(r.PostFormValue("type"))
	text, err := memory.CheckText(r.PostFormValue("text"))
	if err == nil && typ != "" && !slices.Contains(memory.Types(), typ) {
		err = errors.New("there is no such type")
	}
	if err != nil {
		return nil, problem{Status: http.StatusBadRequest, Message: "Nothing was changed: " + err.Error() + "."}
	}
	keys, err := r.Editor.Change(r.Context(), r.Editor.Rewording(one, text, typ))
	if err != nil {
		return nil, err
	}
	m, err := r.readMemories(nil)
	if err == nil {
		one, err = r.view(m).From(keys[0])
	}
	if err != nil {
		return nil, err
	}
	return r.redirect(withNotice("/memory/"+one.ID, "edited"))
}

func (r *request) undo() (*page, error) {
	m, err := r.readMemories(nil)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(m.rulings, func(one *memory.Ruling) bool { return one.ID == r.PathValue("id") && one.Undone.IsZero() })
	if i < 0 {
		return nil, missing("There is no such ruling to undo.", "hookledger dream log")
	}
	if err := r.Editor.TakeBack(r.Context(), m.Store, m.rulings[i]); err != nil {
		return nil, err
	}
	return r.back("undone", "", "/dreams")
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
	if err != nil {
		return nil, err
	}
	left, err := r.Syncer.RemoveSkill(r.Context(), s, r.now)
	if err != nil {
		return nil, err
	}
	return r.redirect(withNotice("/skills", noticeFor("removed", left)))
}

func noticeFor(done string, left []string) string {
	if len(left) > 0 {
		return "kept"
	}
	return done
}
