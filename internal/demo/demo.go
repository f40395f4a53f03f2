// Package demo fills a scratch home through the real pipeline, with payloads that were
// captured from real hosts and with made-up sessions.
package demo

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"io"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

//go:embed captures/*.jsonl
var captures embed.FS

// A Host is what became of one host's firings.
type Host struct {
	Agent  string
	Fired  int
	Count  map[hookledger.Status]int
	Denial string // what it was told, if a call was denied
}

// Fire processes the captures. It fires each tool hook that was let through a
// second time, as a host does that has the hook wired in two places.
func Fire(ctx context.Context, options hookledger.Options) (hosts []Host, err error) {
	for _, agent := range []string{"claude", "codex", "gemini", "copilot", "pi"} {
		host := Host{Agent: agent, Count: map[hookledger.Status]int{}}
		if err := host.fireAll(ctx, options); err != nil {
			return nil, fmt.Errorf("%s: %w", agent, err)
		}
		hosts = append(hosts, host)
	}
	return hosts, nil
}

func (h *Host) fireAll(ctx context.Context, options hookledger.Options) error {
	lines, err := captures.ReadFile("captures/" + h.Agent + ".jsonl")
	if err != nil {
		return err
	}
	for line := range bytes.Lines(lines) {
		var captured struct {
			Event   string          `json:"event"`
			Payload json.RawMessage `json:"payload"`
		}
		if err := json.Unmarshal(line, &captured); err != nil {
			return err
		}
		firing := hookledger.Firing{Agent: h.Agent, Event: captured.Event, Payload: captured.Payload, Reply: io.Discard}
		e, err := h.fire(ctx, firing, options)
		isToolEvent := e != nil && (e.Kind == taxonomy.ToolBefore || e.Kind == taxonomy.ToolAfter)
		if err == nil && isToolEvent && e.Data.Veto.Rule == "" {
			_, err = h.fire(ctx, firing, options)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (h *Host) fire(ctx context.Context, f hookledger.Firing, options hookledger.Options) (*envelope.HookEventEnvelope, error) {
	result, err := hookledger.Process(ctx, f, options)
	h.Fired++
	h.Count[result.Status]++
	if result.Status == hookledger.Vetoed {
		h.Denial = result.Envelope.Data.Veto.Reason
	}
	return result.Envelope, err
}
