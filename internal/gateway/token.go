package gateway

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hookledger/hookledger/internal/fsx"
)

// tokenPrefix lets the redaction, and other people's secret scanners, know a token.
const tokenPrefix = "hlt_"

// A Right is something that a token allows.
type Right string

// The rights.
const (
	WriteRight   Right = "write"   // send hooks and batches to the gateway
	ReadRight    Right = "read"    // read everyone's events, and the metrics
	MetricsRight Right = "metrics" // read only the metrics
	NATSRight    Right = "nats"    // publish to and read the embedded stream, with no stamp
)

// Rights lists them all.
func Rights() []Right { return []Right{WriteRight, ReadRight, MetricsRight, NATSRight} }

// The reasons why Check turns a secret down.
var (
	ErrUnknownToken = errors.New("the token is not known here")
	ErrRevokedToken = errors.New("the token was revoked")
)

// A Token is all that is known of one, but for its secret.
type Token struct {
	ID        string    `json:"id"`
	User      string    `json:"user"`
	Rights    []Right   `json:"rights"`
	CreatedAt time.Time `json:"created_at"`
	RevokedAt time.Time `json:"revoked_at,omitzero"`
}

// Has reports whether the token has a right.
func (t *Token) Has(r Right) bool {
	return slices.Contains(t.Rights, r) || r == MetricsRight && t.Has(ReadRight)
}

// A storedToken is one element of the file.
type storedToken struct {
	Token
	SHA256 string `json:"sha256"`
}

// A TokenStore is the tokens of one home. It sees another process's change at once,
// and is safe for concurrent use.
//
// It keeps hashes only. A token is 256 random bits, so a plain SHA-256 is as good as a
// slow hash. One that is revoked stays in the file: the stamps on old events still name it.
type TokenStore struct {
	path string

	mu      sync.Mutex
	version fs.FileInfo // of the file that byHash came from
	byHash  map[string]Token
}

// OpenTokens returns the store in a home. It touches no file.
func OpenTokens(homeDir string) *TokenStore {
	return &TokenStore{path: filepath.Join(homeDir, "data", "tokens.json")}
}

// CheckUser reports a name that a token cannot have. A name follows an origin
// and an "@" in the config's trust lists, so it has none itself.
func CheckUser(name string) error {
	const first = "abcdefghijklmnopqrstuvwxyz0123456789"
	wellFormed := name != "" && strings.Contains(first, name[:1]) && strings.Trim(name, first+"._-") == ""
	if !wellFormed || len(name) > 64 || strings.HasPrefix(name, tokenPrefix) {
		return errors.New("a user's name is up to 64 lower-case letters, digits, dots, hyphens and underscores")
	}
	return nil
}

// Create makes a token, and returns its secret, which is kept nowhere.
func (s *TokenStore) Create(ctx context.Context, user string, rights []Right, now time.Time) (t Token, secret string, err error) {
	if err := CheckUser(user); err != nil {
		return t, "", err
	}
	t = Token{User: user, Rights: rights, CreatedAt: now.UTC().Truncate(time.Second)}
	secret = tokenPrefix + randomHex(32)
	err = s.change(ctx, func(all []storedToken) ([]storedToken, error) {
		for t.ID == "" || slices.ContainsFunc(all, func(r storedToken) bool { return r.ID == t.ID }) {
			t.ID = randomHex(4)
		}
		return append(all, storedToken{t, hashSecret(secret)}), nil
	})
	return t, secret, err
}

// Revoke ends the token that has an id or a secret, or else all of a user's. It
// returns those that were still good.
func (s *TokenStore) Revoke(ctx context.Context, name string, now time.Time) (revoked []Token, err error) {
	err = s.change(ctx, func(all []storedToken) ([]storedToken, error) {
		named := func(r storedToken) bool { return r.ID == name || r.SHA256 == hashSecret(name) }
		if !slices.ContainsFunc(all, named) {
			named = func(r storedToken) bool { return r.User == name }
		}
		if !slices.ContainsFunc(all, named) {
			return nil, ErrUnknownToken
		}
		for i := range all {
			if named(all[i]) && all[i].RevokedAt.IsZero() {
				all[i].RevokedAt = now.UTC().Truncate(time.Second)
				revoked = append(revoked, all[i].Token)
			}
		}
		return all, nil
	})
	return revoked, err
}

// List returns every token, the oldest first.
func (s *TokenStore) List() (tokens []Token, err error) {
	all, err := s.read()
	for _, r := range all {
		tokens = append(tokens, r.Token)
	}
	return tokens, err
}

// Check returns the token that has a secret. Any error but ErrUnknownToken and
// ErrRevokedToken says that the file cannot be read, and then no token is good.
func (s *TokenStore) Check(secret string) (Token, error) {
	byHash, err := s.current()
	t, known := byHash[hashSecret(secret)] // its time tells of the hash, and nothing of a secret
	switch {
	case err != nil:
		return Token{}, err
	case !known:
		return Token{}, ErrUnknownToken
	case !t.RevokedAt.IsZero():
		return Token{}, ErrRevokedToken
	}
	return t, nil
}

// Unused reports whether it is certain that no token was ever made.
func (s *TokenStore) Unused() bool {
	byHash, err := s.current()
	return err == nil && len(byHash) == 0
}

// current reads the file again if it has changed. Every change makes it longer,
// so a coarse clock hides none.
func (s *TokenStore) current() (map[string]Token, error) {
	info, err := os.Stat(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.version == nil || s.version.Size() != info.Size() || !s.version.ModTime().Equal(info.ModTime()) {
		all, err := s.read()
		if err != nil {
			return nil, err
		}
		s.version, s.byHash = info, make(map[string]Token, len(all))
		for _, r := range all {
			s.byHash[r.SHA256] = r.Token
		}
	}
	return s.byHash, nil
}

func (s *TokenStore) read() (all []storedToken, err error) {
	content, err := fsx.ReadSmall(s.path, 256<<20)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if json.Unmarshal(content, &all) != nil || slices.ContainsFunc(all, func(r storedToken) bool { return CheckUser(r.User) != nil }) {
		return nil, fmt.Errorf("%s is damaged; restore it, or delete it and create the tokens again", s.path)
	}
	return all, nil
}

func (s *TokenStore) change(ctx context.Context, edit func([]storedToken) ([]storedToken, error)) error {
	unlock, err := fsx.Lock(ctx, strings.TrimSuffix(s.path, ".json")+".lock", time.Minute)
	if err != nil {
		return err
	}
	defer unlock()
	all, err := s.read()
	if err == nil {
		all, err = edit(all)
	}
	if err != nil {
		return err
	}
	content, err := json.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	return fsx.WriteFile(s.path, append(content, '\n'))
}

func hashSecret(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

func randomHex(bytes int) string {
	b := make([]byte, bytes)
	_, _ = rand.Read(b) // it never fails
	return hex.EncodeToString(b)
}
