package ahp

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/internal/fsx"
)

// The limits of a host that runs sessions.
const (
	MaxRunning     = 16  // sessions that have an agent's process
	MaxQueued      = 100 // messages that wait for one session's turn to end
	MaxTurnIDBytes = 256
	// IdleTimeout is how long an agent's process waits for the next turn. A later one resumes the session.
	IdleTimeout = 30 * time.Minute
)

// modelsWait is how long the host's start waits for the lists of models. They are announced if they come later.
const modelsWait = 5 * time.Second

// RunOptions let clients run agents.
type RunOptions struct {
	// Drivers are the agents that can be run. The first is the default.
	Drivers []adapters.Driver
	// Hook is the command that records and vetoes; see adapters.Launch.
	Hook []string
	// Env is the agents' environment. A variable that holds the host's token is left out.
	Env []string
	// Folder is where a session works if its client names no folder.
	Folder string
}

// A runner creates sessions, and passes what clients dispatch on to them.
//
// The order of locks is opening, a drivenSession's, the host's, and mu. So under
// its own locks the host calls only agents and address.
type runner struct {
	RunOptions
	host        *Host
	created     *createdSessions
	idleTimeout time.Duration
	unlock      func() // lets another host run this home's sessions

	workers sync.WaitGroup
	slots   chan struct{} // holds one value for each running session

	// opening is held while a session is given a worker, or is told to do without.
	opening sync.Mutex

	mu       sync.Mutex
	sessions map[sessionKey]*drivenSession   // those that have a worker
	models   map[string][]protocol.ModelInfo // by agent
}

// AllowRun lets clients create sessions and drive them. Serve must follow it.
// It takes a moment, in which the agents list their models.
func (h *Host) AllowRun(o RunOptions) error {
	// Two hosts could both resume one session, and their agents would write to one transcript.
	unlock, err := fsx.Lock(h.ctx, filepath.Join(h.options.StateDir, "run.lock"), 0)
	if errors.Is(err, fsx.ErrLocked) {
		return errors.New("another host runs this home's sessions; use its URL, stop it, or leave out --allow-run")
	}
	if err != nil {
		return err
	}
	created, err := loadCreatedSessions(filepath.Join(h.options.StateDir, "sessions"))
	if err != nil {
		unlock()
		return err
	}
	holdsToken := func(variable string) bool { return strings.Contains(variable, h.options.Token) }
	o.Env = slices.DeleteFunc(slices.Clone(o.Env), holdsToken)
	h.runner = &runner{
		RunOptions: o, host: h, created: created, idleTimeout: IdleTimeout, unlock: unlock, slots: make(chan struct{}, MaxRunning),
		sessions: map[sessionKey]*drivenSession{}, models: map[string][]protocol.ModelInfo{},
	}
	h.runner.findModels()
	return nil
}

// close follows the end of the host's context, which aborts every turn. It returns when the agents have exited.
func (r *runner) close() {
	r.opening.Lock()
	defer r.opening.Unlock()
	r.workers.Wait()
	r.unlock()
}

// findModels asks each agent for its models. One that cannot say is still offered, since it may be installed later.
func (r *runner) findModels() {
	found := make(chan struct{})
	r.workers.Go(func() {
		defer close(found)
		for _, driver := range r.Drivers {
			name, title := driver.Agent()
			offered, err := driver.Models(r.host.ctx, r.Env)
			if err == nil && len(offered) == 0 {
				err = fmt.Errorf("it has none; start %s once, and log in", name)
			}
			if err != nil && r.host.ctx.Err() == nil {
				r.host.options.Warn(fmt.Errorf("list %s's models: %w", title, err))
			}
			r.setModels(name, offered)
		}
		r.host.announceAgents()
	})
	select {
	case <-found:
	case <-time.After(modelsWait):
	}
}

func (r *runner) setModels(agent string, offered []adapters.OfferedModel) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, m := range offered {
		model := protocol.ModelInfo{ID: m.ID, Provider: agent, Name: m.Name, MaxContextWindow: m.ContextTokens, SupportsVision: m.TakesImages}
		r.models[agent] = append(r.models[agent], model)
	}
}

func (r *runner) agents() []protocol.AgentInfo {
	r.mu.Lock()
	defer r.mu.Unlock()
	var agents []protocol.AgentInfo
	for _, driver := range r.Drivers {
		name, title := driver.Agent()
		agents = append(agents, protocol.AgentInfo{
			Provider: name, DisplayName: title, Description: title + ", run and recorded by hookledger", Models: r.models[name],
		})
	}
	return agents
}

// address returns the URI under which a client created a session, if one did and none has disposed of it.
func (r *runner) address(key sessionKey) (uri string, resumable bool) { return r.created.uri(key) }

// driver returns an agent's driver, and for "" the default.
func (r *runner) driver(agent string) (adapters.Driver, error) {
	var names []string
	for _, driver := range r.Drivers {
		name, _ := driver.Agent()
		if agent == name || agent == "" {
			return driver, nil
		}
		names = append(names, name)
	}
	return nil, protocol.Errorf(protocol.CodeProviderNotFound,
		"this host cannot run %s; it runs: %s", quoted(agent), strings.Join(names, ", "))
}

// find returns nil for a session that has no worker.
func (r *runner) find(key sessionKey) *drivenSession {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.sessions[key]
}

// startWorker needs opening.
func (r *runner) startWorker(s *drivenSession) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sessions[s.key] = s
	s.ctx, s.stop = context.WithCancel(r.host.ctx)
	r.workers.Go(func() {
		s.work()
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.sessions, s.key)
		close(s.done)
	})
}
