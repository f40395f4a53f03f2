// Package ahptest is a client of the Agent Host Protocol, for tests. Like a real
// one, it keeps each channel's state by applying actions to a snapshot.
package ahptest

import (
	"context"
	"encoding/json"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/hookledger/hookledger/internal/ahp/protocol"
)

// waitTimeout is how long a wait lasts before its test fails. Only a failing test waits this long.
const waitTimeout = time.Minute

// Params are a request's.
type Params = map[string]any

// A Client is one connection. Its methods fail the test, unless they return an error.
type Client struct {
	t      testing.TB
	conn   *websocket.Conn
	nextID int

	mu      sync.Mutex
	state   State
	changed chan struct{} // closed and replaced with each message
}

// Dial connects, and sends nothing. The connection ends with the test.
func Dial(t testing.TB, url string) *Client {
	t.Helper()
	conn, _, err := websocket.Dial(t.Context(), url, nil)
	if err != nil {
		t.Fatal(err)
	}
	conn.SetReadLimit(-1)
	c := &Client{t: t, conn: conn, state: newState(), changed: make(chan struct{})}
	var reader sync.WaitGroup
	reader.Go(c.read)
	t.Cleanup(func() {
		c.Close()
		reader.Wait()
	})
	return c
}

// Join connects, agrees on a version, and subscribes to the root.
func Join(t testing.TB, url, clientID string, version protocol.Version) *Client {
	t.Helper()
	c := Dial(t, url)
	c.Call("initialize", Params{
		"channel": protocol.RootURI, "clientId": clientID,
		"protocolVersions": []protocol.Version{version}, "initialSubscriptions": []string{protocol.RootURI},
	}, nil)
	return c
}

// Close drops the connection, with no goodbye.
func (c *Client) Close() { _ = c.conn.CloseNow() }

func (c *Client) read() {
	for ended := false; !ended; {
		_, frame, err := c.conn.Read(context.Background())
		ended = err != nil
		c.mu.Lock()
		if ended {
			c.state.Ended = err
		} else if err := c.state.receive(frame); err != nil {
			c.t.Errorf("%v: %.300s", err, frame)
		}
		close(c.changed)
		c.changed = make(chan struct{})
		c.mu.Unlock()
	}
}

// Wait returns once holds reports true. holds must not call the client.
func (c *Client) Wait(what string, holds func(*State) bool) {
	c.t.Helper()
	deadline := time.After(waitTimeout)
	for {
		c.mu.Lock()
		done, ended, changed := holds(&c.state), c.state.Ended, c.changed
		c.mu.Unlock()
		if done {
			return
		}
		if ended != nil {
			c.t.Fatalf("waiting for %s: %v", what, ended)
		}
		select {
		case <-changed:
		case <-deadline:
			c.t.Fatalf("waiting for %s: it never came; the last messages were:\n%s", what, c.lastFrames())
		}
	}
}

func (c *Client) lastFrames() (text string) {
	c.Look(func(s *State) {
		for _, frame := range s.Frames[max(len(s.Frames)-10, 0):] {
			text += frame[:min(len(frame), 400)] + "\n"
		}
	})
	return text
}

// Look reads the state as it is. read must not call the client.
func (c *Client) Look(read func(*State)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	read(&c.state)
}

// Send writes a message as it is.
func (c *Client) Send(message string) {
	c.t.Helper()
	c.must(c.conn.Write(c.t.Context(), websocket.MessageText, []byte(message)))
}

func (c *Client) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *Client) request(id json.RawMessage, method string, params any) {
	c.t.Helper()
	encoded, err := protocol.Encode(params)
	c.must(err)
	message, err := protocol.Encode(protocol.Request{JSONRPC: protocol.JSONRPC, ID: id, Method: method, Params: encoded})
	c.must(err)
	c.Send(string(message))
}

// Try sends a request, and returns the host's refusal or nil. It decodes the result, unless that is nil.
func (c *Client) Try(method string, params, result any) *protocol.Error {
	c.t.Helper()
	c.nextID++
	id := strconv.Itoa(c.nextID)
	c.request(json.RawMessage(id), method, params)
	var answer *Answer
	c.Wait("the answer to "+method, func(s *State) bool {
		answer = s.Answers[id]
		return answer != nil
	})
	if answer.Error == nil && result != nil {
		c.must(json.Unmarshal(answer.Result, result))
	}
	return answer.Error
}

// Call is Try for a request that must succeed.
func (c *Client) Call(method string, params, result any) {
	c.t.Helper()
	if refusal := c.Try(method, params, result); refusal != nil {
		c.t.Fatalf("%s: %d %v", method, refusal.Code, refusal)
	}
}

// Dispatch sends an action, and waits for nothing. It returns the action's clientSeq.
func (c *Client) Dispatch(channel string, action any) int64 {
	c.t.Helper()
	c.nextID++
	c.request(nil, "dispatchAction", Params{"channel": channel, "clientSeq": c.nextID, "action": action})
	return int64(c.nextID)
}

// Rejected dispatches an action, and returns the reason for which the host sends it back.
func (c *Client) Rejected(channel string, action any) (reason string) {
	c.t.Helper()
	seq := c.Dispatch(channel, action)
	c.Wait("a rejection", func(s *State) bool {
		reason = s.Rejections[seq]
		return reason != ""
	})
	return reason
}

// Subscribe subscribes to a channel.
func (c *Client) Subscribe(channel string) {
	c.t.Helper()
	c.Call("subscribe", Params{"channel": channel}, nil)
}

// Open subscribes to a session and to its chat, whose address it returns.
func (c *Client) Open(session string) (chat string) {
	c.t.Helper()
	c.Subscribe(session)
	chat = c.Session(session).DefaultChat
	c.Subscribe(chat)
	return chat
}

// List returns the first page of sessions. A host answers only after it has sent
// all that the ledger holds, so the client is then up to date.
func (c *Client) List() []protocol.SessionSummary {
	c.t.Helper()
	var page struct{ Items []protocol.SessionSummary }
	c.Call("listSessions", Params{"channel": protocol.RootURI}, &page)
	return page.Items
}

// Session returns a copy of the state of a session that is subscribed to.
func (c *Client) Session(uri string) (state protocol.SessionState) {
	c.t.Helper()
	c.copy(&state, func(s *State) any { return s.Sessions[uri] })
	return state
}

// Chat returns a copy of the state of a chat that is subscribed to.
func (c *Client) Chat(uri string) (state protocol.ChatState) {
	c.t.Helper()
	c.copy(&state, func(s *State) any { return s.Chats[uri] })
	return state
}

func (c *Client) copy(to any, pick func(*State) any) {
	c.t.Helper()
	var data []byte
	var err error
	c.Look(func(s *State) { data, err = protocol.Encode(pick(s)) })
	c.must(err)
	if string(data) == "null" {
		c.t.Fatal("the client has no snapshot of that channel")
	}
	c.must(json.Unmarshal(data, to))
}
