package store

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/internal/textio"
)

// Format is the version of the home's layout that this code reads and writes.
// It covers every file outside state/ that has no version of its own.
const Format = 1

// ErrNewerFormat says that a later release wrote the home.
var ErrNewerFormat = errors.New("written by a newer hookledger; upgrade to use it")

// Origin returns the home's random id, which it creates on first use.
func (s *Store) Origin(ctx context.Context) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.origin != "" {
		return s.origin, nil
	}
	origin, err := s.readOrigin()
	if origin == "" && err == nil {
		origin, err = s.establishOrigin(ctx)
	}
	s.origin = origin
	return origin, err
}

// CheckFormat returns ErrNewerFormat for a home that must be left alone. It
// looks each time, since an upgrade can come while a server runs.
func (s *Store) CheckFormat() error {
	_, err := s.readOrigin()
	return err
}

// readOrigin returns "" if the file is missing or damaged. Every hook calls it,
// so it reads no more of the identity than it needs.
func (s *Store) readOrigin() (string, error) {
	text, err := s.readIdentityText(identityFile)
	if err != nil {
		return "", err
	}
	return s.parseOrigin(text)
}

func (s *Store) parseOrigin(text string) (origin string, err error) {
	if rawjson.Valid(text, 64) != nil {
		return "", nil // damage is repaired, not reported
	}
	for name, value := range rawjson.Members(strings.TrimSpace(text)) {
		if name == "format" && value != strconv.Itoa(Format) {
			return "", fmt.Errorf("%s is in format %.20s, %w", s.home, value, ErrNewerFormat)
		}
		if name == "origin" && value[0] == '"' && len(value) <= 128 {
			origin = rawjson.Unquote(value)
		}
	}
	return origin, nil
}

func (s *Store) readIdentityText(file string) (string, error) {
	content, err := fsx.ReadSmall(s.Path("data", file), 1<<20)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fsx.ErrTooLarge) {
		return "", nil
	}
	return textio.Decode(content), err
}

// establishOrigin writes the identity of a new home, or of one that has lost it.
// A hook has no time to search the ledger, so with no copy it makes a new origin
// and leaves the search to the next command.
func (s *Store) establishOrigin(ctx context.Context) (string, error) {
	// If the lock is stuck, two first hooks may each make an origin. That is harmless.
	unlock, err := s.lockIdentity(ctx, hookWait/2)
	if err == nil {
		defer unlock()
	}
	id, _, err := s.Identity()
	if err != nil {
		return "", err
	}
	if id.Origin == "" {
		id.Origin = RandomID()
	}
	err = s.writeIdentity(identityFile, id)
	if err != nil {
		return "", err
	}
	return id.Origin, nil
}

// RandomID returns 128 bits in hex, from the generator that the system seeds.
func RandomID() string {
	id := binary.BigEndian.AppendUint64(nil, rand.Uint64())
	id = binary.BigEndian.AppendUint64(id, rand.Uint64())
	return hex.EncodeToString(id)
}
