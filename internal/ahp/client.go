package ahp

import (
	"fmt"
	"io"
	"slices"

	"github.com/coder/websocket"

	"github.com/hookledger/hookledger/internal/ahp/protocol"
)

// A client is one connection. Host.mu guards its fields, and only its own requests set id and version.
type client struct {
	outbox *outbox

	id            string           // empty until its handshake
	version       protocol.Version // likewise
	watchesRoot   bool
	subscriptions map[string]*subscription // by address
}

// join makes room for a client, which must leave.
func (h *Host) join() (*client, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return nil, errHostStopping
	}
	if len(h.clients) >= MaxClients {
		return nil, fmt.Errorf("the host has %d clients, which is its limit; close one", MaxClients)
	}
	c := &client{outbox: newOutbox(), subscriptions: map[string]*subscription{}}
	h.clients[c] = true
	h.workers.Add(1)
	signal(h.joined)
	return c, nil
}

func (h *Host) leave(c *client) {
	defer h.workers.Done()
	h.mu.Lock()
	delete(h.clients, c)
	var left []*session
	for _, sub := range c.subscriptions {
		sub.end()
		// A client that has reconnected already is subscribed anew to what it still wants.
		isRenewal := func(other *subscription) bool { return other.client.id == c.id }
		if !sub.toChat && !slices.ContainsFunc(sub.session.subscribers(false), isRenewal) {
			left = append(left, sub.session)
		}
	}
	wasLast := c.id != ""
	for other := range h.clients {
		wasLast = wasLast && other.id != c.id
	}
	h.mu.Unlock()
	if h.runner == nil {
		return
	}
	for _, s := range left {
		h.runner.unsubscribed(c.id, s.key)
	}
	if wasLast {
		h.runner.clientLeft(c.id)
	}
}

// converse handles a client's messages, one at a time, until its connection ends.
func (h *Host) converse(c *client, conn *websocket.Conn) {
	defer conn.CloseNow() //nolint:errcheck // it may be closed already
	defer c.outbox.abort()
	h.workers.Go(func() { c.outbox.deliver(conn) })
	conn.SetReadLimit(-1) // the loop has its own limit
	for {
		c.outbox.awaitRoom()
		_, reader, err := conn.Reader(c.outbox.ctx)
		if err != nil {
			return
		}
		message, err := io.ReadAll(io.LimitReader(reader, MaxMessageBytes+1))
		if err != nil {
			return
		}
		if len(message) <= MaxMessageBytes {
			h.handle(c, message)
			continue
		}
		// The library would close at once, and a client that is still writing would never see why.
		c.outbox.finish(websocket.StatusMessageTooBig, fmt.Sprintf("a message may have at most %d MiB", MaxMessageBytes>>20))
		_, _ = io.Copy(io.Discard, reader)
	}
}
