package cli

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/syncer"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/memory"
)

const memoryArgument = "a memory's id, from hookledger memory list"

func (a *app) memoryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "memory",
		Short: "See and change what your agents remember",
		Long: `See and change what your agents remember from earlier sessions.

What you tell one agent about how you work, such as "we use pnpm here, never npm",
becomes a memory, which every agent in that project then gets with your prompts.
Anything less certain is only a suggestion, which no agent gets until you accept it
in memory review.

An ID is from memory list, and the start of one is enough. It names one memory among
all projects, so --project has no effect on a command that takes one.`,
		Example: `  hookledger memory list
  hookledger memory add "Never edit the generated files in api/gen"
  hookledger memory why 3fa2`,
	}
	cmd.PersistentFlags().String("project", "", "use "+projectHelp)
	cmd.AddCommand(
		a.memoryListCommand(), a.memoryAddCommand(), a.memoryReviewCommand(), a.memoryWhyCommand(), a.memoryForgetCommand(),
		a.memoryClearCommand(), a.memoryExportCommand(), a.memoryViewCommand(), a.memoryStatsCommand(), a.memoryDiagnoseCommand(),
		a.memoryRebuildCommand(),
	)
	return cmd
}

func (a *app) memoryProjector(h *openedHome) projector.Projector {
	options := syncer.MemoryOptions(h.Settings, h.owners())
	options.Embedder = h.Embedder(a.Embedder)
	options.ShownFile = h.ShownNotices()
	return memory.New(options)
}

// A memories is a home's memory, as one command sees it.
type memories struct {
	memory.View
	memory.Editor
	home *openedHome
	// project is the --project, or else the current folder's.
	project string
}

func (a *app) newMemories(h *openedHome) *memories {
	return &memories{View: memory.View{Store: &memory.Store{}}, Editor: a.memoryEditor(h), home: h}
}

func (a *app) memoryEditor(h *openedHome) memory.Editor {
	// Each step gets a new syncer, since a first event gives the home its origin.
	return memory.Editor{
		Record: func(ctx context.Context, events ...adapters.Occurrence) ([]string, error) {
			return a.syncer(h).Record(ctx, events...)
		},
		Refresh:  func(ctx context.Context) error { return a.syncer(h).RefreshRecall(ctx) },
		Redactor: h.Redactor(),
		Now:      a.now,
	}
}

// openMemory loads the store. more, which may be nil, reads what else is needed
// from the same state; like readSessions' read, it should print nothing.
func (a *app) openMemory(cmd *cobra.Command, open func() (*openedHome, error), more func(*memories, *sql.Tx) error) (*memories, error) {
	m, err := a.unloadedMemory(cmd, open)
	if err != nil {
		return nil, err
	}
	return m, a.loadMemory(cmd.Context(), m, more)
}

// unloadedMemory is openMemory with an empty store.
func (a *app) unloadedMemory(cmd *cobra.Command, open func() (*openedHome, error)) (*memories, error) {
	h, err := open()
	if err != nil {
		return nil, err
	}
	m := a.newMemories(h)
	if flag := cmd.Flags().Lookup("project"); flag != nil && flag.Changed {
		// An empty variable in a script must not mean another project.
		m.Only = h.projectNamed(flag.Value.String())
		if m.Only == "" {
			return nil, usageError(cmd, errors.New("--project is empty"))
		}
	}
	m.project = m.Only
	if m.project == "" {
		m.project = h.currentProject()
	}
	return m, nil
}

func (a *app) loadMemory(ctx context.Context, m *memories, more func(*memories, *sql.Tx) error) error {
	var misdated []memory.Redating
	load := func(tx *sql.Tx) (err error) {
		misdated, err = memory.Misdated(ctx, tx, time.Now())
		if err == nil {
			m.Store, err = memory.Load(ctx, tx)
		}
		if err != nil {
			return err
		}
		m.Lapse(a.now())
		if more == nil {
			return nil
		}
		return more(m, tx)
	}
	err := a.readProjection(ctx, m.home, memory.Name, load)
	if len(misdated) == 0 {
		return err
	}
	if err := a.syncer(m.home).Redate(ctx); err != nil {
		return err
	}
	return a.readProjection(ctx, m.home, memory.Name, load)
}

// find returns the one memory whose id starts with prefix.
func (m *memories) find(prefix string) (*memory.Memory, error) {
	const next = "hookledger memory list --all shows the ids"
	prefix = strings.ToLower(prefix)
	isMeant := func(id string) bool { return prefix != "" && strings.HasPrefix(id, prefix) }
	found := m.Pick(func(one *memory.Memory) bool { return isMeant(one.ID) })
	if len(found) == 0 { // it may be an id from before the project was renamed, or a model reworded a suggestion
		found = m.Pick(func(one *memory.Memory) bool {
			return slices.ContainsFunc(m.IDs(one.ID), isMeant) || slices.ContainsFunc(m.RewordedFrom(one), isMeant)
		})
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("there is no memory %q; %s", prefix, next)
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("the ids of %d memories start with %q; %s", len(found), prefix, next)
}

// A typeFlag is a memory's type, or "".
type typeFlag struct{ value memory.Type }

func addTypeFlag(cmd *cobra.Command, usage string) *typeFlag {
	f := &typeFlag{}
	cmd.Flags().Var(f, "type", usage+": "+strings.Join(typeNames(), ", "))
	complete(cmd, "type", typeNames()...)
	return f
}

func (f *typeFlag) String() string { return string(f.value) }
func (f *typeFlag) Type() string   { return "string" }

func (f *typeFlag) Set(name string) error {
	f.value = memory.Type(strings.ToLower(name))
	if !slices.Contains(memory.Types(), f.value) {
		return fmt.Errorf("use one of %s", strings.Join(typeNames(), ", "))
	}
	return nil
}

func typeNames() (names []string) {
	for _, t := range memory.Types() {
		names = append(names, string(t))
	}
	return names
}

func scopeName(project string, global bool) string {
	if global {
		return "everywhere"
	}
	return cmp.Or(project, "no project")
}

func countMemories(n int) string {
	if n == 1 {
		return "1 memory"
	}
	return fmt.Sprintf("%d memories", n)
}
