package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/projector/memory"
)

func (a *app) memoryAddCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add TEXT",
		Short: "Add a memory yourself",
		Long: `Add a memory to the current project. Agents get it from their next prompt on.

Instructions and preferences go to every session. Facts and decisions go only with
the prompts that they are relevant to.`,
		Example: `  hookledger memory add --type instruction "Run make lint before every commit"
  hookledger memory add --global "I prefer short answers"`,
		Args: someArgs("the text to remember"),
	}
	typ := addTypeFlag(cmd, "its `TYPE`, instead of the one that its wording suggests")
	asJSON := jsonFlag(cmd)
	global := cmd.Flags().Bool("global", false, "remember it in every project")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		text, err := memory.CheckText(strings.Join(args, " "))
		if err == nil && *global && cmd.Flags().Changed("project") {
			err = errors.New("give --global or --project, not both")
		}
		if err != nil {
			return usageError(cmd, err)
		}
		m, err := a.unloadedMemory(cmd, a.openHomeToWrite)
		if err != nil {
			return err
		}
		if name, guess := a.unknownProject(cmd, m.home); name != "" {
			defer a.note("warning: no session is in a project named exactly %q, so no agent may ever be told this%s", name, guess)
		}
		return a.addMemory(cmd.Context(), m, *asJSON, memory.Add(memory.Proposal{
			// Redact before the text is made one line, since some secrets are recognised by their lines.
			Text: m.home.Redactor().Text(text), Type: typ.value, Project: m.project, Global: *global, By: memory.ByUser, At: a.now(),
		}))
	}
	return cmd
}

// addMemory records a memory.add, and says what came of it.
func (a *app) addMemory(ctx context.Context, m *memories, asJSON bool, event adapters.Occurrence) error {
	before := m.Store
	keys, err := m.Apply(ctx, event)
	if err == nil {
		err = a.loadMemory(ctx, m, nil)
	}
	if err != nil {
		return err
	}
	added, err := m.From(keys[0])
	if err != nil {
		return err
	}
	a.noteMemoryOff(m)
	if asJSON {
		return a.printJSON(added)
	}
	a.say("remembered %s (%s, %s): %s", added.ID, added.Type, scopeName(added.Project, added.Global), added.Text)
	a.sayEffects(m, before, added)
	return nil
}

func (a *app) noteMemoryOff(m *memories) {
	if m.home.Memory.Mode == config.MemoryOff {
		a.note("memory.mode is off, so no agent is told it")
	}
}

// sayEffects names the memories that have left force for one, with how to undo that,
// and those that stay in force though they may conflict with it.
func (a *app) sayEffects(m *memories, before *memory.Store, by *memory.Memory) {
	for _, old := range m.ReplacedSince(before, by) {
		effect := "keeps both"
		if old.Edited() {
			effect = "brings that wording back"
		}
		a.say("it replaces %s: %s\n  hookledger dream undo %[1]s %[3]s", old.ID, old.Text, effect)
	}
	for _, id := range m.Conflicts()[by.ID] {
		a.say("it may conflict with %s\n  agents get both, until you run hookledger memory forget %s", m.mention(id), id)
	}
}
