package ahptest

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/hookledger/hookledger/internal/ahp/protocol"
)

// A State is all that a client has been told.
type State struct {
	Agents []protocol.AgentInfo
	// Sessions and Chats are those that are subscribed to, by address.
	Sessions map[string]*protocol.SessionState
	Chats    map[string]*protocol.ChatState

	Actions    []protocol.Envelope[protocol.Action] // that were applied
	Rejections map[int64]string                     // the reasons, by clientSeq
	News       []protocol.Notification[protocol.SessionNews]
	Answers    map[string]*Answer // by id, as JSON
	Frames     []string
	// Ended says why the connection has, or is nil.
	Ended error

	seq int64
}

// An Answer is a host's to a request.
type Answer struct {
	Result json.RawMessage
	Error  *protocol.Error
}

func newState() State {
	return State{
		Sessions: map[string]*protocol.SessionState{}, Chats: map[string]*protocol.ChatState{},
		Rejections: map[int64]string{}, Answers: map[string]*Answer{},
	}
}

// receive returns an error for a message that breaks the protocol.
func (s *State) receive(frame []byte) error {
	s.Frames = append(s.Frames, string(frame))
	var message struct {
		protocol.Request
		Answer
	}
	err := json.Unmarshal(frame, &message)
	if err != nil {
		return err
	}
	switch message.Method {
	case "":
		s.Answers[string(message.ID)] = &message.Answer
		return s.takeSnapshots(message.Result)
	case protocol.MethodAction:
		return s.takeAction(message.Params)
	default:
		var news protocol.Notification[protocol.SessionNews]
		err := json.Unmarshal(frame, &news)
		s.News = append(s.News, news)
		return err
	}
}

func (s *State) takeSnapshots(result json.RawMessage) error {
	if result == nil {
		return nil
	}
	var found struct {
		Snapshot  *protocol.Snapshot[json.RawMessage]
		Snapshots []protocol.Snapshot[json.RawMessage]
	}
	err := json.Unmarshal(result, &found)
	if found.Snapshot != nil {
		found.Snapshots = append(found.Snapshots, *found.Snapshot)
	}
	for _, snapshot := range found.Snapshots {
		err = errors.Join(err, s.takeSnapshot(snapshot))
	}
	return err
}

func (s *State) takeSnapshot(snapshot protocol.Snapshot[json.RawMessage]) error {
	s.seq = max(s.seq, snapshot.FromSeq)
	var either struct {
		protocol.RootState
		Lifecycle protocol.Lifecycle
	}
	err := json.Unmarshal(snapshot.State, &either)
	switch uri := snapshot.Resource; {
	case err != nil || uri == protocol.RootURI:
		s.Agents = either.Agents
		return err
	case either.Lifecycle != "":
		s.Sessions[uri] = new(protocol.SessionState)
		return json.Unmarshal(snapshot.State, s.Sessions[uri])
	default:
		s.Chats[uri] = new(protocol.ChatState)
		return json.Unmarshal(snapshot.State, s.Chats[uri])
	}
}

func (s *State) takeAction(params json.RawMessage) error {
	var raw protocol.Envelope[json.RawMessage]
	err := json.Unmarshal(params, &raw)
	if err != nil {
		return err
	}
	if raw.ServerSeq <= s.seq {
		return fmt.Errorf("serverSeq is not above %d", s.seq)
	}
	s.seq = raw.ServerSeq
	if raw.RejectionReason != "" {
		s.Rejections[raw.Origin.ClientSeq] = raw.RejectionReason
		return nil
	}
	var e protocol.Envelope[protocol.Action]
	err = json.Unmarshal(params, &e)
	if err != nil {
		return err
	}
	s.Actions = append(s.Actions, e)
	e.Action.Upgrade()
	switch {
	case e.Action.Type == protocol.RootAgentsChanged:
		s.Agents = e.Action.Agents
	case e.Action.Type.OnChat() && s.Chats[e.Channel] != nil:
		s.Chats[e.Channel].Apply(&e.Action)
	case !e.Action.Type.OnChat() && s.Sessions[e.Channel] != nil:
		s.Sessions[e.Channel].Apply(&e.Action)
	default:
		return errors.New("an action came before its channel's snapshot")
	}
	return e.Action.Validate()
}
