package model

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/modeltest"
)

func TestADreamWithAModel(t *testing.T) {
	testenv.Slow(t)
	u := newUser(t, modeltest.Raw(503, ""), "")
	add := func(text string) (id string) {
		u.Run("memory", "add", "--type", "fact", text)
		return strings.TrimPrefix(u.memories(), `{"id":"`)[:12]
	}
	older, newer := add("Priya approves billing"), add("Payments need a nod from Omar")
	u.want(u.Try("dream", "--dry-run").Stderr, "1 question")
	u.sync(0)
	u.want(u.Try("dream", "--force").Stderr, "503", "were still made")

	// The next sync takes it up.
	u.Behave(modeltest.Say(fmt.Sprintf(`{"rulings":[{"action":"replace","memory":%q,"other":%q,"sure":true}]}`, older, newer)))
	u.sync(2)
	u.Run("rebuild")
	u.want(u.memories(), "Omar", "!Priya")
	u.want(u.Run("events", "--kind", "dream.replace", "--json"), `"by":"model"`)
	u.Run("dream", "undo", older)
	u.Run("dream", "--force")
	u.sync(2) // nothing is new

	add("Staging sleeps at night")
	u.want(u.Run("dream", "--force"), "0 changes")
	u.sync(3)
	u.want(u.memories(), "Omar", "Priya")
}
