package docs

import (
	"encoding/json"
	"fmt"
	"strings"
)

// loseWork has an agent overwrite src/cart.js in the third turn of a session.
func (u *user) loseWork() {
	fire := func(event, fields string) {
		u.Hook(fmt.Sprintf(`{"session_id":"9d41c7aa","cwd":%q,%s}`, u.Dir, fields), "claude", event)
	}
	for turn := range 3 {
		fire("UserPromptSubmit", fmt.Sprintf(`"prompt":"Task %d"`, turn))
	}
	u.Write("shop/src/cart.js", "export const total = (items) => sum(items) - discount(items);\n")
	fire("PreToolUse", `"tool_name":"Bash","tool_use_id":"1","tool_input":{"command":"git show HEAD:src/cart.js > src/cart.js"}`)
	u.Write("shop/src/cart.js", "export const total = (items) => sum(items);\n")

	var kept struct{ Copy string }
	u.must(json.NewDecoder(strings.NewReader(u.Run("restore", "--json"))).Decode(&kept))
	u.swap("5e1c07b2", kept.Copy)
}
