package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/rescue"
)

type restoreFlags struct {
	session, turn, agent, copy string
	list, apply                bool
}

func (a *app) restoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore [PATH...]",
		Short: "Bring back files that an agent deleted or overwrote",
		Long: `Before an agent deletes or overwrites files that git cannot bring back, the hook copies
them. The copies are kept for 14 days. With no arguments, restore lists them.

With a PATH it puts back the latest copy of that file, or of each file in that folder.
With --session it puts back each file as it was before that session first touched it,
and --turn narrows that to one turn.

It shows the difference, and asks on a terminal. --apply goes ahead without asking.
It deletes nothing, and copies whatever it overwrites, so a restore can be undone.`,
		Example: `  hookledger restore
  hookledger restore src/cart.js --apply
  hookledger restore src/cart.js --list
  hookledger restore src/cart.js --copy 5e1c07b2
  hookledger restore --session last --turn 3`,
		Args: cobra.ArbitraryArgs,
	}
	var f restoreFlags
	flags := cmd.Flags()
	flags.StringVar(&f.session, "session", "", "what this `SESSION` destroyed: its id, the start of it, or \"last\"")
	flags.StringVar(&f.turn, "turn", "", "only this `TURN` of the session: its number in show, or its id")
	flags.StringVar(&f.agent, "agent", "", "only what this `AGENT` destroyed")
	flags.StringVar(&f.copy, "copy", "", "the copy with this `ID` in the list, instead of the latest")
	flags.BoolVar(&f.list, "list", false, "list the copies, and restore nothing")
	flags.BoolVar(&f.apply, "apply", false, "restore without asking")
	complete(cmd, "agent", a.Adapters.Names()...)
	limit := limitFlag(cmd, 30, "list only `N` rows; 0 for all, which is the default with --json")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if err := f.check(cmd, paths); err != nil {
			return err
		}
		f.agent = strings.ToLower(f.agent)
		h, err := a.openHome()
		if err != nil {
			return err
		}
		history, err := a.keptHistory(cmd.Context(), h, &f)
		if err != nil {
			return err
		}
		if f.list || !f.namesFiles(paths) {
			return a.listKept(h, historyBelow(history, paths), limit, *asJSON)
		}
		chosen, err := a.chooseVersions(history, paths, &f)
		if err != nil {
			return err
		}
		return a.runRestore(cmd.Context(), h, chosen, f.apply, *asJSON)
	}
	return cmd
}

func (f *restoreFlags) namesFiles(paths []string) bool {
	return len(paths) > 0 || f.session != "" || f.copy != ""
}

func (f *restoreFlags) check(cmd *cobra.Command, paths []string) error {
	switch {
	case slices.Contains(paths, ""):
		return usageError(cmd, errors.New("a path is empty"))
	case f.turn != "" && f.session == "":
		return usageError(cmd, errors.New("--turn needs --session"))
	case f.apply && f.list:
		return usageError(cmd, errors.New("--list restores nothing, so it does not go with --apply"))
	case f.apply && !f.namesFiles(paths):
		return usageError(cmd, errors.New("say what to restore: a path, --session or --copy"))
	}
	return refuseEmpty(cmd, "session", "turn", "agent", "copy")
}

// keptHistory returns the versions that the flags pick.
func (a *app) keptHistory(ctx context.Context, h *openedHome, f *restoreFlags) (rescue.History, error) {
	if err := h.Kept().Lapse(ctx, a.now()); err != nil {
		a.note("warning: old copies could not be removed: %v", err)
	}
	calls, err := h.Kept().Calls(a.now())
	if err != nil {
		return nil, err
	}
	calls = callsOfAgent(calls, f.agent)
	if f.session != "" {
		calls, err = a.callsOfSession(ctx, h, calls, f)
	}
	history := rescue.HistoryOf(calls)
	if err != nil || f.copy == "" {
		return history, err
	}
	history = history.Where(func(v rescue.Version) bool { return v.ID() == f.copy })
	if len(history) == 0 {
		return nil, fmt.Errorf("there is no copy %q; hookledger restore lists them", f.copy)
	}
	return history, nil
}

// keptPath returns the name under which a path's copies are: without links on the way, and then also at its end.
func keptPath(history rescue.History, typed string) string {
	path, err := filepath.Abs(typed)
	if err != nil {
		// The working folder is what was deleted, and only the shell still has its name.
		path = filepath.Join(os.Getenv("PWD"), typed)
	}
	entry := filepath.Join(fsx.ResolveLinks(filepath.Dir(path)), filepath.Base(path))
	// The working folder is resolved by itself too, in case a link has since taken the place of a folder below it.
	fromHere := typed
	if !filepath.IsAbs(typed) {
		fromHere = filepath.Join(here().Dir, typed)
	}
	for _, name := range [...]string{filepath.Clean(fromHere), entry, fsx.ResolveLinks(path)} {
		if len(history.Below(name)) > 0 {
			return name
		}
	}
	return entry
}

// historyBelow returns the versions at or below any of the paths, or all if there are none.
func historyBelow(history rescue.History, paths []string) rescue.History {
	if len(paths) == 0 {
		return history
	}
	kept := make([]string, len(paths))
	for i, path := range paths {
		kept[i] = keptPath(history, path)
	}
	return history.Below(kept...)
}

// chooseVersions returns one version of each file to restore.
func (a *app) chooseVersions(history rescue.History, paths []string, f *restoreFlags) (rescue.History, error) {
	undoesSession := f.session != ""
	var chosen rescue.History
	for _, typed := range paths {
		path := keptPath(history, typed)
		below := history.Below(path)
		switch {
		case len(below) == 0:
			return nil, fmt.Errorf("no copy of %s was kept; hookledger restore lists the copies", typed)
		case undoesSession:
			chosen = append(chosen, below...)
		default:
			chosen = append(chosen, a.latestVersions(below, path)...)
		}
	}
	if len(paths) == 0 {
		chosen = history
	}
	if len(chosen) == 0 {
		return nil, errors.New("nothing of that session or turn was kept; hookledger restore lists the copies")
	}
	if undoesSession {
		return chosen.Earliest(), nil
	}
	return chosen.Latest(), nil
}

// latestVersions returns what to restore of the file at path, or of that folder: the latest copies, and
// from git the committed files that are missing. In a folder it passes over a copy whose file was committed later.
func (a *app) latestVersions(below rescue.History, path string) rescue.History {
	latest := below.Latest()
	wanted := latest.Where(func(v rescue.Version) bool { return !v.InGit || !fsx.HasEntry(v.Path) })
	switch {
	case len(wanted) > 0:
		return wanted
	case len(below.Copies()) == 0:
		return latest
	}
	a.note("%s was committed when an agent last touched it, and git restore brings that back; this copy is older", shownPath(path))
	return below.Copies().Latest()
}
