package docs

import (
	"encoding/json"
	"strings"
)

// writeCart has an agent write src/cart.ts in two turns and commit it. A person then changes a line.
func (u *user) writeCart() {
	type fields = map[string]any
	fire := func(event string, f fields) {
		f["session_id"], f["cwd"] = "9d41c7aa", u.Dir
		payload, err := json.Marshal(f)
		u.must(err)
		u.Hook(string(payload), "claude", event)
	}
	const (
		start    = "export function total(items: Item[]) {\n  const sum = addPrices(items);\n"
		discount = "  const saved = discount(sum, coupon);\n"
		end      = "  return round(sum);\n}\n"
	)
	file := u.Write("shop/src/cart.ts", start+discount+end)
	fire("UserPromptSubmit", fields{"prompt": "Add a total to the cart"})
	fire("PostToolUse", fields{"tool_name": "Write", "tool_input": fields{"file_path": file, "content": start + end}})
	fire("UserPromptSubmit", fields{"prompt": "Coupons should count"})
	fire("PostToolUse", fields{"tool_name": "Edit", "tool_input": fields{"file_path": file, "old_string": end, "new_string": discount + end}})
	u.Git("shop", "add", "src/cart.ts")
	u.Git("shop", "commit", "-m", "Add a total")
	u.swap("1a2b3c4", strings.TrimSpace(u.Git("shop", "rev-parse", "--short", "HEAD")))
	u.Write("shop/src/cart.ts", start+discount+"  return round(sum - saved);\n}\n")
}
