package wiring

import (
	"fmt"
	"path/filepath"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/wiring/internal/edit"
)

// A setup is a job as a host's own Install or Uninstall sees it. See adapters.Setup for its methods.
type setup struct {
	job     *job
	install bool
}

// editHost makes the host's own edits, or else the usual one.
func (j *job) editHost(install bool) error {
	own := j.Uninstall
	if install {
		own = j.Install
	}
	switch {
	case own != nil:
		return own(setup{j, install})
	case j.Shim == "":
		_, err := j.editHooks(install)
		return err
	case !install:
		_, err := j.removeShim(j.File)
		return err
	case filepath.Ext(j.File) != ".js":
		return fmt.Errorf("%s: this agent is wired by a plugin file, whose name must end in .js", j.File)
	}
	return j.putShim(j.File)
}

func (s setup) Target() adapters.Target {
	j := s.job
	return adapters.Target{
		User: j.User, File: j.File, UserFile: j.userFile, Dir: j.Dir,
		InProject: j.Scope == ProjectScope, NamedByHand: j.Config != "", Trust: j.Trust, Model: j.Model,
	}
}

func (s setup) EditHooks() (adapters.HookEdit, error) { return s.job.editHooks(s.install) }

func (s setup) WiredHandlers() (all []adapters.Handler) {
	c := s.job.call()
	for _, event := range s.job.adapter.Events {
		h := adapters.Handler{Event: event.Name, Inner: -1, Value: table(edit.Decode(s.job.entry(event.Name, c))), Ours: true}
		if inner := edit.Get(h.Value, "hooks", 0); inner != nil {
			h.Inner, h.Value = 0, table(inner)
		}
		all = append(all, h)
	}
	return all
}

func (s setup) RunsHook(object map[string]any) bool {
	_, ours := s.job.identify(object)
	return ours
}

func (s setup) OpenConfig(path string, syntax adapters.Syntax, header string) (adapters.Document, error) {
	f, err := s.job.openConfig(path, syntax, header)
	if err != nil {
		return nil, err
	}
	return f.doc, nil
}

func (s setup) Original(path string) adapters.Document {
	for _, f := range s.job.files {
		if f.path != path {
			continue
		}
		if _, doc := s.job.original(f); doc != nil {
			return doc
		}
	}
	return nil
}

func (s setup) PutShim(path string) error { return s.job.putShim(path) }

func (s setup) RemoveShim(path string) (foreign bool, err error) { return s.job.removeShim(path) }

func (s setup) PutFile(path, text string) error {
	f, err := s.job.open(path)
	if err == nil {
		f.put(text)
	}
	return err
}

func (s setup) RemoveFile(path string) error {
	f, err := s.job.open(path)
	if err == nil {
		f.after = content{}
	}
	return err
}

func (s setup) MarkWired() {
	if len(s.job.wiredCalls) == 0 {
		s.job.wiredCalls = []call{s.job.call()}
	}
}

func (s setup) NeedsApproval(how string) { s.job.untrusted = how }

func (s setup) Disabled(setting error) { s.job.disabled = setting.Error() }

func (s setup) Note(format string, args ...any) { s.job.note(format, args...) }
