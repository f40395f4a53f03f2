package ahp

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/coder/websocket"
)

// goodbyeTimeout is how long a client has to take its last messages and the reason for their end.
const goodbyeTimeout = 2 * time.Second

// An outbox holds the frames that wait for one client. Putting one in never
// blocks: a client that falls too far behind is disconnected.
type outbox struct {
	filled  chan struct{} // wakes deliver
	emptied chan struct{} // wakes awaitRoom
	// ctx ends with the connection, and abort ends both at once.
	ctx   context.Context
	abort context.CancelFunc

	mu      sync.Mutex
	frames  [][]byte
	bytes   int // of frames
	writing bool
	goodbye *websocket.CloseError // set once it takes no more
}

func newOutbox() *outbox {
	o := &outbox{filled: make(chan struct{}, 1), emptied: make(chan struct{}, 1)}
	o.ctx, o.abort = context.WithCancel(context.Background())
	return o
}

func (o *outbox) put(frame []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case o.goodbye != nil || frame == nil:
	case o.bytes > MaxBacklogBytes:
		o.frames, o.bytes = nil, 0
		o.end(websocket.StatusTryAgainLater, fmt.Sprintf("the client is over %d MiB behind; reconnect", MaxBacklogBytes>>20))
	default:
		o.frames = append(o.frames, frame)
		o.bytes += len(frame)
		signal(o.filled)
	}
}

// finish closes the connection after the frames that wait.
func (o *outbox) finish(code websocket.StatusCode, reason string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.end(code, reason)
}

// end needs mu.
func (o *outbox) end(code websocket.StatusCode, reason string) {
	if o.goodbye == nil {
		o.goodbye = &websocket.CloseError{Code: code, Reason: reason}
		time.AfterFunc(goodbyeTimeout, o.abort)
		signal(o.filled)
	}
}

// discard ends the connection if anything has yet to be written, so that it never is.
func (o *outbox) discard() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.writing || len(o.frames) > 0 {
		o.frames, o.bytes = nil, 0
		o.abort()
	}
}

// awaitRoom keeps a client that asks faster than it reads from overflowing its outbox with answers.
func (o *outbox) awaitRoom() {
	for o.ctx.Err() == nil {
		o.mu.Lock()
		hasRoom := o.bytes < MaxBacklogBytes/4
		o.mu.Unlock()
		if hasRoom {
			return
		}
		select {
		case <-o.emptied:
		case <-o.ctx.Done():
		}
	}
}

// take returns the next frame. Without one, it returns the goodbye if there is any.
func (o *outbox) take() ([]byte, *websocket.CloseError) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.writing = len(o.frames) > 0
	if !o.writing {
		return nil, o.goodbye
	}
	frame := o.frames[0]
	o.frames[0] = nil
	o.frames = o.frames[1:]
	o.bytes -= len(frame)
	signal(o.emptied)
	return frame, nil
}

// deliver writes frames until the connection ends.
func (o *outbox) deliver(conn *websocket.Conn) {
	defer o.abort()
	for o.ctx.Err() == nil {
		frame, goodbye := o.take()
		switch {
		case frame != nil:
			err := conn.Write(o.ctx, websocket.MessageText, frame)
			if err != nil {
				return
			}
		case goodbye != nil:
			_ = conn.Close(goodbye.Code, goodbye.Reason)
			return
		default:
			select {
			case <-o.filled:
			case <-o.ctx.Done():
			}
		}
	}
}
