// Package project keeps a project whole when its name changes.
//
// An event keeps the project name that it was recorded under. When a folder's
// name changes, a [Tracker] records a [Move] in the ledger. [Names] combines the
// moves with the config's aliases, and gives every event its project of today.
//
// The hook links this package. Package history has the parts that read the ledger.
package project

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
)

// A History is what a home's ledger says of renamed projects.
type History struct {
	// Moves are those of the owner's homes, in the order of the ledger.
	Moves []Move
	// Self is this home's origin, and Owners are all the authors whose events are the owner's.
	Self   string
	Owners []string
}

// Names says which project an event belongs to today.
type Names struct {
	History
	alias  func(name string) string
	former map[string][]string // by today's name
}

// NewNames combines a history with aliases. alias returns the next name in a
// chain, or "", and must have no cycle.
func NewNames(alias func(name string) string, history History) *Names {
	n := &Names{History: history, alias: alias, former: map[string][]string{}}
	for i, m := range n.Moves {
		if today := n.destination(i); !m.Shared {
			n.former[today] = withNames(n.former[today], m.From)
		}
	}
	return n
}

// Trail returns every name that an event's project has had, from the stored one
// to today's. It returns nil if the stored name still holds.
func (n *Names) Trail(e *envelope.HookEventEnvelope) []string {
	w := walk{name: e.Project, at: e.CapturedAt, author: e.Author(), alias: n.alias, self: n.Self}
	if len(n.Moves) > 0 && slices.Contains(n.Owners, w.author) {
		w.moves = n.Moves
	}
	if e.Via == envelope.ViaHistory && e.Git.Worktree == "" {
		// An import names a folder that is gone by the path that it had then.
		w.at, w.anyFolderBelow = e.OccurredAt, true
	}
	var trail []string
	for w.step() {
		if trail == nil {
			trail = []string{e.Project}
		}
		trail = append(trail, w.name)
	}
	return trail
}

// Of returns the project that an event belongs to today.
func (n *Names) Of(e *envelope.HookEventEnvelope) string {
	if trail := n.Trail(e); trail != nil {
		return trail[len(trail)-1]
	}
	return e.Project
}

// Successor returns today's name of the project that last gave up a name, or "".
func (n *Names) Successor(name string) string {
	for i, m := range slices.Backward(n.Moves) {
		if m.From == name && !m.Shared {
			return n.destination(i)
		}
	}
	return ""
}

// destination returns today's name of the project that made a move.
func (n *Names) destination(move int) string {
	m := &n.Moves[move]
	w := walk{name: m.To, at: m.At, author: m.Author, last: m, moves: n.Moves[move+1:], alias: n.alias, self: n.Self}
	name := m.To
	for w.step() {
		name = w.name
	}
	return name
}

// Former returns the names that a project has given up. Others may have taken them since.
func (n *Names) Former(project string) []string { return n.former[project] }

// A walk follows one event from name to name.
type walk struct {
	name   string
	at     time.Time // when the event had that name
	author string

	// anyFolderBelow says that the name may be a subfolder of a repository that has moved.
	anyFolderBelow bool
	// aliased says that the user gave the name, whatever the age of its folder.
	aliased bool
	// last is the latest move that the event has taken, or nil.
	last *Move

	moves []Move // those still ahead
	alias func(string) string
	self  string
}

// step takes the next move, or else the alias, and reports whether there was one.
func (w *walk) step() bool {
	for i := range w.moves {
		if m := &w.moves[i]; w.isTakenBy(m) {
			w.name, w.at, w.moves = m.To, m.At, w.moves[i+1:]
			w.anyFolderBelow, w.aliased, w.last = false, false, m
			return true
		}
	}
	alias := w.alias(w.name)
	if alias == "" {
		return false
	}
	w.name, w.aliased, w.anyFolderBelow = alias, true, false
	return true
}

func (w *walk) isTakenBy(m *Move) bool {
	below := w.anyFolderBelow && m.FromWorktree != "" && isWithin(w.name, m.FromWorktree)
	if w.name != m.From && !below {
		return false
	}
	if m.Shared { // but a checkout that goes back takes along what it brought
		return w.last != nil && w.last.Dir == m.Dir && w.last.From == m.To
	}
	// This home's checkout may well keep the name that another home's gave up.
	if w.author == w.self && m.Author != w.self {
		return false
	}
	if w.at.Before(m.Since) && !w.aliased {
		return false
	}
	if !m.Until.IsZero() {
		return w.at.Before(m.Until)
	}
	return w.last != nil || w.at.Before(m.At) // moves are in order, whatever the clock did
}

// isWithin reports whether path is dir or lies below it.
func isWithin(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == filepath.Separator)
}
