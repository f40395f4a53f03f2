package hookledger_test

import (
	"context"
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/internal/testenv/memorytest"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

type listener struct {
	recall.Embedder
	heard string
}

func (l *listener) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	l.heard += strings.Join(texts, "\n")
	return l.Embedder.Embed(ctx, texts)
}

func TestAnEmbedderGetsThePromptRedacted(t *testing.T) {
	// On this clock, no load can use up the embedder's time.
	synctest.Test(t, func(t *testing.T) {
		embedder, h := &listener{Embedder: recall.LocalHash()}, memorytest.New(t)
		h.Embedder = embedder
		h.Add(memory.Fact, "The staging database is Postgres")
		options := hookledger.Options{Ledger: store.New(t.TempDir(), store.Options{}), Memory: h.Recall()}
		payload := `{"projectId":"` + memorytest.Project + `","prompt":"reach staging with DB_PASSWORD=hunter22x <private>quokka</private>"}`
		_, err := hookledger.Process(t.Context(), hookledger.Firing{Agent: "generic", Event: "prompt.submit", Payload: []byte(payload), Reply: io.Discard}, options)
		if heard := embedder.heard; err != nil || !strings.Contains(heard, "reach staging") || strings.Contains(heard, "hunter22x") || strings.Contains(heard, "quokka") {
			t.Errorf("it heard %q: %v", heard, err)
		}
	})
}
