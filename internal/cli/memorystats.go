package cli

import (
	"database/sql"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/projector/memory"
)

type memoryStats struct {
	Project    string              `json:"project,omitempty"`
	Live       int                 `json:"live"`
	Types      map[memory.Type]int `json:"types"`
	Global     int                 `json:"global"`
	Aged       int                 `json:"aged"`
	Pending    int                 `json:"pending"`
	Lapsed     int                 `json:"lapsed"`
	Retracted  int                 `json:"retracted"`
	Replaced   int                 `json:"replaced"`
	Merged     int                 `json:"merged"`
	Forgotten  int                 `json:"forgotten"`
	Projects   int                 `json:"projects"`
	Injections int                 `json:"injections"`
	LastDream  time.Time           `json:"last_dream_at,omitzero"`
}

func (a *app) memoryStatsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "stats",
		Short:   "Count the memories, and how often agents got them",
		Example: "  hookledger memory stats --project .",
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var (
			uses     map[string]memory.Use
			activity memory.Activity
		)
		m, err := a.openMemory(cmd, a.openHome, func(_ *memories, tx *sql.Tx) (err error) {
			uses, err = memory.Uses(cmd.Context(), tx)
			if err == nil {
				activity, err = memory.Recent(cmd.Context(), tx, 0)
			}
			return err
		})
		if err != nil {
			return err
		}
		s := m.count(uses)
		s.LastDream = activity.LastDream
		if *asJSON {
			return a.printJSON(s)
		}
		return a.printMemoryStats(&s)
	}
	return cmd
}

func (m *memories) count(uses map[string]memory.Use) memoryStats {
	s := memoryStats{Project: m.Only, Types: map[memory.Type]int{}, Forgotten: m.Forgotten(m.Only)}
	statuses, projects := map[memory.Status]int{}, map[string]bool{}
	for _, one := range m.Pick(m.Listed) {
		s.Injections += uses[one.ID].Count
		statuses[one.Status]++
		if one.Status != memory.Live {
			continue
		}
		s.Types[one.Type]++
		if one.Aged {
			s.Aged++
		}
		if one.Global {
			s.Global++
		} else {
			projects[one.Project] = true
		}
	}
	s.Live, s.Pending = statuses[memory.Live], statuses[memory.Pending]
	s.Replaced, s.Merged = statuses[memory.Replaced], statuses[memory.Merged]
	s.Lapsed, s.Retracted = statuses[memory.Lapsed], statuses[memory.Retracted]
	s.Projects = len(projects)
	return s
}

func (a *app) printMemoryStats(s *memoryStats) error {
	t := a.newTable()
	t.add("live", fmt.Sprintf("%d, in %s; %d global, %d aged", s.Live, plural(s.Projects, "project"), s.Global, s.Aged))
	for _, typ := range memory.Types() {
		t.add(string(typ)+"s", strconv.Itoa(s.Types[typ]))
	}
	t.add("pending review", strconv.Itoa(s.Pending))
	t.add("lapsed", strconv.Itoa(s.Lapsed))
	t.add("retracted", strconv.Itoa(s.Retracted))
	t.add("replaced", strconv.Itoa(s.Replaced))
	t.add("merged", strconv.Itoa(s.Merged))
	t.add("forgotten", strconv.Itoa(s.Forgotten))
	t.add("injected", plural(s.Injections, "time"))
	if s.LastDream.IsZero() {
		t.add("last dream", "never")
	} else {
		t.add("last dream", a.minute(s.LastDream))
	}
	return t.flush()
}
