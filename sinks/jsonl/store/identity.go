package store

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/normalize"
)

// The identity is kept twice in data/, since every memory depends on it.
const (
	identityFile = "origin.json"
	identityCopy = "origin.copy.json"
)

// An Identity says which events are a home's own.
type Identity struct {
	// Origin goes on the events that the home records.
	Origin string `json:"origin"`
	// Earlier are the origins that it has had before, or taken over from another home.
	Earlier []string `json:"earlier,omitempty"`
	// Searched says that the ledger has been searched for earlier origins, or was empty.
	Searched bool `json:"searched,omitempty"`
	// Redaction is the normalize.RulesVersion that the home began with, or 0.
	Redaction int `json:"redaction,omitempty"`
	// Repair is the latest loss of the identity.
	Repair Repair `json:"repair,omitzero"`
}

// A Repair says how a home recovered or replaced a lost origin.
type Repair struct {
	At  time.Time `json:"at"`
	How Remedy    `json:"how"`
	// Unsure are origins that may have been the home's, and were not taken.
	Unsure []string `json:"unsure,omitempty"`
}

// A Remedy is what was done about a lost identity.
type Remedy string

// The remedies.
const (
	FromCopy    Remedy = "copy"     // the second file had it
	FromRemains Remedy = "remains"  // it could still be read in the damaged file
	FromLedger  Remedy = "ledger"   // the events showed it
	Replaced    Remedy = "replaced" // the home goes on under a new origin
)

// Origins returns the origin, if there is one, and the earlier ones.
func (id *Identity) Origins() []string {
	if id.Origin == "" {
		return slices.Clone(id.Earlier)
	}
	return append([]string{id.Origin}, id.Earlier...)
}

// Include adds earlier origins, unless the identity has them.
func (id *Identity) Include(origins ...string) {
	for _, origin := range origins {
		if origin != "" && !slices.Contains(id.Origins(), origin) {
			id.Earlier = append(id.Earlier, origin)
		}
	}
}

// Identity reads the home's identity, and writes nothing. Its Origin is empty if
// the home has none, or has lost both files. whole says that both hold it.
func (s *Store) Identity() (id Identity, whole bool, err error) {
	id, err = s.readIdentity(identityFile)
	if err != nil {
		return id, false, err
	}
	copied, err := s.readIdentity(identityCopy)
	switch {
	case id.Origin != "":
		// The files differ if one was replaced: by hand, or by a release that knew no copy.
		whole = slices.Equal(id.Origins(), copied.Origins())
		id.Include(copied.Origins()...)
		return id, whole, nil
	case err != nil:
		return id, false, err
	case copied.Origin != "":
		copied.Repair = Repair{At: s.now(), How: FromCopy}
		return copied, false, nil
	}
	id = Identity{Origin: s.salvageOrigin()}
	_, err = os.Stat(s.Path("sessions"))
	switch {
	case isMissing(err):
		id.Searched, id.Redaction = true, normalize.RulesVersion
	case id.Origin != "":
		id.Repair = Repair{At: s.now(), How: FromRemains}
	default:
		id.Repair = Repair{At: s.now(), How: Replaced}
	}
	return id, false, nil
}

func (s *Store) readIdentity(file string) (id Identity, err error) {
	text, err := s.readIdentityText(file)
	if err != nil {
		return id, err
	}
	origin, err := s.parseOrigin(text)
	if origin == "" {
		return id, err
	}
	if json.Unmarshal([]byte(text), &id) != nil {
		id = Identity{}
	}
	id.Origin = origin
	return id, nil
}

// salvageOrigin returns what looks like an origin in a file that is no longer JSON, or "".
func (s *Store) salvageOrigin() string {
	text, _ := s.readIdentityText(identityFile) // it has just been read
	notHex := func(r rune) bool { return !strings.ContainsRune("0123456789abcdef", r) }
	for word := range strings.FieldsFuncSeq(text, notHex) {
		if len(word) == 32 { // as RandomID makes them
			return word
		}
	}
	return ""
}

// UpdateIdentity lets change edit the identity, and writes both of its files. If
// that leaves the home without an origin, it gets a new one.
func (s *Store) UpdateIdentity(ctx context.Context, change func(*Identity)) (Identity, error) {
	unlock, err := s.lockIdentity(ctx, LongWait)
	if err != nil {
		return Identity{}, err
	}
	defer unlock()
	id, _, err := s.Identity()
	if err != nil {
		return id, err
	}
	change(&id)
	if id.Origin == "" {
		id.Origin = RandomID()
	}
	err = s.writeIdentity(identityFile, id)
	if err != nil {
		return id, err
	}
	return id, s.writeIdentity(identityCopy, id)
}

func (s *Store) lockIdentity(ctx context.Context, wait time.Duration) (unlock func(), err error) {
	return fsx.Lock(ctx, s.Path("data", "origin.lock"), wait)
}

func (s *Store) writeIdentity(file string, id Identity) error {
	content, err := json.Marshal(struct {
		Format int `json:"format"`
		Identity
	}{Format, id})
	if err != nil {
		return err
	}
	return fsx.Update(s.Path("data", file), append(content, '\n'))
}

// IndexedUnder reports whether a session's key index was made while the home had
// the given origin. An event from elsewhere cannot make this true.
func (s *Store) IndexedUnder(ref Ref, origin string) bool {
	file, err := fsx.Open(s.IndexPath(ref), os.O_RDONLY)
	if err != nil {
		return false
	}
	defer file.Close()
	return openKeyIndex(file).meta[metaOrigin] == xxhash.Sum64String(origin)
}
