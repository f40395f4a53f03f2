package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

const (
	// A send starts small and grows while it is quick, so that even on a very slow
	// line each sync gets something acknowledged.
	firstSend   = 128 << 10
	largestSend = 8 << 20
	quickSend   = time.Second
	// saveEvery bounds what is sent again after a kill.
	saveEvery = 250 * time.Millisecond
	// maxReasons is how many refusals a report gives the reasons for.
	maxReasons = 10
)

// A sender is one pass over a sink's outbox, under the sink's lock.
type sender struct {
	*outbox
	link   link
	report *Report

	sendBytes   int
	savedAt     time.Time
	idForbidden bool // the server keeps the stream's identity from this user
}

type delivery struct {
	batch []sinks.Encoded
	next  sinks.Cursor
}

// sendAll reads the next batch while the sink takes the last.
func (s *sender) sendAll(ctx context.Context) error {
	reading, stop := context.WithCancel(ctx)
	defer stop()
	deliveries := make(chan delivery, 1)
	var readErr, sendErr error
	go func(from state) {
		defer close(deliveries)
		readErr = s.read(reading, from, func(batch []sinks.Encoded, next sinks.Cursor) error {
			deliveries <- delivery{batch, next}
			return reading.Err()
		})
	}(s.state)
	for d := range deliveries {
		if sendErr == nil {
			sendErr = s.deliver(ctx, d)
			if sendErr != nil {
				stop()
			}
		}
	}
	if sendErr == nil && readErr == nil && s.InFlight {
		s.InFlight, s.unsaved = false, true
	}
	return cmp.Or(sendErr, readErr)
}

// deliver sends a batch in parts, and moves the cursor past it.
func (s *sender) deliver(ctx context.Context, d delivery) error {
	batch, err := s.dropEchoes(ctx, d.batch)
	if err != nil {
		return err
	}
	for len(batch) > 0 {
		n, refused, err := s.sendSome(ctx, batch)
		if err != nil {
			return err
		}
		if err := s.setAside(refused); err != nil {
			return err
		}
		s.After, s.unsaved = recordName(&batch[n-1].Head), true
		batch = batch[n:]
		if len(batch) == 0 {
			break
		}
		if err := s.saveIfDue(); err != nil {
			return err
		}
	}
	s.Cursor, s.After, s.unsaved = d.next, "", true
	return s.saveIfDue()
}

// setAside lists refused events durably, before the cursor passes them.
func (s *sender) setAside(refused []eventRef) error {
	if len(refused) == 0 {
		return nil
	}
	if err := fsx.AppendLines(s.path(setAsideFile), encodeRefs(refused)); err != nil {
		return err
	}
	return fsx.SyncFile(s.path(setAsideFile))
}

func (s *sender) saveIfDue() error {
	if time.Since(s.savedAt) < saveEvery {
		return nil
	}
	s.savedAt = time.Now()
	return s.save()
}

// dropEchoes connects first, unless what is known leaves nothing to send.
func (s *sender) dropEchoes(ctx context.Context, batch []sinks.Encoded) (_ []sinks.Encoded, err error) {
	connected := s.link.to != nil
	if connected || s.StreamID != "" || s.Selection.Filter.NoRelay {
		batch, err = s.withoutEchoes(batch)
		if err != nil || connected {
			return batch, err
		}
	}
	if len(batch) == 0 {
		return nil, nil
	}
	if err := s.connect(ctx); err != nil {
		return nil, err
	}
	return s.withoutEchoes(batch)
}

// sendSome sends the first n of a batch, and returns those of them that were refused.
func (s *sender) sendSome(ctx context.Context, batch []sinks.Encoded) (n int, refused []eventRef, err error) {
	if err := s.connect(ctx); err != nil {
		return 0, nil, err
	}
	if !s.InFlight {
		s.InFlight, s.unsaved = true, true
		if err := s.save(); err != nil {
			return 0, nil, err
		}
	}
	for size := 0; n < len(batch) && size < s.sendBytes; n++ {
		size += cmp.Or(len(batch[n].JSON), 1024+2*len(batch[n].Head.Raw)) // data repeats much of raw
	}
	began := time.Now()
	results, err := s.link.append(ctx, batch[:n])
	if err != nil {
		return 0, nil, err
	}
	s.LastSent = time.Now()
	if s.LastSent.Sub(began) < quickSend {
		s.sendBytes = min(2*s.sendBytes, largestSend)
	}
	for i, result := range results {
		if result.Outcome != sinks.Refused {
			s.report.Sent++
			continue
		}
		refused = append(refused, refOf(&batch[i].Head))
		s.report.Refused++
		if s.report.Refused <= maxReasons {
			reason := Scrub(s.sink.URL, cmp.Or(result.Reason, errors.New("no reason was given")))
			s.report.Reasons = append(s.report.Reasons, fmt.Errorf("event %s: %w", batch[i].Head.IdempotencyKey, reason))
		}
	}
	return n, refused, nil
}

// resendSetAside sends again what was set aside, as the ledger and the config now
// have it. What has since been purged or filtered out is forgotten.
func (s *sender) resendSetAside(ctx context.Context) error {
	all, err := readSetAside(s.path(setAsideFile))
	if err != nil || len(all) == 0 {
		return err
	}
	var (
		batch        []sinks.Encoded
		stillRefused []eventRef
	)
	flush := func() error {
		for len(batch) > 0 {
			n, refused, err := s.sendSome(ctx, batch)
			if err != nil {
				return err
			}
			batch = batch[n:]
			stillRefused = append(stillRefused, refused...)
		}
		return nil
	}
	err = s.eachNamed(ctx, all, func(e *envelope.HookEventEnvelope) error {
		if s.Selection.pick(s.config, e) {
			s.config.Redactor().Envelope(e)
			batch = append(batch, sinks.Encoded{Head: *e})
		}
		if len(batch) < 64 {
			return nil
		}
		return flush()
	})
	if err == nil {
		err = flush()
	}
	if err != nil {
		return err
	}
	return fsx.WriteFile(s.path(setAsideFile), encodeRefs(stillRefused))
}

// eachNamed visits those of the named events that the ledger still has.
func (f *Forwarder) eachNamed(ctx context.Context, names []eventRef, visit func(*envelope.HookEventEnvelope) error) error {
	wanted, read := map[eventRef]bool{}, map[eventRef]bool{}
	for _, name := range names {
		wanted[name] = true
	}
	for _, session := range names {
		session.Key = ""
		if read[session] {
			continue
		}
		read[session] = true
		err := f.Ledger.Events(ctx, jsonl.Query{Agent: session.Agent, Session: session.Session}, func(e *envelope.HookEventEnvelope) error {
			if !wanted[refOf(e)] {
				return nil
			}
			return visit(e)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
