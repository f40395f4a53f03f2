package home

import (
	"path/filepath"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/projector/memory/recall"
)

// exempt marks a prompt from which nothing may be learned. The mark is in the
// event, so that a rebuild under another mode gives the same memories.
func (s *Settings) exempt(e *envelope.HookEventEnvelope) {
	if s.Memory.Mode != config.MemoryFull && e.Data.Prompt != "" {
		e.Data.Memory.Exempt = true
	}
}

// Embedder returns the program's own embedder, or else the config's, or nil.
func (s *Settings) Embedder(own recall.Embedder) recall.Embedder {
	if own == nil && s.Memory.Embedding == "local-hash" {
		return recall.LocalHash()
	}
	return own
}

// Recall returns the store that a home's prompts recall from, or nil if memory is off.
func (s *Settings) Recall(h Home, own recall.Embedder) *recall.Store {
	m := &s.Memory
	if m.Mode == config.MemoryOff {
		return nil
	}
	return &recall.Store{
		Dir: h.MemoryIndex(), SkillsDir: h.skillsIndex(), HeldDir: h.Held(), ShownFile: h.ShownNotices(), Headless: m.Headless,
		Budget: m.Budget, Embedder: s.Embedder(own), AliasesOf: s.aliasesOf,
	}
}

// MemoryIndex returns the folder of the files that prompts recall from.
func (h Home) MemoryIndex() string { return filepath.Join(h.Projections(), recall.ProjectorName) }

func (h Home) skillsIndex() string { return filepath.Join(h.Projections(), "skills") }

// Held returns the folder that says which notes each session has been sent.
func (h Home) Held() string { return h.Path("state", "held") }

// CompressedStamp returns the file whose time says when a sync last looked for idle sessions.
func (h Home) CompressedStamp() string { return h.Path("state", "compressed") }

// ShownNotices returns the file that says which changes to memory the user has been told of.
func (h Home) ShownNotices() string { return h.Path("data", "notices") }

// MemoryView returns the folder of the Markdown view.
func (h Home) MemoryView() string { return h.Path("memory") }
