package purge_test

import (
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

// The search index has words in a form of its own, which a look for the text would miss.
func TestNoTermOfTheTextIsInAFileAfterwards(t *testing.T) {
	const secret, term = "Żürïqövå", "zuriqova"
	m := testenv.New(t)
	m.Hook(`{"session_id":"kept","prompt":"keep this"}`, "claude", "UserPromptSubmit")
	m.Hook(`{"session_id":"s","prompt":"use `+secret+`"}`, "claude", "UserPromptSubmit")
	m.Run("sync")
	m.Hook(`{"session_id":"s","last_assistant_message":"done"}`, "claude", "Stop") // so the turn is indexed twice
	if m.Run("search", term) == "" || len(testenv.FilesWith(t, m.Home, term)) == 0 {
		t.Fatal("the term is in no index")
	}

	m.Run("purge", "--text", secret, "--apply")
	if files := testenv.FilesWith(t, m.Home, term); len(files) > 0 {
		t.Errorf("the term is still in %v", files)
	}
	if m.Run("search", term) != "" || m.Run("search", "keep") == "" {
		t.Error("the wrong turns went")
	}
}
