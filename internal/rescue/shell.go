package rescue

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/normalize"
)

// MaxShellFolders is how many of a shell's latest folders are remembered. There are
// several because the hook does not learn whether the host ran a "cd".
const MaxShellFolders = 3

func shellsPath(dir string) string { return filepath.Join(dir, "shells") }

func (k *Keeper) shellPath(call *adapters.Occurrence) string {
	return filepath.Join(shellsPath(k.Store.Dir()), shortHash(call.Agent+" "+call.SessionID))
}

// readShell returns the record of a shell. One that is missing or damaged has no folders.
func readShell(path string) *Call {
	var record Call
	data, _ := fsx.ReadSmall(path, 64<<10)
	_ = json.Unmarshal(data, &record)
	return record.withPaths(unquoteBytes)
}

// Folders implements hookledger.Shells.
func (k *Keeper) Folders(call *adapters.Occurrence) (folders []string) {
	if k.Store.Dir() == "" {
		return nil
	}
	for _, folder := range readShell(k.shellPath(call)).Folders {
		folders = append(folders, folder.Path)
	}
	return folders
}

// Enter implements hookledger.Shells.
func (k *Keeper) Enter(call *adapters.Occurrence, place normalize.Place, folder string) {
	if k.Store.Dir() == "" || k.excludes(fsx.ResolveLinks(folder)) {
		return
	}
	earlier := readShell(k.shellPath(call)).Folders
	isFirst := len(earlier) == 0
	earlier = slices.DeleteFunc(earlier, func(c Copy) bool { return c.Path == folder })
	record := Call{
		Home: k.Home, Agent: call.Agent, SessionID: call.SessionID, Project: place.Project,
		Folders: append([]Copy{{Path: folder}}, earlier[:min(len(earlier), MaxShellFolders-1)]...),
	}
	err := appendTo(k.shellPath(call), os.O_CREATE|os.O_TRUNC, record.encode())
	if err == nil && isFirst {
		err = eraseShells(k.Store.Dir(), func(v Version) bool { return v.Call.hasLapsed(time.Now()) })
	}
	if err != nil && k.Report != nil {
		k.Report(err)
	}
}

// eraseShells removes the record of each shell of whose folders pick chooses one.
func eraseShells(dir string, pick func(Version) bool) error {
	entries, err := fsx.ReadDir(shellsPath(dir))
	for _, entry := range entries {
		info, statErr := entry.Info()
		if statErr != nil {
			continue // it has just been removed
		}
		path := filepath.Join(shellsPath(dir), entry.Name())
		record := readShell(path)
		record.KeptAt = info.ModTime()
		isPicked := func(folder Copy) bool { return pick(Version{Copy: folder, Call: record, InGit: true}) } // it has no copy
		if slices.ContainsFunc(record.Folders, isPicked) {
			err = errors.Join(err, fsx.Remove(path))
		}
	}
	return err
}
