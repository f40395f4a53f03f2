package config

import (
	"errors"
	"fmt"

	"github.com/hookledger/hookledger/projector/memory/recall"
)

// Memory says what is learned and recalled.
type Memory struct {
	Mode      MemoryMode `toml:"mode" json:"mode"`
	Embedding string     `toml:"embedding" json:"embedding"`
	// Headless also learns from runs that no person drove.
	Headless bool `toml:"headless" json:"headless"`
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
