package importer

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/privacy"
	"github.com/hookledger/hookledger/internal/purge"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// Stdin is the name by which to import the standard input.
const Stdin = "stdin"

// carry makes the purges of a source hold in the ledger, and the ledger's against the source.
func (im *Importer) carry(ctx context.Context, from purge.Source) (*purge.Passage, error) {
	if im.carrier == nil {
		im.carrier = &purge.Carrier{To: im.Destination}
	}
	passage, err := im.carrier.Survey(ctx, from)
	if err == nil && passage.HasPurges() {
		err = im.Flush(ctx) // they may concern an earlier input too
		im.copies, im.importedSession = nil, nil
	}
	if err != nil {
		return nil, err
	}
	erased, err := im.carrier.Carry(ctx, passage, jsonl.Query{})
	im.Counts.Erased += erased
	return passage, err
}

// carryHome is carry for another home, whose files are then read one by one.
func (im *Importer) carryHome(ctx context.Context, dir string, read func() error) error {
	ledger, err := jsonl.Open(dir, jsonl.Options{})
	if err != nil {
		im.reject(jsonl.Problem{Path: dir}, err)
		return nil
	}
	im.homePassage, err = im.carry(ctx, ledger)
	if err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	defer func() { im.homePassage = nil }()
	return read()
}

// begin carries the purges of an input before it is read. Those of a pipe are
// known only at its end.
func (in *input) begin(ctx context.Context) (err error) {
	switch {
	case in.homePassage != nil:
		in.passage = in.homePassage
	case in.name != Stdin && isRegular(in.name):
		in.passage, err = in.carry(ctx, jsonl.NewFile(in.name, jsonl.FileOptions{}))
	default:
		in.pipe = new(purge.Pipe)
		in.passage, err = in.carry(ctx, in.pipe)
	}
	return err
}

func (in *input) end(ctx context.Context) error {
	if in.pipe == nil {
		return nil
	}
	_, err := in.carry(ctx, in.pipe)
	return err
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// findForkedCopies marks the window's copies of what was purged from another session.
func (s *session) findForkedCopies(ctx context.Context, window []*item) (err error) {
	im := s.im
	// This spares nearly every sync the look at the purged sessions.
	if s.enriching && !slices.ContainsFunc(window, mayBeCopy) {
		return nil
	}
	if im.copies == nil {
		im.copies, err = purge.LoadCopies(ctx, im.Ledger)
		if err != nil {
			return fmt.Errorf("read the ledger: %w", err)
		}
	}
	isFork, copiedUpTo := false, 0
	for i, it := range window {
		it.copied = !recordedByOwnHooks(it) && im.copies.InFork(it.e)
		if it.e.SubagentID != "" { // the original may not have had its events
			it.copied = it.copied || s.inPurgedCopy
		} else if it.e.TurnID != "" {
			s.inPurgedCopy = it.copied
		}
		isFork = isFork || it.copied
		if it.copied && it.e.TurnID != "" {
			copiedUpTo = i
		}
	}
	if !isFork {
		return nil
	}
	if err := s.findUnheldTurns(ctx, window[:copiedUpTo]); err != nil {
		return fmt.Errorf("read the ledger: %w", err)
	}
	for _, it := range window {
		it.e.Data.Title = "" // which comes before the copies, and may be made of them
	}
	return privacy.NotePurged(im.Home.Dir, s.agent, s.id, time.UnixMilli(0))
}

// findUnheldTurns marks, among a fork's copies, the turns that its original does not
// hold. The purge could not see them, and so keeps them out of the original too.
func (s *session) findUnheldTurns(ctx context.Context, copies []*item) error {
	var held []signature
	original := jsonl.Query{Agent: s.agent, Session: s.im.copies.Original(s.agent, s.id), Kinds: []taxonomy.Kind{taxonomy.PromptSubmit}}
	err := s.im.Ledger.Events(ctx, original, func(e *event) error {
		held = append(held, signatureOf(e))
		return nil
	})
	unheld := map[string]bool{}
	for _, it := range copies {
		if it.e.Kind == taxonomy.PromptSubmit && it.match == nil {
			prompt := signatureOf(it.e)
			unheld[it.e.TurnID] = !slices.ContainsFunc(held, func(other signature) bool { return prompt.same(&other) })
		}
		it.copied = it.copied || unheld[it.e.TurnID] || it.e.Kind == taxonomy.CompactAfter
	}
	return err
}

// recordedByOwnHooks reports whether the session's own hooks recorded an item's turn, by its id and its prompt.
func recordedByOwnHooks(it *item) bool {
	turn := it.turn
	if turn == nil || !turn.unique || !turn.promptMatched() {
		return false
	}
	return turn.prompt.signature.same(&turn.prompt.match.signature)
}

// mayBeCopy reports whether an item is replayed, is a summary, or is in a turn that no hook recorded.
func mayBeCopy(it *item) bool {
	inUnhookedTurn := it.turn != nil && it.turn.hooked() == nil
	return it.replayed || it.e.Kind == taxonomy.CompactAfter || inUnhookedTurn
}
