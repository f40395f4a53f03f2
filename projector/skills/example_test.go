package skills_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/hookledger/hookledger/projector/skills"
)

// checklist is a Drafter for app.WithSkillDrafter.
type checklist struct{}

func (checklist) Draft(_ context.Context, p skills.Procedure) (skills.Draft, error) {
	if p.Sessions < 2 {
		return skills.Draft{}, skills.ErrNoSkill
	}
	return skills.Draft{
		Name:        "checklist",
		Description: "Use it to " + p.Commands[len(p.Commands)-1] + ".",
		Body:        "- `" + strings.Join(p.Commands, "`\n- `") + "`",
	}, nil
}

func ExampleDrafter() {
	var drafter skills.Drafter = checklist{}
	draft, err := drafter.Draft(context.Background(), skills.Procedure{Commands: []string{"make test", "make release"}, Sessions: 3})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(draft.Description)
	fmt.Println(draft.Body)
	// Output:
	// Use it to make release.
	// - `make test`
	// - `make release`
}
