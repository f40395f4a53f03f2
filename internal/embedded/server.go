package embedded

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/hookledger/hookledger/internal/fsx"
)

// Options returns those of a server with JetStream in a folder, and no port.
func Options(dir string) *server.Options {
	return &server.Options{
		ServerName: "hookledger", Host: "127.0.0.1", DontListen: true, NoSigs: true,
		JetStream: true, StoreDir: dir,
		SyncInterval: time.Second, // in place of two minutes of acknowledged messages that a power cut could lose
	}
}

// A Server is a nats-server in this process.
type Server struct{ *server.Server }

// Start returns a server that is ready for connections. It writes its errors to log.
func Start(ctx context.Context, options *server.Options, log io.Writer) (Server, error) {
	if err := os.MkdirAll(options.StoreDir, fsx.DirMode); err != nil {
		return Server{}, err
	}
	inner, err := server.NewServer(options)
	if err != nil {
		return Server{}, err
	}
	s := Server{inner}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	s.SetLogger(logger{log, fail}, false, false)
	s.Start()
	for ctx.Err() == nil && !s.ReadyForConnections(50*time.Millisecond) {
		continue // a large store takes its time
	}
	if ctx.Err() != nil {
		s.Stop()
		return Server{}, context.Cause(ctx)
	}
	return s, nil
}

// Stop returns once the server has closed its files.
func (s Server) Stop() {
	s.Shutdown()
	s.WaitForShutdown()
}

// Connect connects without a port.
func (s Server) Connect(options ...nats.Option) (*nats.Conn, error) {
	return nats.Connect("", append(options,
		nats.InProcessServer(s.Server),
		nats.Timeout(time.Minute),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}), // the default prints; calls fail instead
	)...)
}

// A logger passes on a server's errors. Without one, a server that cannot start
// would say nothing.
type logger struct {
	log  io.Writer
	fail func(error)
}

func (logger) Noticef(string, ...any) {}
func (logger) Warnf(string, ...any)   {}
func (logger) Debugf(string, ...any)  {}
func (logger) Tracef(string, ...any)  {}

func (l logger) Errorf(format string, args ...any) { fmt.Fprintf(l.log, "nats: "+format, args...) }

func (l logger) Fatalf(format string, args ...any) { l.fail(fmt.Errorf(format, args...)) }
