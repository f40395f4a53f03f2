package project

import (
	"path/filepath"
	"time"

	"github.com/hookledger/hookledger/normalize"
)

// predecessor returns the known checkout that a place with a new id carries on, or nil.
func (s Checkouts) predecessor(place normalize.Place, age *Age) *Checkout {
	if place.GitDir != "" {
		if original := s.movedAcrossDisks(place); original != nil {
			return original
		}
		if folder := s.byID(statInode(place.Main).id()); folder != nil && !folder.isRepository && !age.Cloned {
			return folder // git init
		}
	}
	if holder := s.holder(Top(place)); holder != nil && holder.isCarriedOnBy(place, age) {
		return holder
	}
	return nil
}

// movedAcrossDisks returns the repository of which a place is a faithful copy, if
// that one is gone. Copies of a template that have other remotes are other projects.
func (s Checkouts) movedAcrossDisks(place normalize.Place) *Checkout {
	original := s.read(stampFile(stampOf(place)))
	if original == nil {
		return nil
	}
	original = s.byID(original.ID)
	if original == nil {
		return nil
	}
	excluded := original.Name == ""
	neitherHasRemote := filepath.IsAbs(original.Name) && place.Project == place.Main
	if !excluded && !neitherHasRemote && original.Name != place.Project {
		return nil
	}
	if _, stillThere := original.locate(); stillThere {
		return nil
	}
	return original
}

// isCarriedOnBy reports whether a place, at the path that names the checkout, is
// the same project although its id differs.
func (c *Checkout) isCarriedOnBy(place normalize.Place, age *Age) bool {
	isRepository := place.GitDir != ""
	sameFolder := c.folderID != "" && c.folderID == statInode(Top(place)).id()
	switch {
	case !c.isRepository:
		// A copy of a folder has files that are older than itself.
		hasOlderFiles := !age.oldestFile.IsZero() && age.oldestFile.Before(c.Seen)
		return !isRepository || !age.Cloned && hasOlderFiles
	case !isRepository:
		return sameFolder && !age.oldestFile.IsZero() // only .git was removed
	case age.isCopyOf(c, stampOf(place)):
		return true
	}
	// The history was started afresh, over the same files.
	keptFiles := !age.oldestFile.IsZero() && age.oldestFile.Add(ClockSlack).Before(age.Repository)
	return sameFolder && keptFiles && !age.Cloned
}

// isCopyOf reports whether a repository was restored from a copy of a checkout.
func (a *Age) isCopyOf(c *Checkout, stamp time.Time) bool {
	sameStamp := stamp.Equal(c.stamp) || stamp.Equal(c.stamp.Truncate(time.Second)) // as tar keeps it
	if !stamp.IsZero() && sameStamp {
		return true
	}
	// A copy that keeps no times still has a reflog that is older than itself.
	copiedWithoutTimes := !stamp.Before(a.created) && a.firstReflog.Add(ClockSlack).Before(a.created)
	return copiedWithoutTimes && a.firstReflog.After(c.since)
}
