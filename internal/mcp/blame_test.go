package mcp_test

import (
	"encoding/json"
	"testing"
)

func TestBlame(t *testing.T) {
	c := connect(t)
	const written = "ceiling = readCeiling(config)\nfloor = readFloor(config)\n"
	file := c.Write("limits.py", "import settings\n"+written)
	c.want("blame", args{"file": file}, "No recorded agent")

	c.Hook(`{"session_id":"s1","prompt":"Read the limits"}`, "claude", "UserPromptSubmit")
	call, _ := json.Marshal(args{"session_id": "s1", "tool_name": "Write", "tool_input": args{"file_path": file, "content": written}})
	c.Hook(string(call), "claude", "PostToolUse")
	c.want("blame", args{"file": file}, `"lines":"2-3","session":"s1","turn":1,"agent":"claude"`)
	c.want("blame", args{"file": file, "from": 3}, `"prompt":"Read the limits"`)
	c.want("blame", args{"file": file, "to": 1}, "No recorded agent")
	c.want("blame", args{"file": file, "from": 3, "to": 2}, "error: ")
	c.want("blame", args{"file": file + "c"}, "error: there is no file")
}
