package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	natsgo "github.com/nats-io/nats.go"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/sinks/nats"
)

// schemes are the kinds of URL that are built in.
var schemes = map[string]func(*Opener, context.Context, *config.Sink) (Endpoint, error){
	"file": (*Opener).openLocal,
	"nats": (*Opener).openNATS,
	"tls":  (*Opener).openNATS,

	"http":       (*Opener).openHTTP,
	"https":      (*Opener).openHTTP,
	"otlp+http":  (*Opener).openOTLP,
	"otlp+https": (*Opener).openOTLP,
}

// An Endpoint is somewhere that events can be sent to, and perhaps read from.
type Endpoint struct {
	sinks.Sink
	// Source is nil where nothing can be read back.
	sinks.Source
	// Ledger is set where the endpoint is a hookledger home.
	Ledger *jsonl.Ledger
	// Path is the file or folder, for an endpoint on this machine.
	Path string
	// Stream is set where the endpoint is a JetStream stream.
	Stream *nats.Stream
	// Address is the URL without its secrets.
	Address string

	close func()
}

// HomeEndpoint returns the endpoint for an open ledger.
func HomeEndpoint(dir string, ledger *jsonl.Ledger) Endpoint {
	return Endpoint{Sink: ledger, Source: ledger, Ledger: ledger, Path: dir}
}

// Close ends the endpoint's connection, if it has one.
func (e Endpoint) Close() {
	if e.close != nil {
		e.close()
	}
}

// A Custom opens a sink of the user's own.
type Custom func(ctx context.Context, url string) (sinks.Sink, error)

// An Opener opens endpoints.
type Opener struct {
	// Home gives the environment, and what ~ stands for.
	Home home.Home
	// Dir is what relative paths start from: the home for those in the config, and
	// "" for the working directory.
	Dir string
	// Ledger holds the options for a home or a file.
	Ledger jsonl.Options
	// Rejected is told of each message in a stream that is no envelope.
	Rejected func(error)
	// Custom adds schemes, or replaces built-in ones.
	Custom map[string]Custom
}

// Open opens what s.URL names, with s's credentials. A URL with no scheme is a
// path. An error holds none of the URL's secrets.
func (o *Opener) Open(ctx context.Context, s *config.Sink) (e Endpoint, err error) {
	scheme := s.URL.Scheme()
	switch {
	case o.Custom[scheme] != nil:
		e, err = o.openCustom(ctx, s)
	case schemes[scheme] != nil:
		e, err = schemes[scheme](o, ctx, s)
	case scheme == "":
		e, err = o.openLocal(ctx, s)
	default:
		err = o.Check(s.URL)
	}
	e.Address = s.URL.String()
	return e, Scrub(s.URL, err)
}

// Check reports a URL whose scheme is not known.
func (o *Opener) Check(url config.URL) error {
	known := slices.Concat(slices.Collect(maps.Keys(schemes)), slices.Collect(maps.Keys(o.Custom)))
	slices.Sort(known)
	if slices.Contains(known, url.Scheme()) {
		return nil
	}
	return fmt.Errorf("%q is not a kind of URL that this version knows; use %s://",
		url.Scheme()+"://", strings.Join(slices.Compact(known), "://, "))
}

func (o *Opener) openCustom(ctx context.Context, s *config.Sink) (e Endpoint, err error) {
	e.Sink, err = o.Custom[s.URL.Scheme()](ctx, s.URL.Reveal())
	if err != nil {
		return Endpoint{}, err
	}
	e.Source, _ = e.Sink.(sinks.Source)
	if closer, ok := e.Sink.(io.Closer); ok {
		e.close = func() { _ = closer.Close() } // what Append accepted is safe already
	}
	return e, nil
}

// isPermanent reports whether an error will not pass by itself, so that trying again
// at once is of no use.
func isPermanent(err error) bool {
	return errors.Is(err, errCredentials) || errors.Is(err, natsgo.ErrPermissionViolation) || errors.Is(err, nats.ErrFull)
}

// Scrub returns err with the URL's secrets taken out of its message.
func Scrub(url config.URL, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s%.0w", url.Scrub(err.Error()), err) // %.0w wraps the error without its text
}
