package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/projector/skills"
)

const skillArgument = "a skill's id or name, from hookledger skills"

func (a *app) skillsCommand() *cobra.Command {
	cmd := a.skillsListCommand("skills")
	cmd.Short = "Review the skills that were drafted from commands that you repeat"
	cmd.Long = `A skill is a SKILL.md file that teaches an agent a procedure. When the same sequence of
commands has worked in several sessions, hookledger drafts one from it. No agent sees a
draft until you approve it.

With no subcommand, it lists the skills. SKILL is an id or a name, or the start of one.`
	cmd.Example = "  hookledger skills\n  hookledger skills show 3fa2\n  hookledger skills approve 3fa2"
	cmd.AddCommand(a.skillsListCommand("list"), &cobra.Command{
		Use: "show SKILL", Short: "Print a skill's SKILL.md", Example: "  hookledger skills show 3fa2",
		Args: oneArg(skillArgument), RunE: a.withSkills(a.openHome, a.showSkill),
	}, &cobra.Command{
		Use: "approve SKILL...", Short: "Approve skills, and copy them into your agents' skill folders",
		Example: "  hookledger skills approve 3fa2",
		Args:    someArgs(skillArgument), RunE: a.withSkills(a.openHomeToWrite, a.approveSkill),
	}, &cobra.Command{
		Use: "remove SKILL...", Short: "Remove skills from your agents, and never draft them again", Example: "  hookledger skills remove 3fa2",
		Args: someArgs(skillArgument), RunE: a.withSkills(a.openHomeToWrite, a.removeSkill),
	})
	return cmd
}

func (a *app) skillsListCommand(name string) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: "List the skills, the latest first", Example: "  hookledger skills list --project . --json"}
	project := cmd.Flags().String("project", "", "only "+projectHelp)
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		h, err := a.openHome()
		if err != nil {
			return err
		}
		named := h.projectNamed(*project) // first, as it may notice a new name
		all, err := a.syncer(h).Skills(cmd.Context())
		if err != nil {
			return err
		}
		if named != "" {
			all = slices.DeleteFunc(all, func(s skills.Skill) bool { return s.Project != named })
		}
		if len(all) == 0 && (!h.Skills.Draft || h.Memory.Mode != config.MemoryFull) {
			a.note("there are no skills; drafting needs skills.draft = true and memory.mode = \"full\"")
		} else if len(all) == 0 {
			a.noMatch(cmd, h, "there are no skills; one is drafted when the same commands have worked in several sessions")
		}
		if *asJSON {
			return printEach(a, all)
		}
		t := a.newTable("ID", "STATUS", "BY", "DATE", "PROJECT", "NAME")
		projects := shortProjects(all, func(s skills.Skill) string { return s.Project })
		for _, s := range all {
			t.add(s.ID, string(s.Status), s.By, a.minute(s.At), projects[s.Project], s.Name)
		}
		return t.flush()
	}
	return cmd
}

// withSkills acts on each skill that is named, once all of them have been found.
func (a *app) withSkills(
	open func() (*openedHome, error), act func(context.Context, *openedHome, *skills.Skill) error,
) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, names []string) error {
		h, err := open()
		if err != nil {
			return err
		}
		all, err := a.syncer(h).Skills(cmd.Context())
		named := make([]*skills.Skill, len(names))
		for i := 0; err == nil && i < len(names); i++ {
			named[i], err = findSkill(all, strings.ToLower(names[i]))
		}
		for i := 0; err == nil && i < len(named); i++ {
			err = act(cmd.Context(), h, named[i])
		}
		return err
	}
}

// findSkill goes by the start of an id or of a name.
func findSkill(all []skills.Skill, name string) (*skills.Skill, error) {
	found := slices.DeleteFunc(slices.Clone(all), func(s skills.Skill) bool {
		return name == "" || !strings.HasPrefix(s.ID, name) && !strings.HasPrefix(s.Name, name)
	})
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("no skill matches %q; hookledger skills lists them", name)
	case 1:
		return &found[0], nil
	}
	return nil, fmt.Errorf("%q is the start of %d skills; give more of the id or the name", name, len(found))
}

func (a *app) showSkill(_ context.Context, _ *openedHome, s *skills.Skill) error {
	fmt.Fprint(a.stdout, textx.Printable(s.Text))
	if s.Status == skills.Pending {
		a.note("no agent has it yet; hookledger skills approve %s gives it to them", s.ID)
	}
	return nil
}

func (a *app) approveSkill(ctx context.Context, h *openedHome, s *skills.Skill) error {
	copies, left, err := a.syncer(h).ApproveSkill(ctx, h.Settings, s, a.now())
	if err != nil {
		return err
	}
	a.say("approved %s", s.Name)
	for _, path := range copies {
		a.say("  %s", path)
	}
	a.noteLeft(left)
	if len(copies)+len(left) == 0 {
		a.note("no agent with a skill folder was found; sync copies it once there is one")
	}
	return nil
}

func (a *app) removeSkill(ctx context.Context, h *openedHome, s *skills.Skill) error {
	left, err := a.syncer(h).RemoveSkill(ctx, s, a.now())
	if err == nil {
		a.say("removed %s", s.Name)
	}
	a.noteLeft(left)
	return err
}

func (a *app) noteLeft(paths []string) {
	for _, path := range paths {
		a.note("%s is yours, or you have edited it; it was left alone", path)
	}
}

func (h *openedHome) skillsProjector() projector.Projector {
	id := h.identity()
	return skills.New(skills.Options{Origin: id.Origin, Earlier: id.Earlier, Trusted: h.Trust.Owners()})
}

// asMemory gives a recalled skill the fields that recall prints.
func asMemory(s *skills.Skill, n recall.Note) *memory.Memory {
	return &memory.Memory{
		ID: s.ID, Type: memory.Type(n.Type), Text: n.Text, Project: s.Project, Status: memory.Live, By: memory.Author(s.By),
		Reviewed: true, FirstSaid: s.At, LastSaid: s.At, SourceKeys: s.SourceKeys,
	}
}
