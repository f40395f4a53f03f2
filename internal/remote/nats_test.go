package remote_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/remote"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/natstest"
	"github.com/hookledger/hookledger/sinks/sinktest"
)

const natsSecret = "hunter22x"

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A keyring is a folder of credentials, named as a config would name them.
type keyring struct {
	t   *testing.T
	dir string
}

func (k keyring) write(name string, content []byte) string {
	if err := os.WriteFile(filepath.Join(k.dir, name), content, 0o600); err != nil {
		k.t.Fatal(err)
	}
	return name
}

// resaved returns credentials whose files have been through an editor.
func (k keyring) resaved(c config.Credentials, form string) config.Credentials {
	for _, file := range []*string{&c.TokenFile, &c.PasswordFile, &c.NkeyFile, &c.CredsFile, &c.TLSCA, &c.TLSCert, &c.TLSKey} {
		if *file != "" {
			*file = k.write(*file+"."+form, []byte(testenv.Saved(string(sure(os.ReadFile(filepath.Join(k.dir, *file)))))[form]))
		}
	}
	return c
}

// certificate writes a self-signed certificate for 127.0.0.1, and its key.
func (k keyring) certificate(name string) (pair tls.Certificate, files config.Credentials) {
	key := sure(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	cert := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: sure(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))})
	private := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: sure(x509.MarshalPKCS8PrivateKey(key))})
	return sure(tls.X509KeyPair(cert, private)), config.Credentials{TLSCert: k.write(name+".pem", cert), TLSKey: k.write(name+".key", private)}
}

// creds writes a credentials file for a new user of an account.
func (k keyring) creds(name string, account nkeys.KeyPair) config.Credentials {
	user := sure(nkeys.CreateUser())
	token := sure(jwt.NewUserClaims(sure(user.PublicKey())).Encode(account))
	return config.Credentials{CredsFile: k.write(name, sure(jwt.FormatUserConfig(token, sure(user.Seed()))))}
}

// operatorMode returns options that let in the users of one account.
func operatorMode(t *testing.T, account nkeys.KeyPair) func(*server.Options) {
	operator, system, resolver := sure(nkeys.CreateOperator()), sure(nkeys.CreateAccount()), &server.MemAccResolver{}
	for _, key := range []nkeys.KeyPair{account, system} {
		claims := jwt.NewAccountClaims(sure(key.PublicKey()))
		if key == account {
			claims.Limits.JetStreamLimits = jwt.JetStreamLimits{DiskStorage: -1, MemoryStorage: -1, Streams: -1, Consumer: -1}
		}
		if err := resolver.Store(claims.Subject, sure(claims.Encode(operator))); err != nil {
			t.Fatal(err)
		}
	}
	return func(o *server.Options) {
		o.TrustedKeys, o.AccountResolver, o.SystemAccount = []string{sure(operator.PublicKey())}, resolver, sure(system.PublicKey())
	}
}

func TestEachWayToAuthenticateToNATS(t *testing.T) {
	k := keyring{t, t.TempDir()}
	env := map[string]string{"RIGHT": natsSecret, "WRONG": natsSecret + "2"}
	opener := remote.Opener{Dir: k.dir, Home: home.Home{Getenv: func(name string) string { return env[name] }}}
	secretFile := k.write("secret", []byte(natsSecret+"\n"))
	user, stranger, account := sure(nkeys.CreateUser()), sure(nkeys.CreateUser()), sure(nkeys.CreateAccount())
	serverPair, serverFiles := k.certificate("server")
	clientPair, client := k.certificate("client")
	_, impostor := k.certificate("impostor")
	client.TLSCA, impostor.TLSCA = serverFiles.TLSCert, serverFiles.TLSCert
	clients := x509.NewCertPool()
	clients.AddCert(clientPair.Leaf)

	// A way in is credentials, or what stands before the host in the URL.
	type ways []any
	for name, c := range map[string]struct {
		server       func(*server.Options)
		right, wrong ways
	}{
		"token": {
			func(o *server.Options) { o.Authorization = natsSecret },
			ways{config.Credentials{TokenEnv: "RIGHT"}, config.Credentials{TokenFile: secretFile}, natsSecret + "@"},
			ways{"", config.Credentials{TokenEnv: "WRONG"}, config.Credentials{TokenEnv: "UNSET"}, config.Credentials{TokenEnv: natsSecret}, natsSecret + "2@"},
		},
		"user": {
			func(o *server.Options) { o.Username, o.Password = "dev", natsSecret },
			ways{config.Credentials{User: "dev", PasswordEnv: "RIGHT"}, config.Credentials{User: "dev", PasswordFile: secretFile}, "dev:" + natsSecret + "@"},
			ways{config.Credentials{User: "dev", PasswordEnv: "WRONG"}, "eve:" + natsSecret + "@", "dev:" + natsSecret + "%zz@", "dev:" + natsSecret + "/,x@"},
		},
		"nkey": {
			func(o *server.Options) { o.Nkeys = []*server.NkeyUser{{Nkey: sure(user.PublicKey())}} },
			ways{config.Credentials{NkeyFile: k.write("user.nk", sure(user.Seed()))}},
			ways{config.Credentials{NkeyFile: k.write("stranger.nk", sure(stranger.Seed()))}, config.Credentials{NkeyFile: secretFile}},
		},
		"credentials file": {
			operatorMode(t, account),
			ways{k.creds("user.creds", account)},
			ways{k.creds("stranger.creds", sure(nkeys.CreateAccount())), config.Credentials{CredsFile: secretFile}},
		},
		"mutual TLS": {
			func(o *server.Options) {
				o.TLSVerify, o.TLSTimeout = true, 60
				o.TLSConfig = &tls.Config{Certificates: []tls.Certificate{serverPair}, ClientCAs: clients, ClientAuth: tls.RequireAndVerifyClientCert}
			},
			ways{client},
			ways{impostor, config.Credentials{TLSCA: client.TLSCA}, config.Credentials{TLSCert: client.TLSCert, TLSKey: client.TLSKey}, config.Credentials{TLSCA: secretFile}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			address := natstest.Start(t, c.server).Addr().String()
			try := func(way any) error {
				userInfo, _ := way.(string)
				sink := config.Sink{URL: config.NewURL("nats://" + userInfo + address)}
				sink.Credentials, _ = way.(config.Credentials)
				to, err := opener.Open(t.Context(), &sink)
				if err == nil {
					defer to.Close()
					_, err = to.Append(t.Context(), []envelope.HookEventEnvelope{sinktest.Sample("s", 1)})
				}
				return err
			}
			for _, way := range c.right {
				if err := try(way); err != nil {
					t.Errorf("%+v: %v", way, err)
				}
			}
			for _, way := range c.right {
				for form := range testenv.Saved("") {
					if files, ok := way.(config.Credentials); ok && files.TokenEnv+files.PasswordEnv == "" {
						if err := try(k.resaved(files, form)); err != nil {
							t.Errorf("%+v, saved with %s: %v", way, form, err)
						}
					}
				}
			}
			for _, way := range c.wrong {
				if err := try(way); err == nil || strings.Contains(err.Error(), natsSecret) {
					t.Errorf("%+v: %v; want a refusal without the secret", way, err)
				}
			}
		})
	}
}
