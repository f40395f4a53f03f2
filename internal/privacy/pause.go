package privacy

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/fsx"
)

// maxPausesFile has room for a pause every hour of a lifetime.
const maxPausesFile = 64 << 20

// pausedPath exists during a pause. It holds the time at which capture resumes, or nothing.
func pausedPath(home string) string { return filepath.Join(home, "data", "paused") }

// pausesPath lists every pause, since a transcript may be imported years later.
func pausesPath(home string) string { return filepath.Join(home, "data", "pauses.json") }

// A pause is a time in which nothing was recorded. Until is zero while only Resume can end it.
type pause struct {
	From  time.Time `json:"from"`
	Until time.Time `json:"until,omitzero"`
	// Machine names the machine that was paused, if that is known.
	Machine string `json:"machine,omitempty"`
}

// subject names the pause in a mark.
func (p pause) subject() string { return strconv.FormatInt(p.From.UnixMilli(), 10) }

// overlaps reports whether any of the time from start to end is in the pause.
func (p pause) overlaps(start, end time.Time) bool {
	begun := !end.Before(p.From.Truncate(time.Millisecond)) // as an event's time is
	over := !p.Until.IsZero() && !start.Before(p.Until)
	return begun && !over
}

// Paused reports whether capture is paused, and until when. That time is zero
// for a pause that only Resume ends.
func Paused(home string, now time.Time) (until time.Time, paused bool) {
	content, err := fsx.ReadSmall(pausedPath(home), 1<<10)
	if err != nil {
		isUnreadable := !os.IsNotExist(err) && fsx.HasEntry(pausedPath(home)) // as after a pause under sudo
		return time.Time{}, isUnreadable
	}
	until, _ = time.Parse(time.RFC3339, strings.TrimSpace(string(content))) // if in doubt, stay paused
	return until, until.IsZero() || now.Before(until)
}

// Pause stops capture from now until the given time, or for good if that is zero.
func Pause(home string, now, until time.Time) error {
	earlier, listErr := readPauses(home)
	var content []byte
	if !until.IsZero() {
		content = []byte(until.UTC().Format(time.RFC3339Nano) + "\n")
	}
	// Hooks go by this file, so they stop even if the list is damaged.
	if err := fsx.WriteFile(pausedPath(home), content); err != nil {
		return err
	}
	if listErr != nil {
		return listErr
	}
	machine, _ := os.Hostname() // with no name, the pause holds for every machine
	return writePauses(home, append(endedBy(earlier, now), pause{From: now, Until: until, Machine: machine}))
}

// Resume ends a pause.
func Resume(home string, now time.Time) error {
	if _, paused := Paused(home, now); paused {
		all, err := readPauses(home)
		if err != nil {
			return err
		}
		if err := writePauses(home, endedBy(all, now)); err != nil {
			return err
		}
	}
	return fsx.Remove(pausedPath(home))
}

// endedBy ends the pauses that are still going on.
func endedBy(all []pause, now time.Time) []pause {
	for i, p := range all {
		if p.Until.IsZero() || p.Until.After(now) {
			all[i].Until = now
		}
	}
	return all
}

// readPauses returns every pause, the current one included.
func readPauses(home string) ([]pause, error) {
	var all []pause
	content, err := fsx.ReadSmall(pausesPath(home), maxPausesFile)
	if err == nil {
		err = json.Unmarshal(content, &all)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		const remedy = "restore the file, or delete it to let in what was said during those pauses"
		return nil, fmt.Errorf("read %s: %w; %s", pausesPath(home), err, remedy)
	}

	isOpen := func(p pause) bool { return p.Until.IsZero() }
	until, paused := Paused(home, time.Time{})
	if !paused {
		// The file was removed by hand, at a time that only the sessions' marks can tell.
		return slices.DeleteFunc(all, isOpen), nil
	}
	listed := slices.ContainsFunc(all, func(p pause) bool { return p.Until.Equal(until) })
	info, err := os.Stat(pausedPath(home))
	if err == nil && !listed {
		all = append(all, pause{From: info.ModTime(), Until: until})
	}
	return all, nil
}

func writePauses(home string, all []pause) error {
	content, err := json.Marshal(all)
	if err != nil {
		return err
	}
	return fsx.WriteFile(pausesPath(home), content)
}
