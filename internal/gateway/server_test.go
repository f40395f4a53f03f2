package gateway_test

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	natsgo "github.com/nats-io/nats.go"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/gateway"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/natstest"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// Each of these is refused before anything listens, or names a port that is ours.
func TestUnsafeOrImpossibleSettingsAreRefusedInOneLine(t *testing.T) {
	testenv.Slow(t)
	s := newServer(t, "")
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	refused := func(flags, want string) {
		t.Helper()
		out := s.Try(append([]string{"serve", "--listen", "127.0.0.1:0"}, strings.Fields(flags)...)...)
		status := 2 // a mistake in the arguments, unless only trying them shows it
		if slices.Contains([]string{"cert.pem", "choose another address", "address already in use", "another serve is running"}, want) {
			status = 1
		}
		if out.Status != status || !strings.Contains(out.Stderr, want) || strings.Count(out.Stderr, "\n") != 1 {
			t.Errorf("serve %s: %+v", flags, out)
		}
	}
	for flags, want := range map[string]string{
		"--listen 192.0.2.1:0": "unencrypted",
		"--listen 7480":        "not an address",
		"--nats-listen 127.0.0.1:0 --nats-url nats://x:1": "give one of them",
		"--nats-listen 127.0.0.1:nats":                    "has no port",
		"--nats-url http://x":                             "nats://HOST:PORT",
		"--tls-cert cert.pem":                             "go together",
		"--tls-cert cert.pem --tls-key key.pem":           "cert.pem",
		"--listen " + taken.Addr().String():               "choose another address",
		"--nats-listen " + taken.Addr().String():          "address already in use",
	} {
		refused(flags, want)
	}
	s.token("ops", "nats")
	refused("--nats-listen 192.0.2.1:0", "unencrypted")
	s.start()
	s.awaitLog("with no port")
	refused("", "another serve is running")
}

// certify writes a new self-signed certificate, and returns the settings that trust it.
func (s *server) certify() *tls.Config {
	public, private, _ := ed25519.GenerateKey(nil) // it never fails
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	cert, badCert := x509.CreateCertificate(rand.Reader, template, template, public, private)
	key, badKey := x509.MarshalPKCS8PrivateKey(private)
	if err := errors.Join(badCert, badKey); err != nil {
		s.t.Fatal(err)
	}
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})
	s.Write(".hookledger/cert.pem", string(text))
	s.Write(".hookledger/key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(text)
	s.client.Transport.(*http.Transport).TLSClientConfig = &tls.Config{RootCAs: roots}
	return &tls.Config{RootCAs: roots}
}

func TestALaptopForwardsOverTLSThroughARenewal(t *testing.T) {
	testenv.Slow(t)
	s := newServer(t, "[serve]\ntls_cert = \"cert.pem\"\ntls_key = \"key.pem\"\nnats_listen = \"127.0.0.1:0\"")
	s.certify()
	token := s.token("dev", "write,nats")
	s.start()
	s.want(s.ask("GET /healthz", "", ""), http.StatusOK, "ok")
	natstest.Connect(t, s.natsURL, natsgo.Token(token), natsgo.Secure(s.certify()))
	s.want(s.ask("GET /healthz", "", ""), http.StatusOK, "ok")

	laptop := testenv.New(t)
	laptop.Write(".hookledger/team.token", token+"\n")
	laptop.Write(".hookledger/config.toml", fmt.Sprintf("[[sinks]]\nurl = %q\nsince = \"all\"\ntoken_file = \"team.token\"\ntls_ca = %q", s.url+"/v1/events", s.Home+"/cert.pem"))
	laptop.Run("import", "--agent", "codex", testenv.CapturePath("codex", "events.jsonl"))
	laptop.Run("sync")
	sent, got := laptop.Events(), s.Events()
	for i := range sent {
		if len(got) != len(sent) || got[i].IdempotencyKey != sent[i].IdempotencyKey || got[i].Seq != sent[i].Seq {
			t.Fatalf("the server has %d of %d events, or differs at %d", len(got), len(sent), i)
		}
	}

	s.Run("token", "revoke", token)
	laptop.Hook(prompt("late"), "claude")
	if out := laptop.Try("sync"); out.Status == 0 || !strings.Contains(out.Stderr, "the token was revoked") || strings.Contains(out.Stderr+laptop.Run("config", "show"), token) {
		t.Errorf("sync: %+v", out)
	}
	s.stop()
}

func TestThePageNeedsTheReadRight(t *testing.T) {
	s := newServer(t, "")
	ledger, err := jsonl.Open(s.Home, jsonl.Options{})
	if err != nil {
		t.Fatal(err)
	}
	urls, ended := make(chan string, 1), make(chan error, 1)
	idle := func(context.Context) error { return nil }
	inProcess := gateway.Server{
		Home: home.Home{Dir: s.Home, Getenv: func(string) string { return "" }}, Serve: config.Default().Serve, Ledger: ledger,
		Project: idle, Forward: idle, Sync: idle, Warn: func(err error) { t.Error(err) },
		Page: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "page ", r.URL.Path) }),
		Say: func(line string) {
			if url, ok := strings.CutPrefix(line, "gateway listening on "); ok {
				urls <- url
			}
		},
	}
	inProcess.Serve.Listen = "127.0.0.1:0"
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() { ended <- inProcess.Run(ctx) }()
	select {
	case s.url = <-urls:
	case err := <-ended:
		t.Fatal(err)
	}
	reader := s.token("lead", "read")
	s.want(s.ask("GET /sessions/1", "", ""), http.StatusUnauthorized, "no token")
	s.want(s.ask("GET /sessions/1", s.token("dev", "write"), ""), http.StatusForbidden, "read right")
	s.want(s.ask("GET /sessions/1", reader, ""), http.StatusOK, "page /sessions/1")
	s.want(s.ask("GET /v1/later", reader, ""), http.StatusNotFound, "no such route")
	cancel()
	if err := <-ended; err != nil {
		t.Error(err)
	}
}
