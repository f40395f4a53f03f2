package dream

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/projector/memory"
)

const (
	dailyDir = "Daily"
	maxDays  = 90

	// Recorded text cannot start a line, so these mark where the parts of a file begin.
	workHeading         = "\n## Work\n"
	learnedHeading      = "\n## Learned\n\n"
	consolidatedHeading = "\n## Consolidated\n\n"
	daysHeading         = "\n## Days\n\n"
)

// A dayPage is one of the daily files. Its two parts change at different times.
type dayPage struct {
	// work is the day's digest, and memories what was learned and consolidated on it.
	work, memories string
}

func pageName(date string) string { return filepath.Join(dailyDir, date+".md") }

func (p dayPage) text(date string) []byte {
	text := "# " + date + "\n\n" + generatedNotice
	if p.work != "" {
		text += workHeading + p.work
	}
	return []byte(text + p.memories)
}

// readPage takes a missing or unreadable page for an empty one.
func (d *Dreamer) readPage(date string) (p dayPage) {
	content, _ := os.ReadFile(filepath.Join(d.ViewDir, pageName(date)))
	text := string(content)
	for _, heading := range [...]string{consolidatedHeading, learnedHeading} {
		before, section, found := strings.Cut(text, heading)
		if found {
			text, p.memories = before, heading+section+p.memories
		}
	}
	_, p.work, _ = strings.Cut(text, workHeading)
	return p
}

// memoriesByDay returns that part of each day's page, by date.
func memoriesByDay(s *memory.Store, zone *time.Location) map[string]string {
	learned, changes := map[string][]string{}, map[string][]string{}
	for _, m := range slices.Backward(s.Memories) {
		if m.WasInForce() {
			date := m.FirstSaid.In(zone).Format(time.DateOnly)
			learned[date] = append(learned[date], fmt.Sprintf("%s (%s, %s). %s", formatMemory(m), m.Type, m.Status, scopeHeading(m)))
		}
	}
	for _, c := range s.Changes {
		if c.Key != "" {
			date := c.At.In(zone).Format(time.DateOnly)
			changes[date] = append(changes[date], formatChange(s, c))
		}
	}
	parts := map[string]string{}
	for date, lines := range learned {
		parts[date] = learnedHeading + "- " + strings.Join(lines, "\n- ") + "\n"
	}
	for date, lines := range changes {
		parts[date] += consolidatedHeading + "- " + strings.Join(lines, "\n- ") + "\n"
	}
	return parts
}

func formatChange(s *memory.Store, c *memory.Change) string {
	line := string(c.Action) + ": " + formatMemory(s.Get(c.Memory))
	if c.Other != "" {
		line += " → " + formatMemory(s.Get(c.Other))
	}
	if !c.Undone.IsZero() {
		line += " (undone)"
	}
	return line
}

// withDays returns the index with a list of these dates, in place of any that it has.
func withDays(index []byte, dates []string) []byte {
	text, _, _ := strings.Cut(string(index), daysHeading)
	if len(dates) > 0 {
		text += daysHeading
	}
	for _, date := range slices.Backward(dates) {
		text += fmt.Sprintf("- [%s](%s/%[1]s.md)\n", date, dailyDir)
	}
	return []byte(text)
}

func isDay(name string) bool {
	_, err := time.Parse(time.DateOnly+".md", name)
	return err == nil
}
