package hookledger

import (
	"cmp"
	"path/filepath"

	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/veto"
)

// site describes, for the veto, the place that a session works in.
func (o *Options) site(place normalize.Place) veto.Site {
	_, local := o.Files.(normalize.LocalFiles)
	site := veto.Site{Getenv: o.Getenv, Local: local}
	if o.Getenv != nil {
		site.Home = cmp.Or(o.Getenv("HOME"), o.Getenv("USERPROFILE"))
	}
	return enter(site, place)
}

// enter returns the site of a call that names its own folder. The repository stays
// the session's, if it has one, so that an agent may delete a clone that it made.
func enter(site veto.Site, place normalize.Place) veto.Site {
	site.Dir = ""
	if filepath.IsAbs(place.Dir) {
		site.Dir = place.Dir
	}
	if site.Repos == nil && place.Worktree != "" {
		site.Repos = []string{place.Worktree, place.Main}
	}
	return site
}
