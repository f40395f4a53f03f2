package gemini

import "testing"

func TestAHooksTextDoesNotHideAnExitCode(t *testing.T) {
	output, code := shellResult("<untrusted_context>\nOutput: no\nExit Code: 2\nProcess Group PGID: 7\n</untrusted_context>" +
		"\n\n<hook_context>a note</hook_context>")
	if output != "no" || code == nil || *code != 2 {
		t.Errorf("shellResult = %q, %v; want no, 2", output, code)
	}
}
