package importer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/origins"
	"github.com/hookledger/hookledger/internal/remote"
	"github.com/hookledger/hookledger/projector/skills"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// A Move brings what a home holds besides its events into another home of the same
// owner, as on a new laptop.
//
// It only reads the old home, overwrites nothing in the new one, and can be run
// again after a kill or a success. Whose home it is, is for package origins to say.
type Move struct {
	From, To home.Home
	// Ledger is To's.
	Ledger *jsonl.Ledger
	// Cautious leaves out the settings that could send or erase what To has recorded.
	Cautious bool

	// Taken names the settings and files that were brought, and Left says which
	// were not, and why.
	Taken, Left []string
}

// Begin carries over the old home's small files. Call it before its events come in.
func (m *Move) Begin(ctx context.Context) error {
	for _, carry := range [...]func(context.Context) error{
		m.carryReceived,
		m.carrySinkPlaces,
		m.carrySkillCopies,
	} {
		err := carry(ctx)
		if err != nil {
			return err
		}
	}
	return nil
}

// carryReceived keeps what came from a stream from going back there.
func (m *Move) carryReceived(context.Context) error {
	from, to := origins.ReadReceived(m.From.Dir), origins.OpenReceived(m.To.Dir)
	defer from.Close()
	defer to.Close()
	return to.Merge(from)
}

func (m *Move) carrySinkPlaces(ctx context.Context) error {
	theirs, ours := m.From.Load(), m.To.Load().Sinks
	forwarder := remote.Forwarder{Home: m.To, Ledger: m.Ledger}
	return forwarder.Inherit(ctx, m.From, theirs, append(ours, missingSinks(theirs.Sinks, ours)...))
}

func (m *Move) carrySkillCopies(ctx context.Context) error {
	err := skills.InheritMirror(ctx, m.To.Dir, m.From.Dir)
	if err != nil {
		m.leave("the list of the skills' copies", err.Error())
	}
	return nil
}

// Finish carries over the settings. They go last, so that no sink is sent a
// ledger that is half merged, and no later exclusion keeps out an earlier event.
func (m *Move) Finish() error {
	theirs, err := fsx.ReadSmall(m.From.ConfigPath(), maxFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = m.From.Load().Err
	}
	if err != nil {
		return fmt.Errorf("the events are in, but the settings are not: %w", err)
	}
	ours, err := fsx.ReadSmall(m.To.ConfigPath(), maxFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	merged, files, err := m.mergeConfig(ours, theirs)
	if err != nil {
		return err
	}
	for _, file := range files {
		err = m.carryFile(file)
		if err != nil {
			return err
		}
	}
	if len(merged) == 0 {
		return nil
	}
	return writeThroughLink(m.To.ConfigPath(), merged)
}

func (m *Move) leave(what, why string) { m.Left = append(m.Left, what+": "+why) }

// IsSelf reports whether both homes are one folder.
func (m *Move) IsSelf() bool { return fsx.SameFile(m.From.Dir, m.To.Dir) }

// HasUsedItsConfig reports whether a hook or a command has run under the old home's config.
func (m *Move) HasUsedItsConfig() bool {
	_, err := os.Stat(m.From.LastGoodPath())
	return err == nil
}
