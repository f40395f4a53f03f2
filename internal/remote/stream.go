package remote

import (
	"context"
	"errors"

	natsgo "github.com/nats-io/nats.go"
)

// errReplaced ends a round of sending, with the cursor back at the start.
var errReplaced = errors.New("its stream keeps being deleted and created again")

// connect opens the sink, and makes sure that a stream is the one that the cursor
// is for.
func (s *sender) connect(ctx context.Context) error {
	if s.link.to != nil {
		return nil
	}
	if err := s.link.connect(ctx); err != nil {
		return err
	}
	return s.identify(ctx)
}

// identify asks for a stream's id: one stream may have many addresses, and one
// address many streams. Where it gets no answer the cursor stands, and any fault
// is left for sending to report.
func (s *sender) identify(ctx context.Context) error {
	if s.link.to == nil || s.link.to.Stream == nil || s.idForbidden {
		return nil
	}
	var id string
	err := s.link.to.Stream.Ensure(ctx)
	if err == nil {
		id, err = s.link.to.Stream.ID(ctx)
	}
	s.idForbidden = errors.Is(err, natsgo.ErrPermissionViolation)
	if err != nil || id == s.StreamID {
		return nil //nolint:nilerr // see above
	}
	isFirst := s.StreamID == ""
	s.StreamID, s.unsaved = id, true
	if isFirst {
		return nil
	}
	s.Cursor, s.After, s.report.Restarted = "", "", true
	return errReplaced
}

// probe looks at the stream of a sink that had nothing to be sent. That the sink
// cannot be reached is then no failure.
func (s *sender) probe(ctx context.Context) error {
	if s.StreamID == "" {
		return nil
	}
	if err := s.link.open(ctx); err != nil {
		return nil //nolint:nilerr // see above
	}
	return s.identify(ctx)
}

// catchUp sends all that the sink lacks, and starts over if its stream turns out,
// before or afterwards, to be another.
func (s *sender) catchUp(ctx context.Context, retry, probe bool) (err error) {
	for range 3 {
		err = nil
		if retry {
			err = s.resendSetAside(ctx)
		}
		if err == nil {
			err = s.sendAll(ctx)
		}
		switch {
		case err == nil && s.link.to != nil:
			err = s.identify(ctx)
		case err == nil && probe:
			err = s.probe(ctx)
		}
		if !errors.Is(err, errReplaced) {
			break
		}
	}
	return err
}
