package config

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/base/fsx"
)

// The file data/paused holds the time at which capture resumes, or nothing.
func (h Home) pausePath() string { return h.Path("data", "paused") }

// Paused reports whether capture is paused, and until when. That time is zero
// for a pause that only Resume ends.
func (h Home) Paused(now time.Time) (until time.Time, paused bool) {
	b, err := fsx.ReadSmall(h.pausePath(), 1<<10)
	if err != nil {
		return time.Time{}, false
	}
	until, _ = time.Parse(time.RFC3339, strings.TrimSpace(string(b))) // if in doubt, stay paused
	return until, until.IsZero() || now.Before(until)
}

// Pause stops capture from now until the given time, or for good if that is zero.
func (h Home) Pause(now, until time.Time) error {
	var content []byte
	if !until.IsZero() {
		content = []byte(until.UTC().Format(time.RFC3339Nano) + "\n")
	}
	earlier := h.Pauses().endedBy(now)
	if err := fsx.WriteFile(h.pausePath(), content); err != nil {
		return err
	}
	return h.notePauses(append(earlier, pause{now, until}))
}

// Resume ends a pause.
func (h Home) Resume(now time.Time) error {
	if all := h.Pauses(); all.Cover(now) {
		if err := h.notePauses(all.endedBy(now)); err != nil {
			return err
		}
	}
	return fsx.Remove(h.pausePath())
}

// Pauses are the latest times in which capture was paused. The hosts' own
// transcripts went on meanwhile, and nothing may be taken from those unasked.
type Pauses []pause

type pause struct {
	From  time.Time `json:"from"`
	Until time.Time `json:"until,omitzero"`
}

const maxPauses = 256

func (h Home) pausesPath() string { return h.Path("data", "pauses.json") }

// Pauses returns the pauses that are remembered.
func (h Home) Pauses() (all Pauses) {
	if b, err := fsx.ReadSmall(h.pausesPath(), 1<<20); err != nil || json.Unmarshal(b, &all) != nil {
		return nil
	}
	// The file of a pause may have been removed by hand, at a time that is not known.
	if _, paused := h.Paused(time.Time{}); !paused {
		all = slices.DeleteFunc(all, func(p pause) bool { return p.Until.IsZero() })
	}
	return all
}

func (h Home) notePauses(all Pauses) error {
	b, err := json.Marshal(all[max(len(all)-maxPauses, 0):])
	if err != nil {
		return err
	}
	return fsx.WriteFile(h.pausesPath(), b)
}

// Cover reports whether capture was paused at a time.
func (all Pauses) Cover(t time.Time) bool {
	return slices.ContainsFunc(all, func(p pause) bool { return !t.Before(p.From) && (p.Until.IsZero() || t.Before(p.Until)) })
}

func (all Pauses) endedBy(now time.Time) Pauses {
	for i, p := range all {
		if p.Until.IsZero() || p.Until.After(now) {
			all[i].Until = now
		}
	}
	return all
}
