package store

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/fsx"
)

// The files in a session's folder.
const (
	LiveFile    = "events.jsonl"
	DamagedFile = "damaged.txt" // fragments and bad lines that were set aside
	lockFile    = "events.lock"
)

// A Ref names a session by its folders.
type Ref struct{ Agent, Folder string }

// RefOf returns the folders for a session.
func RefOf(agent, session string) Ref { return Ref{folderName(agent), folderName(session)} }

func (r Ref) String() string { return r.Agent + "/" + r.Folder }

// fileName names a file that is about the session.
func (r Ref) fileName() string { return r.Agent + "+" + r.Folder }

// listFileRefs lists the sessions that the files in dir are about.
func listFileRefs(dir string) (refs []Ref, err error) {
	files, err := fsx.ReadDir(dir)
	for _, file := range files {
		if agent, folder, ok := strings.Cut(file.Name(), "+"); ok {
			refs = append(refs, Ref{agent, folder})
		}
	}
	return refs, err
}

// folderName gives every id a name of its own that is safe on every file
// system, including those that ignore letter case. A plain id is its own name.
// Any other keeps a readable start, and gets a hash after a "~".
func folderName(id string) string {
	plain := strings.Map(func(r rune) rune {
		switch {
		case r >= 'a' && r <= 'z', r >= '0' && r <= '9', r == '-', r == '_':
			return r
		case r >= 'A' && r <= 'Z':
			return r - 'A' + 'a'
		}
		return '_'
	}, id)
	isSafeLength := id != "" && len(id) <= 80
	isPlain := plain == id && isSafeLength
	if isPlain && id[0] != '-' && !reservedOnWindows(id) {
		return id
	}
	sum := sha256.Sum256([]byte(id))
	return strings.TrimLeft(plain[:min(len(plain), 40)], "-") + "~" + hex.EncodeToString(sum[:16])
}

func reservedOnWindows(name string) bool {
	switch name {
	case "con", "prn", "aux", "nul":
		return true
	}
	isPort := strings.HasPrefix(name, "com") || strings.HasPrefix(name, "lpt")
	endsInOneDigit := len(name) == 4 && name[3] >= '0' && name[3] <= '9'
	return isPort && endsInOneDigit
}

// Path returns a path inside the home.
func (s *Store) Path(names ...string) string {
	return filepath.Join(s.home, filepath.Join(names...))
}

// SessionPath returns a path inside a session's folder.
func (s *Store) SessionPath(r Ref, names ...string) string {
	return s.Path("sessions", r.Agent, r.Folder, filepath.Join(names...))
}

// IndexPath returns the path of a session's key index.
func (s *Store) IndexPath(r Ref) string { return s.Path("state", "keys", r.Agent, r.Folder) }

// Sessions lists the sessions in the ledger.
func (s *Store) Sessions() ([]Ref, error) { return listRefs(s.Path("sessions")) }

// listRefs lists the folders two levels below dir.
func listRefs(dir string) ([]Ref, error) {
	agents, err := fsx.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var refs []Ref
	for _, agent := range agents {
		if agent.Type().IsRegular() {
			continue
		}
		folders, err := fsx.ReadDir(filepath.Join(dir, agent.Name()))
		if err != nil {
			return nil, err
		}
		for _, folder := range folders {
			if !folder.Type().IsRegular() {
				refs = append(refs, Ref{agent.Name(), folder.Name()})
			}
		}
	}
	return refs, nil
}

// Find lists the sessions of an agent that have an id. Either may be "", for any.
func (s *Store) Find(agent, session string) ([]Ref, error) {
	if session == "" {
		refs, err := s.Sessions()
		return slices.DeleteFunc(refs, func(r Ref) bool { return agent != "" && r.Agent != folderName(agent) }), err
	}
	agents, err := fsx.ReadDir(s.Path("sessions"))
	var refs []Ref
	for _, a := range agents {
		ref := Ref{a.Name(), folderName(session)}
		if _, err := os.Stat(s.SessionPath(ref)); err == nil && (agent == "" || ref.Agent == folderName(agent)) {
			refs = append(refs, ref)
		}
	}
	return refs, err
}

// MayStartWith reports whether the session's id can start with prefix, as far
// as its folder's name tells.
func (r Ref) MayStartWith(prefix string) bool {
	readable, _, _ := strings.Cut(folderName(prefix), "~")
	return strings.HasPrefix(r.Folder, readable[:min(len(readable), 32)])
}

// HasSession reports whether anything of a session has been recorded.
func (s *Store) HasSession(agent, session string) bool {
	_, err := os.Stat(s.SessionPath(RefOf(agent, session)))
	return err == nil
}
