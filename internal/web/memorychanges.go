package web

import (
	"errors"
	"net/http"
	"slices"

	"github.com/hookledger/hookledger/projector/memory"
)

// A change that is made already, as by the first request of a double click, is answered like the first.
// Each notice says what the store holds afterwards, not what was asked for.

// namedMemory returns the memories, and the one that the address names or nil.
func (r *request) namedMemory() (*memories, *memory.Memory, error) {
	m, err := r.readMemories(nil)
	if err != nil {
		return nil, nil, err
	}
	return m, m.Get(r.PathValue("id")), nil
}

func (r *request) forget() (*page, error) {
	id := r.PathValue("id")
	m, one, err := r.namedMemory()
	switch {
	case err != nil:
		return nil, err
	case m.WasRejected(id):
		return r.back("rejected", "/memory/"+id, "/memory/review")
	case m.WasForgotten(id):
		return r.back("forgot", "/memory/"+id, "/memory")
	case one == nil:
		return nil, errNoMemory
	}
	if _, err := r.Editor.Forget(r.Context(), m.Store, one); err != nil {
		return nil, err
	}
	switch {
	case one.Suggested():
		return r.back("rejected", "/memory/"+id, "/memory/review")
	case len(m.ProjectCopies(one)) > 0:
		return r.back("narrowed", "/memory/"+id, "/memory")
	}
	return r.back("forgot", "/memory/"+id, "/memory")
}

// unlessOff returns a notice which says that agents get a memory, if that is true.
func (r *request) unlessOff(done string) string {
	if r.memoryIsOff() {
		return "off"
	}
	return done
}

func (r *request) accept() (*page, error) {
	before, one, err := r.namedMemory()
	if err != nil {
		return nil, err
	} else if one == nil {
		return nil, errNoMemory
	}
	err = r.Editor.Accept(r.Context(), one)
	if errors.Is(err, memory.ErrSuperseded) {
		const reason = "It was not accepted: another memory has replaced it. Undo that first."
		return nil, problem{http.StatusConflict, reason, "hookledger dream undo " + one.ID}
	} else if err != nil {
		return nil, err
	}
	after, err := r.readMemories(nil)
	if err != nil {
		return nil, err
	}
	if len(after.ReplacedSince(before.Store, one)) > 0 {
		return r.redirect(withNotice("/memory/"+one.ID, "replaced"))
	}
	return r.back(r.unlessOff("accepted"), "", "/memory/review")
}

func (r *request) edit() (*page, error) {
	_, one, err := r.namedMemory()
	if err != nil {
		return nil, err
	} else if one == nil {
		return nil, errNoMemory
	}
	form := r.readEditForm(one)
	if form.Problem != "" {
		return r.memoryWithForm(&form)
	}
	keys, err := r.Editor.Apply(r.Context(), r.Editor.Rewording(one, form.Text, form.Type))
	if err != nil {
		return nil, err
	}
	m, err := r.readMemories(nil)
	if err != nil {
		return nil, err
	}
	one, err = r.view(m).From(keys[0])
	if err != nil {
		return nil, err
	}
	return r.redirect(withNotice("/memory/"+one.ID, r.unlessOff("edited")))
}

// readEditForm keeps what was typed where it cannot be saved, so that the user can shorten it.
func (r *request) readEditForm(one *memory.Memory) editForm {
	if r.ParseForm() != nil {
		return editForm{one.Text, one.Type, "Nothing was changed: the text is far too long for a memory, or cannot be read."}
	}
	form := editForm{Text: r.PostFormValue("text"), Type: memory.Type(r.PostFormValue("type"))}
	text, err := memory.CheckText(form.Text)
	if err == nil && form.Type != "" && !slices.Contains(memory.Types(), form.Type) {
		err = errors.New("there is no such type")
	}
	if err != nil {
		form.Problem = "Nothing was changed: " + err.Error() + "."
		return form
	}
	form.Text = text
	return form
}

func (r *request) undo() (*page, error) {
	m, err := r.readMemories(nil)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(m.changes, func(one *memory.Change) bool { return one.ID == r.PathValue("id") })
	if i < 0 {
		return nil, missing("There is no such change to undo.", "hookledger dream log")
	}
	named := m.changes[i]
	switch {
	case m.Holds(named):
		err = r.Editor.Undo(r.Context(), m.Store, named)
	case named.Undone.IsZero():
		const reason = "Nothing was undone: the memory has changed again since."
		err = problem{http.StatusConflict, reason, "hookledger memory why " + named.Memory}
	}
	if err != nil {
		return nil, err
	}
	if named.Edit {
		return r.redirect(withNotice("/memory/"+named.Memory, "restored"))
	}
	return r.back("undone", "", "/dreams")
}
