package gateway

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/internal/textio"
	"github.com/hookledger/hookledger/sinks"
	httpsink "github.com/hookledger/hookledger/sinks/http"
)

// maxBatch bounds the receipt, and the session folders that one request can make.
const maxBatch = 10_000

// takeBatch stores envelopes, one to a line, and answers for each.
func (g *gateway) takeBatch(w http.ResponseWriter, r *http.Request, t *Token) error {
	// To call them excluded would make every sender's cursor pass them for good.
	if g.settings().Capture.Mode == hookledger.CaptureOff {
		return refuse(http.StatusServiceUnavailable, `the server's capture.mode is "off"; send the events again once it is on`)
	}
	if _, paused := g.Home.Paused(time.Now()); paused {
		return refuse(http.StatusServiceUnavailable, "the server's capture is paused; send the events again once it has resumed")
	}
	body, err := g.readBody(w, r)
	if err != nil {
		return err
	}
	var lines [][]byte
	for line := range bytes.Lines(textio.UTF8(body)) {
		line = bytes.TrimSpace(line)
		if len(line) > 0 {
			lines = append(lines, line)
		}
		if len(lines) > maxBatch {
			return refuse(http.StatusRequestEntityTooLarge, "the batch has more than %d events; send fewer at a time", maxBatch)
		}
	}

	answers, sent, err := g.decodeAll(lines, t)
	if err != nil {
		return err
	}
	if len(sent.events) > 0 {
		err := g.keep(r.Context(), sent, t)
		g.recordWrite(err == nil || r.Context().Err() != nil)
		if err != nil {
			return err
		}
	}

	// A sender that looks only at the status must not take a loss for a success.
	status, results := http.StatusOK, make([]httpsink.ReceiptResult, len(answers))
	for i, answer := range answers {
		results[i] = resultOf(answer)
		g.metrics.event(results[i].Outcome)
		if answer.Outcome == sinks.Refused {
			status = http.StatusUnprocessableEntity
		}
	}
	w.Header().Set("Content-Type", httpsink.ReceiptMediaType)
	w.WriteHeader(status)
	return json.NewEncoder(w).Encode(httpsink.Receipt{Results: results})
}

// decodeAll returns the events that may be stored, redacted, and a result for each
// line. Those of the others are filled in.
func (g *gateway) decodeAll(lines [][]byte, t *Token) (results []sinks.Result, sent eventGroup, err error) {
	events := make([]envelope.HookEventEnvelope, len(lines))
	results = make([]sinks.Result, len(lines))
	var decoders errgroup.Group
	decoders.SetLimit(runtime.GOMAXPROCS(0))
	const chunk = 64 // lines that are worth a goroutine
	for start := 0; start < len(lines); start += chunk {
		decoders.Go(func() error {
			for i := start; i < min(start+chunk, len(lines)); i++ {
				e, err := decodeSent(lines[i])
				if err != nil {
					results[i] = sinks.Result{Outcome: sinks.Refused, Reason: err}
				}
				e.User = t.User // on which it depends whose pauses count
				events[i] = e
			}
			return nil
		})
	}
	_ = decoders.Wait() // a bad line has its own result
	admitted, err := g.settings().Admission().AdmitAll(events)
	if err != nil {
		return nil, sent, err
	}
	sent.events = events[:0]
	for i := range results {
		switch {
		case results[i].Outcome == sinks.Refused:
		case admitted[i]:
			sent.add(&events[i], &results[i])
		default:
			results[i].Outcome = httpsink.Excluded
		}
	}
	return results, sent, nil
}

func resultOf(r sinks.Result) httpsink.ReceiptResult {
	if r.Reason == nil {
		return httpsink.ReceiptResult{Outcome: string(r.Outcome)}
	}
	return httpsink.ReceiptResult{Outcome: string(r.Outcome), Reason: r.Reason.Error()}
}

// stampedFields are those that say whose event it is, and which.
var stampedFields = []string{"gateway", "user", "origin", "agent", "session_id", "idempotency_key", "revision", "partial", "purged"}

// decodeSent returns the envelope in a line, if a user may send it.
func decodeSent(line []byte) (envelope.HookEventEnvelope, error) {
	if len(line) >= envelope.MaxLine {
		return envelope.HookEventEnvelope{}, fmt.Errorf("the line is longer than %d KiB", envelope.MaxLine>>10)
	}
	e, err := envelope.Decode(line)
	switch {
	case err != nil:
		return e, err
	case e.Purged:
		return e, errors.New("it is what is left of a purged event")
	}
	// Unknown fields pass through, and Go's own decoder would let "User" replace "user".
	for name := range rawjson.Members(string(line)) {
		if i := slices.IndexFunc(stampedFields, func(f string) bool { return f != name && strings.EqualFold(f, name) }); i >= 0 {
			return e, fmt.Errorf("%s must be spelled in lower case", stampedFields[i])
		}
	}
	return e, nil
}
