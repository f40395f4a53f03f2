package project

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/normalize"
)

// A Checkout is a repository with its worktrees, or a plain folder, as it was last seen.
type Checkout struct {
	ID string
	// Name is its project, and Dir its top folder. Both are empty for a checkout
	// that is known only as an excluded one.
	Name, Dir string
	// Former are the names and folders that it had before.
	Former []string
	// Seen is when it was first seen under its name.
	Seen time.Time

	isRepository bool
	// folderID is the id of Dir, and stamp what stampOf gave.
	folderID string
	stamp    time.Time
	// since is the earliest time at which an event under its path may have been its own.
	since time.Time
}

func (c *Checkout) isNamedByPath() bool { return c.Name != "" && c.Name == c.Dir }

// isAt reports whether nothing about the checkout has changed.
func (c *Checkout) isAt(place normalize.Place) bool {
	return c != nil && c.Name == place.Project && c.Dir == Top(place)
}

// locate returns the checkout's place, unless it is no longer in its folder.
func (c *Checkout) locate() (place normalize.Place, ok bool) {
	place = normalize.Locate(normalize.LocalFiles{}, c.Dir)
	return place, c.Dir != "" && identify(place) == c.ID
}

// Names returns every name and folder that the checkout has had.
func (c *Checkout) Names() []string {
	if c == nil {
		return nil
	}
	return withNames(c.Former, c.Name, c.Dir)
}

// withNames returns a copy of names with those added that it lacks.
func withNames(names []string, more ...string) []string {
	names = slices.Clone(names)
	for _, name := range more {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Checkouts is the folder in which a home notes the checkouts that it has seen.
// It only serves to notice a change: what follows from one is in the ledger.
//
// Each checkout is written under its id, under its name and under its stamp, so
// that a look-up reads one small file.
type Checkouts string

// CheckoutsIn returns a home's checkouts.
func CheckoutsIn(home string) Checkouts { return Checkouts(filepath.Join(home, "data", "checkouts")) }

const idPrefix = "id-"

func (s Checkouts) path(name string) string { return filepath.Join(string(s), name) }

func nameFile(name string) string {
	return "name-" + strconv.FormatUint(xxhash.Sum64String(name), 36)
}

// stampFile returns "" for a stamp in whole seconds, which an archive or an image
// gives to many repositories.
func stampFile(stamp time.Time) string {
	if stamp.Nanosecond() == 0 {
		return ""
	}
	return "stamp-" + strconv.FormatInt(stamp.UnixNano(), 36)
}

// At returns the checkout with a place's id, or nil.
func (s Checkouts) At(place normalize.Place) *Checkout { return s.byID(identify(place)) }

func (s Checkouts) byID(id string) *Checkout {
	if id == "" {
		return nil
	}
	return s.read(idPrefix + id)
}

// holder returns the checkout that last took a name and has not given it up, or nil.
func (s Checkouts) holder(name string) *Checkout {
	c := s.read(nameFile(name))
	if c == nil {
		return nil
	}
	c = s.byID(c.ID)
	if c == nil || c.Name != name {
		return nil
	}
	return c
}

// All returns every checkout.
func (s Checkouts) All() (all []*Checkout) {
	entries, _ := fsx.ReadDir(string(s)) // then none is known
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), idPrefix) {
			continue
		}
		if c := s.read(entry.Name()); c != nil {
			all = append(all, c)
		}
	}
	return all
}

// Renamed returns the places of the checkouts that are in their folders under another name.
func (s Checkouts) Renamed() (places []normalize.Place) {
	for _, c := range s.All() {
		if place, ok := c.locate(); ok && place.Project != c.Name {
			places = append(places, place)
		}
	}
	return places
}

// read returns nil for a file that is missing or damaged.
func (s Checkouts) read(file string) *Checkout {
	if s == "" || file == "" {
		return nil
	}
	content, err := fsx.ReadSmall(s.path(file), 1<<20)
	if err != nil || rawjson.Valid(string(content), 2) != nil || !strings.HasPrefix(string(content), "{") {
		return nil
	}
	c := &Checkout{}
	for key, value := range rawjson.Members(string(content)) {
		if value[0] != '"' {
			continue
		}
		switch text := rawjson.Unquote(value); key {
		case "id":
			c.ID = text
		case "name":
			c.Name = text
		case "dir":
			c.Dir = text
		case "former":
			c.Former = withNames(nil, strings.Split(text, "\x00")...)
		case "seen":
			c.Seen = parseTime(text)
		case "repository":
			c.isRepository = text == "true"
		case "folder_id":
			c.folderID = text
		case "stamp":
			c.stamp = parseTime(text)
		case "since":
			c.since = parseTime(text)
		}
	}
	return c
}

