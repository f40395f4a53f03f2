package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/wiring"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/projector/skills"
)

// skillFolders returns those of the hosts that have a folder of their own on this
// machine, and have not been uninstalled.
func (a *app) skillFolders(h *openedHome) (folders []string) {
	for _, host := range a.wirable() {
		w := host.Wiring(adapters.User{Home: h.UserHome(), Getenv: a.getenv})
		isPresent := fsx.IsDir(cmp.Or(w.Dir, filepath.Dir(w.File)))
		if isPresent && filepath.IsAbs(w.Skills) && !skills.IsClosed(h.Dir, w.Skills) {
			folders = append(folders, w.Skills)
		}
	}
	return folders
}

// skillFoldersOf returns the skill folders that go with the plans. A project's
// files, or one that --config names, are not all of a host's wiring.
func skillFoldersOf(plans []hostPlan, o wiring.Options) (folders []string) {
	if o.Scope == wiring.ProjectScope || o.Config != "" {
		return nil
	}
	for _, p := range plans {
		if folder := p.host.Wiring(o.User).Skills; filepath.IsAbs(folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// closeSkillFolders takes the copies of skills from hosts that have been unwired.
func (a *app) closeSkillFolders(ctx context.Context, unwired []hostPlan, o wiring.Options) (failures error) {
	if !skills.HasMirror(o.Home) {
		return nil
	}
	for _, folder := range skillFoldersOf(unwired, o) {
		removed, left, err := skills.CloseFolder(ctx, o.Home, folder)
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("remove the skills from %s: %w", folder, err))
		} else if removed > 0 {
			a.say("Removed %s from %s.", plural(removed, "skill"), folder)
		}
		a.noteLeft(left)
	}
	return failures
}

// reopenSkillFolders lets hosts that are wired again have the skills.
func reopenSkillFolders(wired []hostPlan, o wiring.Options) (failures error) {
	for _, folder := range skillFoldersOf(wired, o) {
		failures = errors.Join(failures, skills.ReopenFolder(o.Home, folder))
	}
	return failures
}
