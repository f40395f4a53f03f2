package ahp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/internal/textx"
)

// This file creates, resumes and ends the sessions that clients drive.

// runnableURI has an id that an agent can use as an argument and as a file's name.
var runnableURI = textx.LazyRegexp(`^[A-Za-z][\w+.-]{0,63}:/[A-Za-z0-9]([\w.-]{0,126}[A-Za-z0-9])?$`)

// createSession returns before the agent has started, which the session's lifecycle then tells.
func (r *runner) createSession(clientID string, p *protocol.CreateSessionParams) error {
	driver, err := r.driver(p.Provider)
	if err != nil {
		return err
	}
	folder := filepath.Clean(cmp.Or(p.Folder(), r.Folder))
	err = cmp.Or(checkCreation(clientID, p), checkFolder(folder))
	if err != nil {
		return protocol.Errorf(protocol.CodeInvalidParams, "%v", err)
	}
	agent, _ := driver.Agent()
	_, id := protocol.SplitURI(p.Channel)
	s := r.newSession(sessionKey{agent, id}, driver, folder)
	s.isNew, s.model = true, chosenModel(p)

	r.opening.Lock()
	defer r.opening.Unlock()
	if r.host.ctx.Err() != nil {
		return errHostStopping
	}
	if r.find(s.key) != nil {
		return errExists(p.Channel)
	}
	err = s.takeSlot()
	if err != nil {
		return err
	}
	err = r.register(s, p.Channel)
	if err != nil {
		s.freeSlot()
		return err
	}
	if p.ActiveClient != nil {
		s.publish(protocol.Action{Type: protocol.SessionActiveClientSet, ActiveClient: p.ActiveClient}, nil)
	}
	r.startWorker(s)
	return nil
}

func checkCreation(clientID string, p *protocol.CreateSessionParams) error {
	scheme, _ := protocol.SplitURI(p.Channel)
	switch {
	case !runnableURI().MatchString(p.Channel):
		return fmt.Errorf("%s cannot name a session; use SCHEME:/ID, where ID is at most 128 letters, digits, "+
			"dots, dashes and underscores, and starts and ends with a letter or digit", quoted(p.Channel))
	case scheme == chatScheme:
		return fmt.Errorf("%s is the address of a chat; use another scheme, such as %s", quoted(p.Channel), sessionScheme)
	case !isAbsent(p.Fork):
		return errors.New("this host cannot fork a session")
	case p.ActiveClient != nil:
		return checkActiveClient(p.ActiveClient, clientID)
	default:
		return nil
	}
}

func isAbsent(field json.RawMessage) bool { return len(field) == 0 || string(field) == "null" }

func checkFolder(folder string) error {
	info, err := os.Stat(folder)
	if err != nil || !info.IsDir() || !filepath.IsAbs(folder) {
		return fmt.Errorf("%s is not the absolute path of a folder on the host", quoted(folder))
	}
	return nil
}

// chosenModel returns the model for a session's turns until a message names another, or "".
func chosenModel(p *protocol.CreateSessionParams) string {
	id := p.Model.ID
	_ = json.Unmarshal(p.Config["model"], &id) // it is optional
	return id
}

// register announces a new session, and notes that a later host may resume it.
func (r *runner) register(s *drivenSession, uri string) error {
	err := r.host.addLive(s.key, uri, s.folder)
	if err != nil {
		return err
	}
	err = r.created.add(s.key, uri)
	if err != nil {
		return errors.Join(err, r.host.remove(s.key))
	}
	return nil
}

// dispatch applies a client's action, or says why not.
func (r *runner) dispatch(key sessionKey, action protocol.Action, origin protocol.Origin) error {
	for {
		s, err := r.resume(key)
		if err != nil {
			return err
		}
		err = s.dispatch(action, &origin)
		if !errors.Is(err, errWorkerStopping) {
			return err
		}
		<-s.done
	}
}

// resume gives a session a worker, unless it has one. Its chat comes from the ledger, and its agent starts with the next turn.
func (r *runner) resume(key sessionKey) (*drivenSession, error) {
	if s := r.find(key); s != nil {
		return s, nil
	}
	r.opening.Lock()
	defer r.opening.Unlock()
	if s := r.find(key); s != nil {
		return s, nil
	}
	if r.host.ctx.Err() != nil {
		return nil, errHostStopping
	}
	_, resumable := r.address(key)
	if !resumable {
		return nil, errRecorded
	}
	driver, err := r.driver(key.agent)
	if err != nil {
		return nil, err
	}
	err = r.host.takeOver(key)
	if err != nil {
		return nil, err
	}
	s := r.newSession(key, driver, "")
	s.inspect(func(session *protocol.SessionState, _ *protocol.ChatState) { s.folder = session.Folder() })
	r.startWorker(s)
	return s, nil
}

// disposeSession aborts a session's turn, waits for its agent to exit, and sees that
// it is not resumed. What the ledger has of it stays.
func (r *runner) disposeSession(key sessionKey) error {
	r.opening.Lock()
	err := r.created.remove(key)
	s := r.find(key)
	r.opening.Unlock()
	if s != nil {
		s.stop()
		<-s.done
	}
	return errors.Join(err, r.host.remove(key))
}

// purged stops the agent of a session that has lost events. If none is left, the
// agent is given no time to record its end, which would bring the session back.
func (r *runner) purged(key sessionKey, isGone bool) {
	r.opening.Lock()
	defer r.opening.Unlock()
	s := r.find(key)
	if s == nil {
		return
	}
	if isGone {
		_ = r.created.remove(key) // a file that is left names no session, and leads to none
		s.killAgent()
	}
	s.stop()
}

// clientLeft takes a client whose last connection has ended out of every session.
func (r *runner) clientLeft(clientID string) {
	r.mu.Lock()
	keys := slices.Collect(maps.Keys(r.sessions))
	r.mu.Unlock()
	for _, key := range keys {
		r.unsubscribed(clientID, key)
	}
}

// unsubscribed takes a client that has left a session's own channel out of the session.
func (r *runner) unsubscribed(clientID string, key sessionKey) {
	s := r.find(key)
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isActive(clientID) {
		s.removeClient(protocol.Action{Type: protocol.SessionActiveClientRemoved, ClientID: clientID}, nil)
	}
}
