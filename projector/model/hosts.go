package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/textx"
)

// Hosts is the Model that asks through the user's own agents, on their logins.
// A request goes to the host that its text came from, and to no other. It needs a
// [Guard] round it, which lets one call run at a time.
type Hosts struct {
	Adapters adapters.Registry
	// Only, if set, names the host that takes every request.
	Only string
	// Name, if set, takes the place of each host's cheap model.
	Name string
	User adapters.User
	// State is the Guard's. It records where each host's program was last found.
	State State
}

// Names lists the hosts that have a model call.
func (h *Hosts) Names() (names []string) {
	for _, a := range h.Adapters {
		if a.Model != nil {
			names = append(names, a.Name)
		}
	}
	return names
}

// Check says what is wrong with Only, if anything.
func (h *Hosts) Check() error {
	if h.Only == "" || h.Route("") != "" {
		return nil
	}
	why := "which is not an agent"
	if h.Adapters.Get(h.Only) != nil {
		why = "which cannot be used as a model"
	}
	return fmt.Errorf("model.host is %q, %s; use one of %s", h.Only, why, strings.Join(h.Names(), ", "))
}

// Route returns the host that may be sent an agent's text, or "" if none may.
func (h *Hosts) Route(agent string) string {
	if h.Only != "" {
		agent = h.Only
	}
	host := h.Adapters.Get(agent)
	if host == nil || host.Model == nil {
		return ""
	}
	return host.Name
}

// Prefer returns the host for what is about a whole project: Only, or else the
// first of the project's agents that has a model call. It may be "".
func (h *Hosts) Prefer(mostUsedFirst []string) string {
	i := slices.IndexFunc(mostUsedFirst, func(agent string) bool { return h.Route(agent) != "" })
	if i < 0 {
		return h.Route("")
	}
	return h.Route(mostUsedFirst[i])
}

// Complete implements Model. No process or file of the call outlives it.
func (h *Hosts) Complete(ctx context.Context, r Request) (Reply, error) {
	host := h.Adapters.Get(h.Route(r.Agent))
	if host == nil {
		return Reply{}, fmt.Errorf("%w: no host may be sent the text of %q", ErrResting, r.Agent)
	}
	program, err := h.Find(host.Name)
	if err != nil {
		return Reply{}, err
	}
	scratch, err := h.makeScratch()
	if err != nil {
		return Reply{}, err
	}
	defer h.removeScratch()
	process := hostProcess{program: program, dir: filepath.Join(scratch, "empty")}
	process.env = h.environment(process)
	if err := os.Mkdir(process.dir, 0o700); err != nil {
		return Reply{}, err
	}
	var last adapters.HostOutput
	call := &adapters.ModelCall{
		Site:   adapters.Site{User: h.User},
		System: r.System, Prompt: inert(r.Prompt), Model: h.Name, MaxTokens: r.MaxTokens,
		Run: func(c adapters.HostCommand) adapters.HostOutput {
			last = process.run(ctx, c)
			return last
		},
		WriteFile: func(name, text string) (string, error) {
			path := filepath.Join(scratch, name)
			return path, os.WriteFile(path, []byte(text), 0o600)
		},
	}
	if host.Wiring != nil {
		wiring := host.Wiring(h.User)
		call.Dir = cmp.Or(wiring.Dir, filepath.Dir(wiring.File))
	}
	answer, err := host.Model.CallModel(call)
	reply := Reply{Text: answer.Text, InputTokens: answer.InputTokens, OutputTokens: answer.OutputTokens}
	if err != nil {
		return reply, hostFailure(err, last, call.Prompt+r.Prompt) // a host may echo it escaped or not
	}
	return reply, nil
}

// inert returns a prompt as JSON in which no host finds a command, a file to
// attach or a skill to load. Claude Code reads an @path even when it has no tools.
func inert(prompt string) string {
	if !strings.HasPrefix(prompt, "{") {
		quoted, _ := json.Marshal(prompt) // a string always encodes
		prompt = string(quoted)
	}
	return strings.NewReplacer("@", `\u0040`, "$", `\u0024`).Replace(prompt)
}

// environment is this process's, without the marks of the agent's session that
// started the sync: a host may refuse to run inside another.
func (h *Hosts) environment(p hostProcess) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.ContainsFunc(h.Adapters, func(a *adapters.Adapter) bool { return slices.Contains(a.Environment, name) })
	})
	// A script from npm needs node, which usually lies beside it.
	path := textx.Join(string(filepath.ListSeparator), h.User.Getenv("PATH"), filepath.Dir(p.program))
	return append(env, adapters.NestedVariable+"=1", "PATH="+path, "PWD="+p.dir)
}
