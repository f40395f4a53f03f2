package veto

import (
	"cmp"
	"strings"
	"time"

	"github.com/hookledger/hookledger/veto/internal/shell"
)

// A Call is one use of a tool: a shell command, or the files that a file tool names.
type Call struct {
	Command string
	// Files may have relative paths, and paths that start with "~/".
	Files []Use
	Site
}

// A Site is where a call runs. Whatever is left out is taken to be unknown.
type Site struct {
	// Dir is the folder that the call starts in, and Home the user's.
	Dir, Home string
	// Repos holds the top folders of the repository that the agent works in: its
	// checkout and, for a linked worktree, the main one. Empty ones are ignored.
	Repos []string
	// Getenv gives the environment that the call inherits.
	Getenv func(string) string
	// Local says that the call runs on this machine. Without it no file is looked
	// at, so no glob is expanded and no loss is found.
	Local bool
}

// A Use is one path that a call names, and what it does there.
type Use struct {
	// Path need not exist. A part of it that cannot be known is "*".
	Path   string
	Action Action
	// Recursive says that the action reaches everything below Path.
	Recursive bool
	// Source is the simple command as written, or the name of the file tool.
	Source string
}

// An Action is what a call does to a file.
type Action uint8

// The actions. All but Read are writes.
const (
	Read      Action = iota
	Write            // creates it, appends to it or changes its mode, and so loses nothing
	Overwrite        // replaces some or all of its content
	Delete
)

// Stand-ins for the folders of a [Site] that does not name them.
const (
	someHome = "/home/\ufdd2"
	someDir  = "/\ufdd2/\ufdd2/\ufdd2/\ufdd2/\ufdd2/\ufdd2/\ufdd2/\ufdd2"
)

// Judge returns the verdict on a call, and what it would destroy if it ran. The
// losses come with a denial too, since the user may lift that. An internal error
// allows the call.
func (p Policy) Judge(c Call) (v Verdict, losses []Loss) {
	defer func() {
		_ = recover() // whatever was found until then holds
	}()
	c.Dir, c.Home = cmp.Or(c.Dir, someDir), cmp.Or(c.Home, someHome)
	p.Custom = p.validRules()
	if c.Command != "" {
		v = p.checkUntil(c.Command, time.Now().Add(timeout))
	}
	disk := shell.Disk{Local: c.Local}
	for _, use := range c.Files {
		rest, inHome := strings.CutPrefix(use.Path, "~/")
		if inHome {
			use.Path = shell.Absolute(c.Home, rest)
		}
		use.Path = shell.Absolute(c.Dir, use.Path)
		if use.Action == Delete {
			use.Path = disk.FollowParent(use.Path)
		} else {
			use.Path = disk.Follow(use.Path)
		}
		if rule, broken := p.brokenByUse(use, c.Site); broken && v.Rule == "" {
			v = p.verdict(rule, use.Source)
		}
		if use.Action >= Overwrite && disk.Lstat(use.Path) != nil {
			losses = append(losses, Loss{Path: use.Path, Deleted: use.Action == Delete, Recursive: use.Recursive, Named: true})
		}
	}
	return v, losses
}

// Final reports whether v is a denial that no permit may lift.
func (v Verdict) Final() bool { return v.Rule == SelfPermit || v.Rule == DeleteEverything }
