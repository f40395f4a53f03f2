package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/rescue"
	"github.com/hookledger/hookledger/internal/textx"
)

// A plan shows the difference of so many files, of at most that size, in so many lines each.
const (
	mostDiffs     = 20
	largestDiffed = 1 << 20
	mostDiffLines = 200
)

// runRestore puts versions back. Without apply it shows the plan first, and asks.
func (a *app) runRestore(ctx context.Context, h *openedHome, versions rescue.History, apply, asJSON bool) error {
	keeper := h.Keeper(h.Home)
	steps := a.withoutIdleSteps(keeper.Plan(ctx, versions), asJSON)
	if !apply {
		if err := a.printRestorePlan(ctx, h, steps, asJSON); err != nil {
			return err
		}
		if countSteps(steps, rescue.Create)+countSteps(steps, rescue.Overwrite) == 0 {
			return refusals(steps)
		}
		if asJSON || !a.confirm("Restore?") {
			a.note("nothing was restored; --apply restores")
			return nil
		}
	}
	if err := keeper.Restore(ctx, steps, a.now()); err != nil {
		return err
	}
	for i := range steps {
		if err := a.printStep(h, &steps[i], true, asJSON); err != nil {
			return err
		}
	}
	if overwritten := countSteps(steps, rescue.Overwrite); overwritten > 0 {
		a.note("kept %s that this overwrote; hookledger restore lists the copies", plural(overwritten, "file"))
	}
	return refusals(steps)
}

// withoutIdleSteps sums up, where there are several files, those that need nothing and those that are git's to bring back.
func (a *app) withoutIdleSteps(steps []rescue.Step, asJSON bool) []rescue.Step {
	if len(steps) == 1 {
		return steps
	}
	all := len(steps)
	steps = slices.DeleteFunc(steps, func(step rescue.Step) bool { return errors.Is(step.Err, rescue.ErrNotInGit) })
	if left := all - len(steps); left > 0 {
		a.note("%s had no uncommitted change and so no copy; git restore or a new clone brings that back", plural(left, "file"))
	}
	if unchanged := countSteps(steps, rescue.Unchanged); unchanged > 0 && !asJSON {
		a.note("%s needed no restoring", plural(unchanged, "file"))
		steps = slices.DeleteFunc(steps, func(step rescue.Step) bool { return step.Action == rescue.Unchanged })
	}
	return steps
}

func countSteps(steps []rescue.Step, action rescue.Action) (n int) {
	for i := range steps {
		if steps[i].Action == action {
			n++
		}
	}
	return n
}

func refusals(steps []rescue.Step) error {
	if refused := countSteps(steps, rescue.Refuse); refused > 0 {
		return fmt.Errorf("%s cannot be restored", plural(refused, "file"))
	}
	return nil
}

func (a *app) printRestorePlan(ctx context.Context, h *openedHome, steps []rescue.Step, asJSON bool) error {
	diffs := 0
	for i := range steps {
		step := &steps[i]
		if err := a.printStep(h, step, false, asJSON); err != nil {
			return err
		}
		// Among several files, the whole text of a missing one would bury the rest.
		hasDiff := step.Action == rescue.Overwrite || step.Action == rescue.Create && len(steps) == 1
		if hasDiff && !asJSON && diffs < mostDiffs {
			diffs++
			a.printDifference(ctx, step)
		}
	}
	return nil
}

func (a *app) printStep(h *openedHome, step *rescue.Step, applied, asJSON bool) error {
	row := newKeptRow(h, step.Version)
	if asJSON {
		row.Action, row.Applied = step.Action, applied && step.Writes()
		if step.Err != nil {
			row.Error = step.Err.Error()
		}
		return a.printJSON(row)
	}
	path := shownVersion(step.Version)
	call := textx.OneLine(cmp.Or(row.Command, row.Tool, "a call"), cellWidth)
	asItWas := fmt.Sprintf("as it was at %s, before: %s", a.minute(row.KeptAt), call)
	switch {
	case step.Action == rescue.Refuse:
		a.say("cannot restore %s: %s", path, textx.Inline(step.Err.Error()))
	case step.Action == rescue.Unchanged:
		a.say("%s is already %s", path, asItWas)
	case applied:
		a.say("restored %s %s", path, asItWas)
	default:
		a.say("would restore %s %s", path, asItWas)
	}
	return nil
}

// printDifference shows what a step would change in the file that is there now.
func (a *app) printDifference(ctx context.Context, step *rescue.Step) {
	var now []byte
	var nowSize int64
	info, err := os.Lstat(step.Path)
	if err == nil {
		now, nowSize = readForDiff(step.Path, info), info.Size()
		if info.Mode() != step.Mode {
			a.say("  its mode goes from %s to %s", info.Mode(), step.Mode)
		}
	}
	var kept bytes.Buffer
	isSmall := max(nowSize, step.Size) <= largestDiffed
	isRead := isSmall && step.WriteContent(ctx, &kept) == nil
	if !isRead || !textx.IsText(string(now)) || !textx.IsText(kept.String()) {
		a.say("  %s now, and %s in the copy; the difference is not shown, as it is binary or large", textx.Size(nowSize), textx.Size(step.Size))
		return
	}
	name := shownPath(step.Path)
	lines := strings.SplitAfter(udiff.Unified(name+" (now)", name+" (kept)", string(now), kept.String()), "\n")
	lines = lines[:len(lines)-1]
	for _, line := range lines[:min(len(lines), mostDiffLines)] {
		a.say("%s", textx.Clip(strings.TrimRight(line, "\r\n"), 1000))
	}
	if len(lines) > mostDiffLines {
		a.say("… and %s", plural(len(lines)-mostDiffLines, "more line"))
	}
}

// readForDiff returns a file's content or a link's target, or nothing if that cannot be had.
func readForDiff(path string, info fs.FileInfo) []byte {
	if info.Mode().Type() == fs.ModeSymlink {
		target, _ := os.Readlink(path)
		return []byte(target)
	}
	content, _ := fsx.ReadSmall(path, largestDiffed)
	return content
}
