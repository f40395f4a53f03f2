package copilot

import "testing"

func TestUnwrap(t *testing.T) {
	for _, c := range []struct{ prompt, typed string }{
		{"Close the <reminder> tag", "Close the <reminder> tag"},
		{"<current_datetime>now</current_datetime>\n\n[[PLAN]] Fix it\n\n<reminder>\nAlways plan.\n</reminder>", "Fix it"},
		{"<system_notification>\nAgent done.\n</system_notification>", ""},
		{`Use the skill tool to invoke the "ship" skill, then follow the skill's instructions to help with: v2`, "/ship v2"},
		{"The user explicitly invoked the \"/ship\" skill. Follow its instructions now.\n<skill-context name=\"ship\">Never push.</skill-context>", "/ship"},
		{"You have not yet marked the task as complete using the task_complete tool.", ""},
	} {
		if got := New().Traits.Unwrap(c.prompt); got != c.typed {
			t.Errorf("Unwrap(%q) = %q, want %q", c.prompt, got, c.typed)
		}
	}
}
