package memory

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/projector/memory/statement"
)

func TestNoLabelledReplacementIsTakenForChance(t *testing.T) {
	paths, _ := filepath.Glob("statement/testdata/supersession-*.jsonl")
	replacements := 0
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(content)) {
			var pair struct{ First, Then, Stale string }
			if err := json.Unmarshal([]byte(line), &pair); err != nil {
				t.Fatal(err)
			}
			if pair.Stale == "" || statement.Compare(pair.First, pair.Then) != statement.Replaces {
				continue
			}
			replacements++
			if isCoincidence(statement.Topics(pair.First), statement.Topics(pair.Then)) {
				t.Errorf("%+v would not be compared", pair)
			}
		}
	}
	if replacements == 0 {
		t.Error("no pairs were read")
	}
}