func parseTime(text string) time.Time {
	t, _ := time.Parse(time.RFC3339Nano, text) // then it is not known
	return t
}

func (c *Checkout) encode() []byte {
	moment := func(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }
	members := [...][2]string{
		{"id", c.ID}, {"name", c.Name}, {"dir", c.Dir}, {"former", strings.Join(c.Former, "\x00")}, {"seen", moment(c.Seen)},
		{"repository", strconv.FormatBool(c.isRepository)}, {"folder_id", c.folderID},
		{"stamp", moment(c.stamp)}, {"since", moment(c.since)},
	}
	out := []byte{'{'}
	for _, member := range members {
		out = rawjson.AppendQuote(rawjson.AppendName(out, member[0]), member[1])
	}
	return append(out, "}\n"...)
}

// save writes a checkout that has a name. It needs the lock. Nothing is synced:
// the ledger's survey finds a checkout again that a power cut has lost.
func (s Checkouts) save(c *Checkout, name string) error {
	temp, content := s.path("next.tmp"), c.encode()
	for _, file := range [...]string{nameFile(name), stampFile(c.stamp), idPrefix + c.ID} {
		if file == "" {
			continue
		}
		if err := os.WriteFile(temp, content, fsx.FileMode); err != nil {
			return err
		}
		if err := fsx.Rename(temp, s.path(file)); err != nil {
			return err
		}
	}
	return nil
}

func (s Checkouts) remove(c *Checkout) error { return fsx.Remove(s.path(idPrefix + c.ID)) }

// Forget erases what is known of the checkouts that picks agrees to, but for the
// names that isRuled says the config has rules for: those rules must go on applying.
func (s Checkouts) Forget(picks func(*Checkout) bool, isRuled func(name string) bool) error {
	entries, err := fsx.ReadDir(string(s))
	for _, entry := range entries {
		c := s.read(entry.Name())
		if c == nil || !picks(c) {
			continue
		}
		left := Checkout{ID: c.ID, isRepository: c.isRepository, stamp: c.stamp}
		left.Former = slices.DeleteFunc(c.Names(), func(name string) bool { return !isRuled(name) })
		if len(left.Former) == 0 {
			err = errors.Join(err, fsx.Remove(s.path(entry.Name())))
		} else {
			err = errors.Join(err, fsx.WriteFile(s.path(entry.Name()), left.encode()))
		}
	}
	return err
}

// SurveyPath returns the file that says how far the ledger has been searched for
// checkouts. While there is none, the home may have events of unknown ones.
func (s Checkouts) SurveyPath() string { return s.path("survey") }

// Former returns the names and folders under which a place is known, which may
// include today's. It writes nothing.
func (s Checkouts) Former(place normalize.Place) []string {
	if s == "" || !filepath.IsAbs(place.Dir) {
		return nil
	}
	if c := s.At(place); c != nil {
		return c.Names()
	}
	age := AgeOf(place)
	return withNames(s.predecessor(place, &age).Names(), s.inheritedNames(place)...)
}

// WasRecorded reports whether a place is known by more than what excludes it.
func (s Checkouts) WasRecorded(place normalize.Place) bool {
	c := s.At(place)
	if c == nil {
		age := AgeOf(place)
		c = s.predecessor(place, &age)
	}
	return c != nil && c.Name != ""
}

// inheritedNames returns the former names that a place has from other checkouts.
func (s Checkouts) inheritedNames(place normalize.Place) []string {
	return append(s.formerRemotes(place), s.formerPaths(Top(place))...)
}

// formerPaths returns the paths that a folder had before a plain folder above it moved.
func (s Checkouts) formerPaths(dir string) (paths []string) {
	for above := filepath.Dir(dir); above != filepath.Dir(above); above = filepath.Dir(above) {
		for _, name := range s.byID(statInode(above).id()).Names() {
			if filepath.IsAbs(name) && name != above {
				paths = append(paths, name+strings.TrimPrefix(dir, above))
			}
		}
	}
	return paths
}

// formerRemotes returns the remotes that another clone had before it took the place's.
func (s Checkouts) formerRemotes(place normalize.Place) []string {
	c := s.read(nameFile(place.Project))
	if c == nil || place.Project == Top(place) {
		return nil
	}
	return slices.DeleteFunc(c.Former, filepath.IsAbs)
}
