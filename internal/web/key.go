package web

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"sync/atomic"
)

// A Key is the one token of a local page. It lasts as long as the process.
type Key struct {
	Token string
	// Code stands for the token once. It is for a browser's command line, which
	// every user of the machine can read.
	Code  string
	spent atomic.Bool
}

// NewKey returns a random key.
func NewKey() *Key { return &Key{Token: rand.Text(), Code: rand.Text()} }

// Check implements Gate.Check.
func (k *Key) Check(token string) error {
	if subtle.ConstantTimeCompare([]byte(token), []byte(k.Token)) == 0 {
		return errors.New("that is not this run's token")
	}
	return nil
}

// Exchange implements Gate.Exchange.
func (k *Key) Exchange(code string) string {
	if subtle.ConstantTimeCompare([]byte(code), []byte(k.Code)) == 0 || k.spent.Swap(true) {
		return ""
	}
	return k.Token
}
