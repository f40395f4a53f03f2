// Package home is the folder that holds everything hookledger stores: where it is,
// its small files, and the settings in force there, which decide what is recorded.
// The hook links it.
package home

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/privacy"
)

// A Home is the folder that holds everything hookledger stores.
type Home struct {
	Dir    string
	Getenv func(string) string
}

// Find returns the home that the environment names.
func Find(getenv func(string) string) (Home, error) {
	h := Home{Getenv: getenv}
	h.Dir = getenv("HOOKLEDGER_HOME")
	if h.Dir == "" {
		if root := getenv("MIADI_SESSIONDATA_ROOT"); root != "" {
			h.Dir = filepath.Join(root, "hookledger")
		} else if user := h.UserHome(); user != "" {
			h.Dir = filepath.Join(user, ".hookledger")
		} else {
			return h, errors.New("there is no home folder; set HOOKLEDGER_HOME")
		}
	}
	// A host's config file does not expand ~ as a shell would have.
	dir, err := filepath.Abs(expandTilde(h.Dir, h.UserHome()))
	h.Dir = dir
	return h, err
}

// Path returns a path inside the home.
func (h Home) Path(names ...string) string { return filepath.Join(h.Dir, filepath.Join(names...)) }

// Projections returns the folder that has one for each projector.
func (h Home) Projections() string { return h.Path("state", "projections") }

// UserHome returns the user's own home folder, or "".
func (h Home) UserHome() string {
	if runtime.GOOS == "windows" {
		return h.Getenv("USERPROFILE")
	}
	if dir := h.Getenv("HOME"); dir != "" {
		return dir
	}
	return passwdField(5)
}

// LoginName returns the owner's name where the config gives none.
func (h Home) LoginName() string {
	if name := cmp.Or(h.Getenv("USER"), h.Getenv("LOGNAME"), h.Getenv("USERNAME")); name != "" {
		return name
	}
	return passwdField(0)
}

// passwdField reads this user's entry. Package os/user would link the C
// library, which slows every start.
func passwdField(n int) string {
	passwd, _ := os.ReadFile("/etc/passwd") // not every system has one
	uid := strconv.Itoa(os.Getuid())
	for line := range strings.Lines(string(passwd)) {
		if fields := strings.Split(line, ":"); len(fields) >= 7 && fields[2] == uid {
			return fields[n]
		}
	}
	return ""
}

// ExpandTilde puts the user's home folder in the place of a path's leading ~.
func (h Home) ExpandTilde(path string) string { return expandTilde(path, h.UserHome()) }

func expandTilde(path, userHome string) string {
	rest, hasTilde := strings.CutPrefix(path, "~")
	namesAnotherUser := rest != "" && !os.IsPathSeparator(rest[0])
	if !hasTilde || namesAnotherUser || userHome == "" {
		return path
	}
	return userHome + rest
}

// Resolve returns the file that the config means by a name. A relative one starts from the home.
func (h Home) Resolve(name string) string {
	name = h.ExpandTilde(name)
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return h.Path(name)
}

// Beside returns the folder in which this release's hooks keep their events while
// the home is in a later release's format.
func (h Home) Beside() string { return h.Dir + "-format1" }

// Paused reports whether capture is paused, and until when. That time is zero
// for a pause that only a resume ends.
func (h Home) Paused(now time.Time) (until time.Time, paused bool) {
	return privacy.Paused(h.Dir, now)
}
