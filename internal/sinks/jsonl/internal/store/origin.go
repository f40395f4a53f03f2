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

	"github.com/hookledger/hookledger/internal/base/fsx"
	"github.com/hookledger/hookledger/internal/base/jsontext"
	"github.com/hookledger/hookledger/internal/base/textx"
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
	var err error
	if s.origin == "" {
		if s.origin, err = s.readOrigin(); s.origin == "" && err == nil {
			s.origin, err = s.createOrigin(ctx)
		}
	}
	return s.origin, err
}

// CheckFormat returns ErrNewerFormat for a home that must be left alone. It
// looks each time, since an upgrade can come while a server runs.
func (s *Store) CheckFormat() error {
	_, err := s.readOrigin()
	return err
}

// readOrigin returns "" if the file is missing, or too damaged to hold an origin.
// A new one makes the earlier events another home's, which is better than
// recording nothing.
func (s *Store) readOrigin() (origin string, err error) {
	b, err := fsx.ReadSmall(s.Path("data", "origin.json"), 1<<20)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	text := textx.Decode(b)
	if jsontext.Valid(text, 64) != nil {
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !strings.ContainsRune("0123456789abcdef", r) }) {
			if len(word) == 32 { // as RandomID makes them
				return word, nil
			}
		}
		return "", nil
	}
	for name, value := range jsontext.Members(strings.TrimSpace(text)) {
		if name == "format" && value != strconv.Itoa(Format) {
			return "", fmt.Errorf("%s is in format %.20s, %w", s.home, value, ErrNewerFormat)
		}
		if name == "origin" && value[0] == '"' && len(value) <= 128 {
			origin = jsontext.Unquote(value)
		}
	}
	return origin, nil
}

func (s *Store) createOrigin(ctx context.Context) (string, error) {
	// If the lock is stuck, two first hooks may each make an origin. That is harmless.
	if unlock, err := fsx.Lock(ctx, s.Path("data", "origin.lock"), hookWait/2); err == nil {
		defer unlock()
	}
	if origin, err := s.readOrigin(); origin != "" || err != nil {
		return origin, err
	}
	origin := RandomID()
	if err := fsx.WriteFile(s.Path("data", "origin.json"), fmt.Appendf(nil, "{\"format\":%d,\"origin\":%q}\n", Format, origin)); err != nil {
		return "", err
	}
	return origin, nil
}

// RandomID returns 128 bits in hex, from the generator that the system seeds.
func RandomID() string {
	return hex.EncodeToString(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, rand.Uint64()), rand.Uint64()))
}
