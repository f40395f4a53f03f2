package ahp

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/ahp/protocol"
)

// errWorkerStopping says that an action must wait for the session's next worker.
var errWorkerStopping = errors.New("the session's worker is stopping")

// A drivenSession is a session whose turns clients start. Clients change its state
// at once; its worker follows, and is the only one that waits for the agent.
type drivenSession struct {
	runner *runner
	key    sessionKey
	driver adapters.Driver
	folder string
	isNew  bool // created, not resumed

	ctx  context.Context
	stop context.CancelFunc
	wake chan struct{} // tells the worker of a new turn
	done chan struct{} // closed when the worker has returned

	mu      sync.Mutex
	model   string
	agent   adapters.Conversation // nil while no process runs; only the worker sets it
	hasSlot bool
	turn    *drivenTurn // the one that clients see as active, or nil
}

func (r *runner) newSession(key sessionKey, driver adapters.Driver, folder string) *drivenSession {
	return &drivenSession{runner: r, key: key, driver: driver, folder: folder, wake: make(chan struct{}, 1), done: make(chan struct{})}
}

func (s *drivenSession) publish(a protocol.Action, origin *protocol.Origin) {
	s.runner.host.publish(s.key, a, origin)
}

func (s *drivenSession) inspect(look func(*protocol.SessionState, *protocol.ChatState)) {
	s.runner.host.inspect(s.key, look)
}

func (s *drivenSession) isReady() (ready bool) {
	s.inspect(func(session *protocol.SessionState, _ *protocol.ChatState) {
		ready = session.Lifecycle == protocol.Ready
	})
	return ready
}

// takeSlot counts the session as running.
func (s *drivenSession) takeSlot() error {
	if s.hasSlot {
		return nil
	}
	select {
	case s.runner.slots <- struct{}{}:
		s.hasSlot = true
		return nil
	default:
		return protocol.Errorf(protocol.CodeConflict, "%d sessions are running, which is the limit; "+
			"dispose of one, or wait until one has had no turn for %.0f minutes", MaxRunning, IdleTimeout.Minutes())
	}
}

func (s *drivenSession) freeSlot() {
	if s.hasSlot {
		<-s.runner.slots
		s.hasSlot = false
	}
}

// work runs the session's turns, one at a time, until the session is stopped.
func (s *drivenSession) work() {
	defer s.stopAgent()
	if s.isNew {
		s.create()
	}
	for {
		var exited <-chan struct{}
		if s.agent != nil {
			exited = s.agent.Done()
		} else {
			s.stopAgent() // which frees the slot of a start that has failed
		}
		select {
		case <-s.wake:
			s.runTurn()
		case <-exited:
			s.stopAgent()
		case <-time.After(s.runner.idleTimeout):
			s.stopAgent()
			s.release()
		case <-s.ctx.Done():
			s.mu.Lock()
			s.endTurn(s.turn, nil)
			s.mu.Unlock()
			return
		}
	}
}

// create starts a new session's agent. If that fails, so does a turn that is waiting, and the next one tries again.
func (s *drivenSession) create() {
	s.mu.Lock()
	model := s.model
	s.mu.Unlock()
	err := s.startAgent(model)
	if err == nil || s.ctx.Err() != nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	reason := &protocol.ErrorInfo{Type: "startFailed", Message: err.Error()}
	s.publish(protocol.Action{Type: protocol.SessionCreationFailed, Error: reason}, nil)
	s.endTurn(s.turn, err)
}

// startAgent sees that the agent's process runs.
func (s *drivenSession) startAgent(model string) error {
	if s.agent != nil {
		select {
		case <-s.agent.Done():
		default:
			return nil
		}
	}
	err := checkFolder(s.folder)
	if err != nil {
		return err
	}
	agent, err := s.driver.Start(s.ctx, adapters.Launch{
		SessionID: s.key.id, Folder: s.folder, Model: model,
		Env: slices.Concat(s.runner.Env, []string{"PWD=" + s.folder}), Hook: s.runner.Hook,
		Files: filepath.Join(s.runner.host.options.StateDir, s.key.agent),
	})
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.agent = agent
	if !s.isReady() {
		s.publish(protocol.Action{Type: protocol.SessionReady}, nil)
	}
	return nil
}

// stopAgent ends the agent's process, if there is one. The slot is kept for a turn that has come meanwhile.
func (s *drivenSession) stopAgent() {
	if s.agent != nil {
		s.agent.Close()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.agent = nil
	if s.turn == nil {
		s.freeSlot()
	}
}

func (s *drivenSession) killAgent() {
	s.mu.Lock()
	agent := s.agent
	s.mu.Unlock()
	if agent != nil {
		agent.Kill()
	}
}

// release stops the worker of a session that is not in use, so that the host need not hold its chat.
func (s *drivenSession) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.turn != nil || len(s.waiting()) > 0 {
		return
	}
	released, _ := s.runner.host.release(s.key) // the next timeout tries again
	if released {
		s.stop()
	}
}

func (s *drivenSession) runTurn() {
	s.mu.Lock()
	t, model := s.turn, s.model
	s.mu.Unlock()
	if t == nil { // it was cancelled while it waited
		return
	}
	input := t.input
	input.Model = cmp.Or(input.Model, model)
	err := s.startAgent("")
	if err == nil && t.ctx.Err() == nil {
		err = s.agent.Run(t.ctx, input, func(p adapters.Progress) { s.report(t, p) })
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil {
		s.model = input.Model
	} else if t.input.Model != "" {
		s.model = "" // only the agent knows whether it took that one
	}
	s.endTurn(t, err)
}
