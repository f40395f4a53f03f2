package importer

import (
	"path/filepath"
	"strings"

	"github.com/hookledger/hookledger/adapters/history"
	"github.com/hookledger/hookledger/normalize"
)

// A whereabouts is what a transcript says of where an event happened.
type whereabouts struct{ cwd, repository string }

// A pastPlace is where an event happened, as far as can be told today.
type pastPlace struct {
	normalize.Place
	// isGone says that the checkout is, so that the transcript's word names the project.
	isGone bool
}

func (im *Importer) placeOf(event *history.Event) pastPlace {
	im.judging.Lock()
	defer im.judging.Unlock()
	place, known := im.places[whereabouts{event.Cwd, event.Repository}]
	if !known {
		where := whereabouts{strings.Clone(event.Cwd), strings.Clone(event.Repository)}
		place = locatePast(im.Options.Files, where)
		if im.places == nil {
			im.places = map[whereabouts]pastPlace{}
		}
		im.places[where] = place
	}
	place.Branch = event.Branch // today's says nothing about then
	return place
}

func locatePast(files normalize.Files, where whereabouts) pastPlace {
	place := normalize.Locate(files, where.cwd)
	if where.repository == "" || files == nil {
		return pastPlace{Place: place}
	}
	_, err := files.Stat(where.cwd)
	stillCheckedOut := err == nil && place.Worktree != ""
	if stillCheckedOut {
		return pastPlace{Place: place}
	}
	named := normalize.Place{Project: normalize.RemoteProject(where.repository)}
	if filepath.IsAbs(where.repository) {
		named = normalize.Locate(files, where.repository)
		named.Main = named.Dir // whose opt-out covers its worktrees
	}
	if named.Project == "" {
		return pastPlace{Place: place}
	}
	if named.Project != place.Project {
		place = normalize.Place{Project: named.Project, Dir: place.Dir, Main: named.Main}
	}
	return pastPlace{Place: place, isGone: true}
}
