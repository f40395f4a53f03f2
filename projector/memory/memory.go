// Package memory derives three layers of memory from the ledger, with no model.
//
// Working memory is a project's recent turns ([Store.Turns]). Episodic memory is a
// bounded summary of each session ([Store.Episodes]). Durable memories ([Load]) are
// the preferences, instructions, facts and decisions that rules find in the
// owner's own words, and those that memory.add events put forward. Lessons are
// durable memories that come from an agent's commands.
//
// A durable memory is in force or suggested, or has left force. The tables hold what
// each event says, and [Load] replays that in order of time: replay.go has every transition.
//
// The projector is pure, so every change is an event: [Add], [Memory.Forget] and
// the like return what to record. Make an envelope of each with
// hookledger.Options.Wrap, and append it to the ledger. An [Editor] does that for
// the user's changes, and a [View] answers the questions of listings and reviews.
// The projector publishes the index that package recall reads.
//
// The files, in the order that an event passes through them:
//
//   - Storing: projector.go and writer.go fill the tables with what extract.go finds in one event.
//     pairs.go compares texts, links.go ties a correction or retraction to the turns around it, and
//     wording.go with passage.go finds again what the user accepted under earlier rules.
//   - Lessons: calls.go stores commands, and lessons.go finds the lessons in them.
//   - Replaying: store.go loads the records of record.go. replay.go applies them, with forget.go,
//     lapse.go, settle.go for a model's findings, and former.go for renamed projects.
//   - Reading: view.go, episodes.go, uses.go and share.go. publish.go and notices.go write for the hook.
//   - Changing: editor.go, with the events of events.go and change.go. erasure.go prepares a purge,
//     and clock.go corrects a forget that is dated in the future.
package memory

import "time"

// A Type says what sort of thing is remembered.
type Type string

// The types. Preferences and instructions are recalled whatever the prompt says.
const (
	Instruction Type = "instruction"
	Preference  Type = "preference"
	Decision    Type = "decision"
	Fact        Type = "fact"
	Lesson      Type = "lesson" // a command that failed, and what worked in its place
)

// Types lists the types.
func Types() []Type { return []Type{Instruction, Preference, Decision, Fact, Lesson} }

// Standing reports whether memories of the type need no word in common with a prompt.
func (t Type) Standing() bool { return t == Instruction || t == Preference }

// An Author is who made a memory or a change.
type Author string

// The authors.
const (
	ByUser  Author = "user"  // through a command
	ByRules Author = "rules" // from the owner's prompts, or a lesson from an agent's commands
	ByModel Author = "model" // from the owner's prompts
	ByAgent Author = "agent" // what it asks to remember waits for review
)

// A Status says whether a memory is recalled.
type Status string

// The statuses. Only a live memory is recalled; a forgotten one has no status, as it is not there.
const (
	Live      Status = "live"      // in force
	Pending   Status = "pending"   // suggested, and waiting for review
	Lapsed    Status = "lapsed"    // suggested and not reviewed in time, or a lesson whose command now works
	Replaced  Status = "replaced"  // by a newer value, or by an edit
	Merged    Status = "merged"    // into a memory that says the same
	Retracted Status = "retracted" // by the user, in a prompt
)

// A Memory is one durable memory.
type Memory struct {
	// ID follows from the project and the words, so it is the same after a rebuild.
	ID      string `json:"id"`
	Type    Type   `json:"type"`
	Text    string `json:"text"`
	Project string `json:"project,omitempty"`
	Global  bool   `json:"global,omitempty"`
	Status  Status `json:"status"`
	By      Author `json:"by"`
	// Reviewed says that the user added or accepted it.
	Reviewed bool `json:"reviewed,omitempty"`
	// Aged says that it has long been unused, and ranks lower.
	Aged bool `json:"aged,omitempty"`
	// Successor is the memory that replaced it, or that it was merged into.
	Successor string `json:"successor_id,omitempty"`

	FirstSaid time.Time `json:"first_said_at"`
	LastSaid  time.Time `json:"last_said_at"`
	// SourceKeys are the keys of the events in which it was said, oldest first.
	SourceKeys []string `json:"source_keys"`

	// Score, from 1 to 100, ranks a suggestion for review. LapsesAt is when it lapses,
	// or zero before the first sync that sees it.
	Score    int       `json:"score,omitempty"`
	LapsesAt time.Time `json:"lapses_at,omitzero"`

	own      []*record // its mentions, oldest first
	mentions []*record // with those of the memories merged into it
	history            // what only the replay needs
}

// In reports whether the memory holds in a project.
func (m *Memory) In(project string) bool { return m.Global || m.Project == project }

// Suggested reports whether the memory is pending or has lapsed.
func (m *Memory) Suggested() bool { return m.Status == Pending || m.Status == Lapsed }

// WasInForce reports whether the memory is in force, or ever has been.
func (m *Memory) WasInForce() bool { return m.wasInForce }

// Edited reports whether the user has put its successor in its place by an edit.
func (m *Memory) Edited() bool { return m.Status == Replaced && m.edited }

// isLive reports whether there is a memory, and it is in force.
func isLive(m *Memory) bool { return m != nil && m.Status == Live }

// isCurrent reports whether the memory is in force or suggested.
func (m *Memory) isCurrent() bool { return m.Status == Live || m.Suggested() }

func (m *Memory) scope() string { return m.own[0].scope }

func (m *Memory) last() *record { return m.mentions[len(m.mentions)-1] }
