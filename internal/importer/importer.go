// Package importer brings files of events, and the hosts' own history, into the
// ledger. Importing the same input again adds nothing, and nor does a transcript
// of what the hooks have recorded: what it says besides becomes a revision.
//
// An [Importer] does that. A [Replay] copies events between any two endpoints, or
// runs today's adapters over the stored payloads. A [Move] brings the rest of an old home.
package importer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/adapters/history"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/purge"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

// The most that is held before it is stored.
const (
	batchEvents = 8192
	batchBytes  = 12 << 20
	// wholeBytes is the same at the end of a session, so that few are split between batches.
	wholeBytes = 4 << 20
)

// Counts says what became of the events in the input.
type Counts struct {
	Stored     int `json:"stored"`
	Revised    int `json:"revised"` // recorded events to which a transcript added something
	Duplicates int `json:"duplicates"`
	Skipped    int `json:"skipped"` // noise, what the config excludes, and what was purged
	Waiting    int `json:"waiting"` // left to the hooks of a session that is still running
	Rejected   int `json:"rejected"`
	Erased     int `json:"erased"` // events here that the input's home had purged
	// Withdrawn were stored before, and are copies of events that are counted elsewhere.
	Withdrawn int `json:"withdrawn"`
	// Transcripts were read. Unchanged ones had been read before, and were passed over.
	Transcripts int `json:"transcripts"`
	Unchanged   int `json:"unchanged"`
}

// An Importer imports into one ledger.
type Importer struct {
	Ledger   *jsonl.Ledger
	Settings *home.Settings
	Options  hookledger.Options
	// Destination is the ledger's home, for the purges in files of events. Enrich needs none.
	Destination purge.Destination
	// Rewrite runs a change to stored events, after which nothing derived from them
	// may stay. Without it, what was stored twice is left as it is.
	Rewrite func(ctx context.Context, change func() error) error
	// Home is the ledger's. Its environment says where the hosts keep their
	// history, and its state how far each transcript has been read.
	Home home.Home
	// Agent is whose payloads the input holds. Empty means work it out.
	Agent string
	// FromStart reads every transcript whole, however far it was read before.
	FromStart bool
	// Report is told of each bad line or file. The rest still goes in.
	Report func(jsonl.Problem)
	// Warn, if set, is told of faults that lose nothing, as in a repository's settings.
	Warn func(error)
	// Admitted, if set, is shown each finished envelope that is let in.
	Admitted func(*envelope.HookEventEnvelope)
	// EnterHome, if set, is called with each other home before its events are read.
	EnterHome func(ctx context.Context, dir string) error
	// Progress, if set, is told how many bytes of transcripts have been read.
	Progress func(done, total int64)

	Counts Counts
	// Unknown counts the records in transcripts that no reader knows.
	Unknown history.UnknownKinds
	// Unsupported are the files in the hosts' history for which there is no reader.
	Unsupported []string

	batch           []envelope.HookEventEnvelope
	sources         []provenance
	inBatch         map[sessionName]bool
	bytes           int
	checkpoints     map[string]checkpoint // to be saved, by file name, once the batch is stored
	finished        []store.Ref           // to be compressed, if old, once the batch is stored
	importedSession map[sessionName]*importedSession

	rekeyer *Rekeyer

	judging         sync.Mutex // guards these two while transcripts are read
	places          map[whereabouts]pastPlace
	cachedAdmission *home.Admission // see admission

	responses responses
	copied    foundCopies

	carrier     *purge.Carrier
	homePassage *purge.Passage // while another home is being read
	copies      *purge.Copies  // read when first needed
}

type sessionName struct{ agent, id string }

// A provenance says where an event in the batch came from, and why.
type provenance struct {
	place   jsonl.Problem
	purpose purpose
}

type purpose int

const (
	adding purpose = iota
	firing         // adding what a hook was sent
	revising
	moving       // to a later place in its session, unchanged
	placeholding // purged, and queued only so that rekeying knows its neighbours
)

func (im *Importer) queue(e *envelope.HookEventEnvelope, from provenance) {
	if im.inBatch == nil {
		im.inBatch = map[sessionName]bool{}
	}
	if from.purpose == revising || from.purpose == moving {
		im.Options.Redactor.Envelope(e) // a new line must not repeat what weaker rules missed
	}
	im.batch = append(im.batch, *e)
	im.sources = append(im.sources, from)
	im.inBatch[sessionName{e.Agent, e.SessionID}] = true
	im.bytes += approxSize(e)
}

// approxSize is roughly the memory that an envelope takes.
func approxSize(e *envelope.HookEventEnvelope) int {
	d, t := &e.Data, &e.Data.Tool
	n := 1024 + len(e.Raw) + len(d.Prompt) + len(d.Response) + len(d.Message) + len(d.Error.Input) +
		len(t.Command) + len(t.Patch) + len(t.Input) + len(t.Output) + len(t.Error)
	for _, edit := range t.Edits {
		n += len(edit.Old) + len(edit.New)
	}
	return n
}

func (im *Importer) flushIfFull(ctx context.Context) error {
	if len(im.batch) < batchEvents && im.bytes < batchBytes {
		return nil
	}
	return im.Flush(ctx)
}

// Flush stores what has been read. It must be called after the last input.
func (im *Importer) Flush(ctx context.Context) error {
	if err := im.rekeyArrivals(ctx); err != nil {
		return err
	}
	if err := im.dropImported(ctx); err != nil {
		return err
	}
	if len(im.batch) > 0 {
		results, err := im.appendBatch(ctx)
		if err != nil {
			return fmt.Errorf("write the ledger: %w", err)
		}
		for i, result := range results {
			im.count(im.sources[i], result)
		}
	}
	im.saveCheckpoints()
	im.discard()
	im.compressFinished(ctx)
	return nil
}

// dropFromBatch takes the events at some indexes out of the batch, and counts them.
func (im *Importer) dropFromBatch(drop func(i int) bool) int {
	kept := 0
	for i := range im.batch {
		if !drop(i) {
			im.batch[kept], im.sources[kept] = im.batch[i], im.sources[i]
			kept++
		}
	}
	dropped := len(im.batch) - kept
	im.batch, im.sources = slices.Delete(im.batch, kept, len(im.batch)), im.sources[:kept]
	return dropped
}

func (im *Importer) discard() {
	clear(im.batch)
	clear(im.inBatch)
	clear(im.checkpoints)
	im.batch, im.sources, im.bytes = im.batch[:0], im.sources[:0], 0
}

func (im *Importer) count(from provenance, result sinks.Result) {
	switch {
	case result.Outcome == sinks.Refused:
		im.reject(from.place, result.Reason)
	case from.purpose == moving:
	case result.Outcome == sinks.Duplicate:
		im.Counts.Duplicates++
	case from.purpose == revising:
		im.Counts.Revised++
	default:
		im.Counts.Stored++
	}
}

func (im *Importer) reject(place jsonl.Problem, err error) {
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = inPath.Err // the report names the file already
	}
	im.Counts.Rejected++
	place.Message = err.Error()
	if im.Report != nil {
		im.Report(place)
	}
}

func (im *Importer) now() time.Time {
	if im.Options.Now == nil {
		return time.Now()
	}
	return im.Options.Now()
}
