package home

import (
	"os"
	"testing"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/normalize"
)

func TestAnEntryAfterAZeroedTailCanBeRead(t *testing.T) {
	home := t.TempDir()
	path := LogFiles(home)[1]
	if err := fsx.WriteFile(path, []byte("{\"message\":\"first\"}\n{\"mess\x00\x00\x00")); err != nil {
		t.Fatal(err)
	}
	if err := WriteLog(home, normalize.Redactor{}, LogEntry{Message: "next"}); err != nil {
		t.Fatal(err)
	}
	if got := ReadLog(home); len(got) != 2 || got[1].Message != "next" {
		content, _ := os.ReadFile(path)
		t.Errorf("got %+v from %q", got, content)
	}
}
