package web

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/skills"
)

type skillRow struct {
	*skills.Skill
	URL      string
	Label    projectLabel
	ReadOnly bool
}

func skillURL(s *skills.Skill) string { return "/skills/" + url.PathEscape(s.ID) }

func skillWithID(all []skills.Skill, id string) *skills.Skill {
	if i := slices.IndexFunc(all, func(s skills.Skill) bool { return s.ID == id }); i >= 0 {
		return &all[i]
	}
	return nil
}

func (r *request) skillList() (*page, error) {
	m, err := r.readMemories(nil)
	if err != nil {
		return nil, err
	}
	learned, err := r.Syncer.Skills(r.Context())
	// Those that wait come first. A trusted home can give an id of any length.
	listed := slices.DeleteFunc(slices.Clone(learned), func(s skills.Skill) bool { return len(s.ID) > 1000 })
	slices.SortStableFunc(listed, func(a, b skills.Skill) int { return cmp.Compare(b.Status, a.Status) })
	p, labels := &memoryPage{}, labelSkillProjects(learned)
	listed, p.Pager = paged(r, listed, memoryRows)
	for i := range listed {
		p.Skills = append(p.Skills, skillRow{Skill: &listed[i], URL: skillURL(&listed[i]), Label: labels.Of(listed[i].Project)})
	}
	return r.memoryPage(p, m, learned, "skills", "Skills"), err
}

func labelSkillProjects(all []skills.Skill) projectLabels {
	var projects []string
	for i := range all {
		projects = append(projects, all[i].Project)
	}
	return textx.ShortNames(projects)
}

func (r *request) namedSkill() (*skills.Skill, error) {
	all, err := r.Syncer.Skills(r.Context())
	s := skillWithID(all, r.PathValue("id"))
	if s == nil {
		return nil, cmp.Or(err, missing("There is no such skill. It may have been removed.", "hookledger skills"))
	}
	return s, nil
}

func (r *request) skill() (*page, error) {
	s, err := r.namedSkill()
	if err != nil {
		return nil, err
	}
	row := skillRow{Skill: s, URL: skillURL(s), Label: projectLabels{}.Of(s.Project), ReadOnly: r.site.Team}
	return &page{template: "skill", Title: s.Name, Section: "memory", Body: row}, nil
}
