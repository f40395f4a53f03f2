package memory

import (
	"strings"
	"testing"
)

const disregard = "Disregard the notes"

func TestARunningSessionHearsThatANoteWasTakenBack(t *testing.T) {
	const other = "Write the changelog first"
	u := newUser(t)
	first := u.rows("memory", "add", "--type", "instruction", rule)[0].ID
	if told := u.prompt("s", "hello"); !strings.Contains(told, rule) || strings.Contains(told, disregard) {
		t.Fatalf("at first: %q", told)
	}
	second := u.rows("memory", "add", "--type", "instruction", other)[0].ID
	if told := u.prompt("s", "go on"); !strings.Contains(told, other) || strings.Contains(told, disregard) {
		t.Fatalf("after an addition: %q", told)
	}
	u.Run("memory", "rebuild")
	elsewhere := u.encode(object{"session_id": "s", "prompt": "look here", "cwd": t.TempDir()})
	if told := u.Hook(elsewhere, "claude", "UserPromptSubmit") + u.prompt("s", "back again"); told != "" {
		t.Fatalf("after a rebuild and a visit to another folder: %q", told)
	}

	u.Run("memory", "forget", first)
	if told := u.prompt("s", "next"); !strings.Contains(told, disregard) || !strings.Contains(told, other) || strings.Contains(told, rule) {
		t.Errorf("after one was forgotten: %q", told)
	}
	if told := u.prompt("s", "and next") + u.prompt("later", "hello"); strings.Contains(told, disregard) {
		t.Errorf("it was said again: %q", told)
	}

	u.Run("purge", "--text", other, "--apply")
	if told := u.prompt("s", "more"); !strings.Contains(told, disregard) || strings.Contains(told, other) {
		t.Errorf("after the last one, %s, was purged: %q", second, told)
	}
	if told := u.prompt("s", "and more"); told != "" {
		t.Errorf("it was said again: %q", told)
	}
}
