package model

import (
	"encoding/json"
	"os/exec"
	"path/filepath"

	"github.com/hookledger/hookledger/internal/fsx"
)

const programsFile = "programs.json"

// Find returns the path of a host's program: on the PATH, or else where Remember
// last saw it. A sync has the PATH of whichever agent started it, and that of an
// editor or a service is often short. Its error is ErrNoProgram.
func (h *Hosts) Find(host string) (string, error) {
	if path := h.onPath(host); path != "" {
		return path, nil
	}
	if path, err := exec.LookPath(h.remembered()[host]); err == nil {
		return path, nil
	}
	return "", ErrNoProgram
}

// Remember records where the PATH has each host's program.
func (h *Hosts) Remember() error {
	programs := h.remembered()
	for _, host := range h.Names() {
		if path := h.onPath(host); path != "" {
			programs[host] = path
		}
	}
	text, _ := json.Marshal(programs) // only strings
	return fsx.Update(h.State.Path(programsFile), text)
}

// onPath passes over the PATH's relative folders, which would be a project's.
func (h *Hosts) onPath(host string) string {
	name := h.Adapters.Get(host).Model.Program()
	for _, dir := range filepath.SplitList(h.User.Getenv("PATH")) {
		path, err := exec.LookPath(filepath.Join(dir, name))
		if err == nil && filepath.IsAbs(dir) {
			return path
		}
	}
	return ""
}

// remembered takes a missing or damaged file for an empty one.
func (h *Hosts) remembered() (programs map[string]string) {
	err := h.State.Load(programsFile, &programs)
	if err != nil || programs == nil {
		return map[string]string{}
	}
	return programs
}
