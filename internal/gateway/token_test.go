package gateway_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/gateway"
	"github.com/hookledger/hookledger/normalize"
)

func create(t *testing.T, home, user string) (gateway.Token, string) {
	created, secret, err := gateway.OpenTokens(home).Create(t.Context(), user, []gateway.Right{gateway.WriteRight}, time.Now())
	if err != nil {
		t.Error(err)
	}
	return created, secret
}

func TestAnotherProcessSeesEachChangeAtOnce(t *testing.T) {
	home := t.TempDir()
	server := gateway.OpenTokens(home)
	if !server.Unused() {
		t.Error("a new home has tokens")
	}
	_, other := create(t, home, "other")
	for _, by := range []string{"id", "secret", "user"} {
		created, secret := create(t, home, "dev")
		if got, err := server.Check(secret); err != nil || got.ID != created.ID || !got.Has(gateway.WriteRight) || got.Has(gateway.ReadRight) || got.Has(gateway.MetricsRight) {
			t.Fatalf("Check = %+v, %v", got, err)
		}
		name := map[string]string{"id": created.ID, "secret": secret, "user": "dev"}[by]
		if revoked, err := gateway.OpenTokens(home).Revoke(t.Context(), name, time.Now()); err != nil || len(revoked) != 1 {
			t.Errorf("Revoke by %s = %v, %v", by, revoked, err)
		}
		if _, err := server.Check(secret); !errors.Is(err, gateway.ErrRevokedToken) {
			t.Errorf("after Revoke by %s: %v", by, err)
		}
	}
	if _, err := server.Check(other); err != nil {
		t.Errorf("another user's token: %v", err)
	}
	if _, err := server.Revoke(t.Context(), "nobody", time.Now()); !errors.Is(err, gateway.ErrUnknownToken) {
		t.Errorf("Revoke = %v", err)
	}
}

func TestTokensMadeAtOnceAreAllKeptAndOnlyAsHashes(t *testing.T) {
	home, secrets := t.TempDir(), make([]string, 8)
	var makers sync.WaitGroup
	for i := range secrets {
		makers.Go(func() { _, secrets[i] = create(t, home, "dev") })
	}
	makers.Wait()
	file, err := os.ReadFile(filepath.Join(home, "data", "tokens.json"))
	if err != nil {
		t.Fatal(err)
	}
	for _, secret := range secrets {
		if _, err := gateway.OpenTokens(home).Check(secret); err != nil || strings.Contains(string(file), secret[4:20]) {
			t.Errorf("Check: %v, in %s", err, file)
		}
		if got := (normalize.Redactor{}).Text("try " + secret); got != "try [REDACTED:hookledger-token]" {
			t.Errorf("redacted: %s", got)
		}
	}
}

func TestADamagedFileLetsNobodyIn(t *testing.T) {
	home := t.TempDir()
	_, secret := create(t, home, "dev")
	store := gateway.OpenTokens(home)
	if _, err := store.Check(secret); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(home, "data", "tokens.json"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := store.Check(secret); err == nil || !strings.Contains(err.Error(), "damaged") || store.Unused() {
		t.Errorf("Check: %v; Unused: %v", err, store.Unused())
	}
}

func TestUserNames(t *testing.T) {
	for name, ok := range map[string]bool{
		"dev": true, "ci-2.linux_x": true, "": false, "Dev": false, "a@b": false, "a b": false, "-a": false, "a\n": false, "é": false, strings.Repeat("a", 65): false,
	} {
		if err := gateway.CheckUser(name); (err == nil) != ok {
			t.Errorf("CheckUser(%q) = %v", name, err)
		}
	}
}
