package web

import (
	"crypto/rand"
	"slices"
	"sync"
	"time"
)

const (
	signInLifetime = 30 * 24 * time.Hour
	// maxSignIns bounds the memory that one token can take. Past it the oldest ends.
	maxSignIns = 1000
)

// signIns are the browsers that are signed in. A cookie holds only a random id,
// since a browser sends it to every port of a host, and so that it can be ended.
type signIns struct {
	mu      sync.Mutex
	byID    map[string]signIn
	byToken map[string][]string // ids, oldest first
}

type signIn struct {
	token   string
	expires time.Time
}

func newSignIns() *signIns {
	return &signIns{byID: map[string]signIn{}, byToken: map[string][]string{}}
}

// begin returns the id of a new sign-in.
func (s *signIns) begin(token string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	ids := s.byToken[token]
	if len(ids) == maxSignIns {
		delete(s.byID, ids[0])
		ids = ids[1:]
	}
	id := rand.Text()
	s.byID[id] = signIn{token: token, expires: time.Now().Add(signInLifetime)}
	s.byToken[token] = append(ids, id)
	return id
}

// token returns the token that a sign-in was made with, or "" if it has ended.
func (s *signIns) token(id string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	found := s.byID[id]
	if time.Now().After(found.expires) {
		return ""
	}
	return found.token
}

// end ends one sign-in, and leaves its token's others.
func (s *signIns) end(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	found, known := s.byID[id]
	if !known {
		return
	}
	delete(s.byID, id)
	s.byToken[found.token] = slices.DeleteFunc(s.byToken[found.token], func(other string) bool { return other == id })
}
