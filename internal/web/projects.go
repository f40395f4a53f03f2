package web

import (
	"cmp"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/sessions"
)

// A projectLabel is a project's name, and a short form that no other project has.
type projectLabel struct{ Name, Short string }

// projectLabels holds the short forms, by name.
type projectLabels map[string]string

func labelProjects(known []sessions.Choice) projectLabels {
	var names []string
	for _, project := range known {
		names = append(names, project.Name)
	}
	return textx.ShortNames(names)
}

// Of returns a project's label. One that is not among them keeps its whole name.
func (l projectLabels) Of(name string) projectLabel {
	return projectLabel{name, textx.BothEnds(cmp.Or(l[name], name, "no project"), 80)}
}
