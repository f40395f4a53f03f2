package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/internal/export"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/projector/memory"
)

// maxExportFile is far more than any agent reads of an instruction file.
const maxExportFile = 2 << 20

func (a *app) memoryExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write a project's memories as Markdown, such as into AGENTS.md",
		Long: `Print the current project's active memories as Markdown, to share with your team.
Personal, global and redacted ones are left out.

With --to, update a marked section of a file such as AGENTS.md instead. It does not ask
first, and says what changed. The rest of the file stays as it is, and so do the lines
that your teammates have put in the section.`,
		Example: `  hookledger memory export
  hookledger memory export --to ./AGENTS.md`,
	}
	to := cmd.Flags().String("to", "", "update the marked section of `FILE`, which is created if it does not exist")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("to") && *to == "" {
			return usageError(cmd, errors.New("--to is empty"))
		}
		m, err := a.openMemory(cmd, a.openHome, nil)
		if err != nil {
			return err
		}
		sharing := m.Sharing(m.project, m.home.Redactor())
		if *to != "" {
			err = a.exportMemoriesTo(*to, m, sharing)
		} else if len(sharing.Shared) > 0 {
			_, err = a.stdout.WriteString(export.Memories(sharing.Shared))
		}
		if err != nil {
			return err
		}
		if len(sharing.Shared) == 0 {
			a.note("%s has no memory to share", scopeName(m.project, false))
			a.suggestProjects(cmd, m.home)
		}
		if len(sharing.Private) > 0 {
			a.note("left out as personal or redacted: %s", countMemories(len(sharing.Private)))
		}
		return nil
	}
	return cmd
}

func (a *app) exportMemoriesTo(path string, m *memories, sharing memory.Sharing) error {
	content, err := fsx.ReadSmall(path, maxExportFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// A receipt says which items this home wrote, since a purge or a clear leaves no trace of a memory.
	absolute, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	receipt := m.home.Path("data", "exported", memory.IDOf(fsx.ResolveLinks(absolute), m.project))
	own, err := os.ReadFile(receipt)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	update, err := export.UpdateMemories(string(content), sharing, strings.Fields(string(own)))
	if err != nil {
		return fmt.Errorf("%s was not changed: %w", path, err)
	}
	if update.Content != string(content) {
		if err := fsx.WriteUserFile(path, update.Content, 0o644); err != nil {
			return err
		}
	}
	a.sayExported(path, update)
	if len(own)+len(update.Own) == 0 {
		return nil
	}
	return fsx.Update(receipt, []byte(strings.Join(update.Own, "\n")))
}

func (a *app) sayExported(path string, update *export.MemoryUpdate) {
	for _, item := range update.Removed {
		a.say("- %s", item)
	}
	for _, item := range update.Added {
		a.say("+ %s", item)
	}
	if len(update.Added)+len(update.Removed) == 0 {
		a.say("%s: nothing to change", path)
	} else {
		a.say("%s: %d added, %d removed", path, len(update.Added), len(update.Removed))
	}
	if update.Others > 0 {
		a.note("kept %s that this home did not write", plural(update.Others, "line"))
	}
	if update.Repeated > 0 {
		a.note("left out as the file says the same: %s", countMemories(update.Repeated))
	}
	for _, item := range update.Conflicts {
		a.note("warning: an added line may contradict this one, which stays: %s", item)
	}
}
