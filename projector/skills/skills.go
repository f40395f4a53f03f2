// Package skills keeps the procedures that worked, each worded as a SKILL.md.
//
// The projector is pure. It keeps the shell commands of the owner's own sessions,
// and the skill events. A sync finds a [Procedure] among those commands, has a
// [Drafter] word it, validates the draft, and only then records it. So a rebuild
// gives the same skills and calls no model. A draft reaches no agent until the
// user has approved it. A [Learner] does the drafting, and a [Mirror] copies approved
// skills into the hosts' skill folders.
package skills

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/taxonomy"
)

// A Skill is a drafted procedure of one project.
type Skill struct {
	// ID follows from the project and the commands.
	ID string `json:"id"`
	// Name is that of its folder: lower-case letters, digits and hyphens.
	Name        string `json:"name"`
	Description string `json:"description"`
	Project     string `json:"project"`
	// Dir is where the commands last ran.
	Dir    string `json:"dir,omitempty"`
	Status Status `json:"status"`
	// By says who wrote it: "rules", or "model" for any Drafter.
	By string `json:"by"`
	// At is when it was drafted or, once it is, approved.
	At time.Time `json:"at"`
	// SourceKeys are the events that it comes from. Purging one of them erases it.
	SourceKeys []string `json:"source_keys"`
	// Text is the whole SKILL.md.
	Text string `json:"text"`

	fingerprint string
}

// A Status says whether agents are given a skill.
type Status string

// The statuses. A removed skill has none, as it is not there.
const (
	Pending  Status = "pending"
	Approved Status = "approved"
)

// Approve returns the event that gives the skill to agents. It has the text, so
// that no later draft can take the place of what the user has read.
func (s *Skill) Approve(now time.Time) adapters.Occurrence {
	return s.event(taxonomy.SkillApprove, s.Text, now)
}

// Remove returns the event that takes the skill back for good. It has none of its text.
func (s *Skill) Remove(now time.Time) adapters.Occurrence {
	return s.event(taxonomy.SkillRemove, "", now)
}

func (s *Skill) event(kind taxonomy.Kind, text string, now time.Time) adapters.Occurrence {
	return adapters.Occurrence{
		Agent: taxonomy.Product, Kind: kind, SessionID: "skill", Project: s.Project, Cwd: s.Dir, Time: now, EventID: s.ID,
		Data: envelope.Data{Skill: envelope.Skill{ID: s.ID, Text: text, By: s.By, Fingerprint: s.fingerprint}, Targets: s.SourceKeys},
	}
}

// List returns the skills of every project, the latest first.
func List(ctx context.Context, tx *sql.Tx) ([]Skill, error) {
	past, err := readHistory(ctx, tx)
	return past.skills(), err
}

// ListApproved is List for the approved skills. It parses no other's text, so every sync can afford it.
func ListApproved(ctx context.Context, tx *sql.Tx) ([]Skill, error) {
	past, err := readHistory(ctx, tx)
	withoutDrafts := slices.DeleteFunc(past, func(r record) bool { return r.kind == taxonomy.SkillDraft })
	return withoutDrafts.skills(), err
}

// A record is one skill event, or a memory.forget.
type record struct {
	kind taxonomy.Kind
	Skill
}

// A history is the skill events, oldest first.
type history []record

func readHistory(ctx context.Context, tx *sql.Tx) (past history, err error) {
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var (
			r       record
			targets string
		)
		err := rows.Scan(&r.kind, &r.ID, &r.Project, &r.Dir, &r.By, memory.Millis{To: &r.At}, &targets, &r.Text, &r.fingerprint)
		r.SourceKeys = strings.Fields(targets)
		past = append(past, r)
		return err
	}, `SELECT kind, id, project, dir, author, at, targets, text, fingerprint FROM records ORDER BY at, key`)
	if err != nil {
		return nil, fmt.Errorf("read the skills: %w", err)
	}
	return past, nil
}

// skills takes, for each id, the last approval or else the first draft. An event
// whose text no host would take counts for nothing.
func (past history) skills() (skills []Skill) {
	for _, r := range past {
		front, err := parseFile(r.Text)
		if err != nil || slices.ContainsFunc(past, func(o record) bool { return o.kind == taxonomy.SkillRemove && o.ID == r.ID }) {
			continue
		}
		r.Name, r.Description, r.Status = front.Name, front.Description, Pending
		same := func(s Skill) bool { return s.ID == r.ID }
		if r.kind == taxonomy.SkillApprove {
			r.Status = Approved
			skills = append(slices.DeleteFunc(skills, same), r.Skill)
		} else if r.kind == taxonomy.SkillDraft && !slices.ContainsFunc(skills, same) {
			skills = append(skills, r.Skill)
		}
	}
	slices.Reverse(skills)
	for i := range skills {
		skills[i].dropMemories(past.forgottenIn(skills[i].Project))
	}
	return skills
}

// forgottenIn returns the fingerprints of a project's forgotten memories, and of the global ones.
func (past history) forgottenIn(project string) (fingerprints []string) {
	for _, r := range past {
		if r.kind == taxonomy.MemoryForget && (r.Project == project || r.Project == "") {
			fingerprints = append(fingerprints, r.fingerprint)
		}
	}
	return fingerprints
}
