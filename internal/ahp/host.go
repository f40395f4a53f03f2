package ahp

import (
	"context"
	"database/sql"
	"errors"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// The limits of a host.
const (
	MaxClients       = 64
	MaxMessageBytes  = 8 << 20  // of one message from a client
	MaxBacklogBytes  = 16 << 20 // that wait for one client
	MaxSubscriptions = 1000     // of one client
	MaxListed        = 2000     // sessions in one page
	MaxPageTurns     = 200      // in the answer to one fetchTurns
	maxPageBytes     = 8 << 20  // of the turns in a snapshot, or in such an answer
)

var errHostStopping = errors.New("the host is stopping")

// Options say what a host serves, and to whom.
type Options struct {
	Ledger *jsonl.Ledger
	// Read catches the session index up with the ledger, and reads it. An index that is
	// behind will not do: the sessions that it lacks would be taken for purged.
	Read func(ctx context.Context, read func(*sql.Tx) error) error
	// StateDir is where the host keeps what its next run needs.
	StateDir string
	// Token is what every client must present.
	Token string
	// Origins are those of web pages that may connect.
	Origins []string
	// Version is the program's.
	Version string
	// Warn is told of what goes wrong that no client is told of.
	Warn func(error)
}

// A Host serves the ledger's sessions to clients.
type Host struct {
	options  Options
	runner   *runner // nil unless sessions may be run
	versions *clientVersions
	// ctx lasts as long as the host does. Reads use it, so that a client that leaves cuts none short.
	ctx     context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup
	joined  chan struct{} // wakes follow

	// drafting is held while drafts are read, so that many clients at once take no more memory than one.
	drafting sync.Mutex

	// reading is held for each other read of the ledger, and guards follower. Take it before mu.
	reading  sync.Mutex
	follower follower

	// mu guards the rest, and is never held while waiting for a file or a client.
	mu       sync.Mutex
	closed   bool
	seq      int64
	clients  map[*client]bool
	sessions map[sessionKey]*session // those that are subscribed to or live; changed only under both locks
	listed   map[sessionKey]listing  // every session, as it was last announced
	agents   []protocol.AgentInfo    // as last announced
}

// New returns a host, which Serve starts.
func New(options Options) *Host {
	h := &Host{
		options:  options,
		versions: loadClientVersions(options.StateDir),
		joined:   make(chan struct{}, 1),
		// A client may ignore a number that it has seen, so a later run's are all higher.
		seq:      time.Now().UnixMicro(),
		clients:  map[*client]bool{},
		sessions: map[sessionKey]*session{},
	}
	h.ctx, h.stop = context.WithCancel(context.Background())
	return h
}

// Serve accepts clients until ctx ends. Then it stops what it runs, and says goodbye to them.
func (h *Host) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler:           http.HandlerFunc(h.admit),
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       10 * time.Second,
		ErrorLog:          log.New(warnWriter(h.options.Warn), "", 0),
	}
	h.workers.Go(h.follow)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	_ = server.Close()
	h.close()
	return err
}

func (h *Host) close() {
	h.mu.Lock()
	h.closed = true
	h.mu.Unlock()
	h.stop()
	if h.runner != nil {
		h.runner.close()
	}
	h.mu.Lock()
	for c := range h.clients {
		c.outbox.finish(websocket.StatusGoingAway, errHostStopping.Error())
	}
	h.mu.Unlock()
	h.workers.Wait()
}

// nextSeq needs mu.
func (h *Host) nextSeq() int64 {
	h.seq++
	return h.seq
}

// encode returns a message's frame, or nil after a warning.
func (h *Host) encode(message any) []byte {
	frame, err := protocol.Encode(message)
	if err != nil {
		h.options.Warn(err)
		return nil
	}
	return frame
}

type warnWriter func(error)

func (warn warnWriter) Write(line []byte) (int, error) {
	warn(errors.New(strings.TrimSpace(string(line))))
	return len(line), nil
}

// signal leaves a wake-up in a channel that has room for one.
func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
