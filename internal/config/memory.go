package config

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector/memory/recall"
)

// Memory says what is learned and recalled.
type Memory struct {
	Mode      MemoryMode `toml:"mode" json:"mode"`
	Embedding string     `toml:"embedding" json:"embedding"`
	// Budget is the most bytes that one prompt is given.
	Budget int `toml:"budget_bytes" json:"budget_bytes"`
	// A dream is due after so many hours with a new session, or so many new sessions.
	DreamHours    int `toml:"dream_hours" json:"dream_hours"`
	DreamSessions int `toml:"dream_sessions" json:"dream_sessions"`
}

// A MemoryMode switches parts of memory off.
type MemoryMode string

// The modes.
const (
	MemoryFull       MemoryMode = "full"
	MemoryRecallOnly MemoryMode = "recall-only" // nothing is learned from prompts, and no dream starts by itself
	MemoryOff        MemoryMode = "off"         // nor is anything recalled
)

func defaultMemory() Memory {
	return Memory{Mode: MemoryFull, Embedding: "off", Budget: recall.DefaultBudget, DreamHours: 24, DreamSessions: 5}
}

func (m *Memory) check() error {
	return errors.Join(
		oneOf("memory.mode", string(m.Mode), string(MemoryFull), string(MemoryRecallOnly), string(MemoryOff)),
		oneOf("memory.embedding", m.Embedding, "off", "local-hash"),
		between("memory.budget_bytes", m.Budget, 500, 16_000),
		between("memory.dream_hours", m.DreamHours, 1, 24*365),
		between("memory.dream_sessions", m.DreamSessions, 1, 1000),
	)
}

func between(key string, value, least, most int) error {
	if value < least || value > most {
		return fmt.Errorf("%s is %d; use a number from %d to %d", key, value, least, most)
	}
	return nil
}

// exempt marks a prompt from which nothing may be learned. The mark is in the
// event, so that a rebuild under another mode gives the same memories.
func (m *Memory) exempt(e *envelope.HookEventEnvelope) {
	if m.Mode != MemoryFull && e.Data.Prompt != "" {
		e.Data.Memory.Exempt = true
	}
}

// Embedder returns the program's own embedder, or else the config's, or nil.
func (m *Memory) Embedder(own recall.Embedder) recall.Embedder {
	if own == nil && m.Embedding == "local-hash" {
		return recall.LocalHash()
	}
	return own
}

// Recall returns the store that a home's prompts recall from, or nil if memory is off.
func (c *Config) Recall(h Home, own recall.Embedder) *recall.Store {
	m := &c.Memory
	if m.Mode == MemoryOff {
		return nil
	}
	return &recall.Store{
		Dir: h.MemoryIndex(), SkillsDir: h.skillsIndex(), HeldDir: h.Held(),
		Budget: m.Budget, Embedder: m.Embedder(own), AliasesOf: c.aliasesOf,
	}
}

// MemoryIndex returns the folder of the files that prompts recall from.
func (h Home) MemoryIndex() string { return filepath.Join(h.Projections(), recall.ProjectorName) }

func (h Home) skillsIndex() string { return filepath.Join(h.Projections(), "skills") }

// Held returns the folder that says which notes each session has been sent.
func (h Home) Held() string { return h.Path("state", "held") }

// MemoryView returns the folder of the Markdown view.
func (h Home) MemoryView() string { return h.Path("memory") }
