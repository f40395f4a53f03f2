package bench

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/projector/sessions"
)

// BenchmarkBlame has an empty Go program as its baseline.
func BenchmarkBlame(b *testing.B) {
	m, empty := shared(b, LedgerOptions{Events: *ledgerEvents}), Empty(b)
	const lines = 2000
	file := growFile(b, m, codeLines(b, lines))
	claimed := strings.Count(m.Run("blame", file, "--json"), `"session_id"`)
	if claimed < lines/2 {
		b.Fatalf("only %d lines are claimed", claimed)
	}
	subject, baseline := Pair(b, 21,
		func(int) *exec.Cmd { return m.Command("hookledger", "blame", file) },
		func(int) *exec.Cmd { return exec.Command(empty) })
	Report(b, subject, baseline)
}

// codeLines returns lines in the words of the generated ledger's own code.
func codeLines(b *testing.B, count int) (lines []string) {
	err := Generate(LedgerOptions{Seed: 7, Events: 20 * count}, func(batch []envelope.HookEventEnvelope) error {
		for _, e := range batch {
			if e.Kind == "tool.before" && len(e.Data.Tool.Edits) > 0 {
				lines = slices.AppendSeq(lines, strings.Lines(e.Data.Tool.Edits[0].New))
			}
		}
		return nil
	})
	if err != nil || len(lines) < count {
		b.Fatalf("there are %d lines of code: %v", len(lines), err)
	}
	return lines[:count]
}

// growFile makes a file of some lines in a new repository, ten at a time. A person writes one part in
// five and then commits, and 20 of the ledger's sessions write the others.
func growFile(b *testing.B, m *testenv.Machine, lines []string) (file string) {
	writers := rows[sessions.Session](b, m.Run("sessions", "--agent", "claude", "--limit", "20", "--json"))
	m.Git("shop", "init", "-q")
	var parts []string
	for chunk := range slices.Chunk(lines, 10) {
		n, part := len(parts), strings.Join(chunk, "")
		place := n * 7919 % (n + 1) // anywhere
		parts = slices.Insert(parts, place, part)
		file = m.Write("shop/handler.go", strings.Join(parts, ""))
		if n%5 == 0 {
			m.Git("shop", "add", "handler.go")
			m.Git("shop", "commit", "-qm", fmt.Sprint("Part ", n))
			continue
		}
		before := ""
		if place > 0 {
			before = parts[place-1]
		}
		call, _ := json.Marshal(map[string]any{ // strings always can be
			"session_id": writers[n*len(writers)*10/len(lines)].ID, "tool_name": "Edit", "tool_use_id": fmt.Sprint(file, n),
			"tool_input": map[string]string{"file_path": file, "old_string": before, "new_string": before + part},
		})
		m.Hook(string(call), "claude", "PostToolUse")
	}
	return file
}

func rows[Row any](b *testing.B, lines string) (rows []Row) {
	b.Helper()
	for line := range strings.Lines(lines) {
		rows = append(rows, decode[Row](b, []byte(line)))
	}
	return rows
}
