package docs

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/natstest"
)

// A user types one example, with real things in the place of its stand-ins.
type user struct {
	*testenv.Machine
	t       *testing.T
	swaps   []string // pairs of a stand-in and the real thing
	servers []string // the addresses of the servers that the test started
}

// userFor gives an example a home, and whatever else its words take for granted.
func (h *filledHome) userFor(t *testing.T, e example) *user {
	u := &user{Machine: h.clone(t), t: t}
	text := strings.Join(e.lines, "\n")
	has := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(text) }
	u.swap("go run ./cmd/hookledger", "hookledger")
	u.swap("/mnt/", u.UserHome+"/mnt/")
	u.swap(" || true", "")
	for _, listen := range []string{"-listen :7480", "-listen 127.0.0.1:9000", "-listen 127.0.0.1:4222"} {
		u.swap(listen, "-listen "+anyPort)
	}
	if has(`skills`) {
		u.swap("3fa2", h.skill)
	} else {
		u.swap("3fa2", h.memory)
	}
	if has(`dream undo`) {
		u.swap("9c1e", firstID(t, u.Run("dream", "--force", "--json")))
	}
	if has(`token revoke 3f9a01c2`) {
		u.Run("token", "create", "lead")
		u.swap("3f9a01c2", firstID(t, u.Run("token", "list", "--json")))
		u.Run("token", "create", "dev")
	}
	if has(`hookledger continue`) {
		u.installAgents("claude", "codex")
	}
	if has(`hookledger blame|--commit`) {
		u.writeCart()
	}
	if has(`hookledger restore`) {
		u.loseWork()
	}
	if has(`doctor|verify|uninstall`) {
		u.Run("install", "--apply", "--trust")
	}
	if has(`cert\.pem|tls://|https://`) {
		certificate := u.certify()
		if has(`tls://`) {
			u.startNATS("tls", func(o *server.Options) { o.TLSConfig, o.TLSTimeout = certificate, 60 }, "tls://nats.example.com:4222", "tls://nats.example.com")
		}
	}
	if has(`nats://`) {
		url := u.startNATS("nats", func(*server.Options) {}, "nats://127.0.0.1:4222")
		if has(`hookledger sync`) {
			u.Write(".hookledger/config.toml", fmt.Sprintf("[[sinks]]\nurl = %q\nsince = \"all\"\n", url))
		}
	}
	if has(`team\.creds`) {
		u.writeCredentials()
	}
	if has(`ledger\.example\.com`) {
		u.startGateway(h)
	}
	return u
}

func (u *user) swap(standIn, actual string) { u.swaps = append(u.swaps, standIn, actual) }

// installAgents puts programs on the PATH that stand in for agents. Each fails if it is given nothing.
func (u *user) installAgents(names ...string) {
	for _, name := range names {
		testenv.WriteProgram(u.t, filepath.Join(u.UserHome, "bin", name), "#!/bin/sh\n[ -n \"$1\" ]\n")
	}
	u.swap("hookledger continue", "PATH=$HOME/bin:$PATH hookledger continue")
}

// certify writes the standard library's test certificate, and makes the user trust it.
func (u *user) certify() *tls.Config {
	s := httptest.NewTLSServer(nil)
	s.Close()
	key, err := x509.MarshalPKCS8PrivateKey(s.TLS.Certificates[0].PrivateKey)
	u.must(err)
	u.Write("shop/key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	path := u.Write("shop/cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw})))
	u.Env = append(u.Env, "SSL_CERT_FILE="+path, "CURL_CA_BUNDLE="+path)
	return &tls.Config{Certificates: s.TLS.Certificates}
}

// startNATS starts a server whose stream has events in it.
func (u *user) startNATS(scheme string, change func(*server.Options), standIns ...string) (url string) {
	address := natstest.Start(u.t, change).Addr().String()
	u.servers, url = append(u.servers, address), scheme+"://"+address
	for _, standIn := range standIns {
		u.swap(standIn, url)
	}
	u.Run("replay", "--to", url)
	return url
}

func (u *user) writeCredentials() {
	account, err := nkeys.CreateAccount()
	u.must(err)
	keys, err := nkeys.CreateUser()
	u.must(err)
	public, _ := keys.PublicKey() // a new pair has both
	seed, _ := keys.Seed()
	claims, err := jwt.NewUserClaims(public).Encode(account)
	u.must(err)
	file, err := jwt.FormatUserConfig(claims, seed)
	u.must(err)
	u.Write("shop/team.creds", string(file))
}

func (u *user) startGateway(h *filledHome) {
	team := &user{Machine: h.clone(u.t), t: u.t}
	team.certify()
	token := team.Run("token", "create", "dev")
	said, stop := team.start("hookledger serve --tls-cert cert.pem --tls-key key.pem --listen "+anyPort, gatewayListens)
	u.t.Cleanup(stop)
	u.servers = append(u.servers, said[1])
	u.swap("ledger.example.com:7480", said[1])
	u.Write("shop/team.token", token)
	u.Env = append(u.Env, "HOOKLEDGER_TOKEN="+strings.TrimSpace(token))
}

func (u *user) must(err error) {
	u.t.Helper()
	if err != nil {
		u.t.Fatal(err)
	}
}

const anyPort = "127.0.0.1:0"

var gatewayListens = regexp.MustCompile(`gateway listening.*?(127\.0\.0\.1:\d+)`)

// lasting lists the commands that run until they are stopped, and what each says once it works.
var lasting = []struct{ command, ready *regexp.Regexp }{
	{regexp.MustCompile(`^hookledger serve\b`), gatewayListens},
	{regexp.MustCompile(`^hookledger (ui\b|demo .*--ui)`), regexp.MustCompile(`http://127\.0\.0\.1:\d+`)},
	{regexp.MustCompile(`^hookledger ahp\b`), regexp.MustCompile(`ws://127\.0\.0\.1:\d+/\?tkn=hlt_\w+`)},
	{regexp.MustCompile(`^hookledger events .*--follow`), regexp.MustCompile(`tool\.before`)},
	{regexp.MustCompile(`^hookledger consume\b`), regexp.MustCompile(`consuming from`)},
}

// otherPrograms stand in for the programs that examples pipe to or from. Each fails if it is given nothing.
const otherPrograms = `set -o pipefail
codex() { [ -n "$1" ]; }
gh() { [ -n "$(cat)" ]; }
opencode() { cat opencode.export; }
`

func (u *user) shell(script string) *exec.Cmd {
	cmd := exec.Command("bash", "-ec", otherPrograms+script)
	cmd.Dir, cmd.Env = u.Dir, u.Env
	return cmd
}

// run types a line, requires it to work, and returns what it printed.
func (u *user) run(shown string) string {
	line := strings.NewReplacer(u.swaps...).Replace(shown)
	if regexp.MustCompile(`^hookledger (serve\b|ui\b|ahp\b|demo .*--ui)`).MatchString(line) && !strings.Contains(line, " --listen ") {
		line += " --listen " + anyPort
	}
	if place := foreign(line, u.UserHome, u.servers); place != "" {
		u.t.Fatalf("%s\nwas not run, since %s is not the test's own; give it a stand-in in userFor, or a reason in notRun", shown, place)
	}
	for _, l := range lasting {
		if l.command.MatchString(line) && !strings.Contains(line, "--until-idle") {
			_, stop := u.start(line, l.ready)
			stop()
			return ""
		}
	}
	cmd, want := u.shell(line), 0
	switch {
	case strings.HasPrefix(line, "hookledger veto check"): // every example is of a denial
		want = 1
	case strings.Contains(line, "--text -"):
		cmd.Stdin = strings.NewReader("Fix the migration\n")
	case strings.Contains(line, "@-"):
		cmd.Stdin = strings.NewReader(`{"hook_event_name":"UserPromptSubmit","session_id":"s1","prompt":"hello"}`)
	}
	out := u.Wait(cmd)
	// A hook exits 0 whatever happens, and logs what went wrong.
	logged, _ := os.ReadFile(filepath.Join(u.Home, "data", "errors.log"))
	if out.Status != want || len(logged) > 0 || want != 0 && !strings.Contains(out.Stdout, "deny") {
		u.t.Errorf("%s\nexit %d, want %d\n%s%s%s", line, out.Status, want, out.Stdout, out.Stderr, logged)
	}
	return out.Stdout + out.Stderr
}

// start runs a line until its output matches ready. Stop interrupts it, and requires a clean exit.
func (u *user) start(line string, ready *regexp.Regexp) (said []string, stop func()) {
	log, err := os.Create(filepath.Join(u.t.TempDir(), "output"))
	u.must(err)
	defer log.Close()
	cmd := u.shell("exec " + line)
	cmd.Stdout, cmd.Stderr = log, log
	u.must(cmd.Start())
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	limit := time.AfterFunc(2*time.Minute, func() { _ = cmd.Process.Kill() })
	for ; said == nil; said = ready.FindStringSubmatch(read(u.t, log.Name())) {
		select {
		case err := <-ended:
			u.t.Fatalf("%s\nended (%v) before it said %s:\n%s", line, err, ready, read(u.t, log.Name()))
		case <-time.After(10 * time.Millisecond):
		}
	}
	return said, func() {
		defer limit.Stop()
		_ = cmd.Process.Signal(syscall.SIGINT)
		if err := <-ended; err != nil {
			u.t.Errorf("%s\n%v\n%s", line, err, read(u.t, log.Name()))
		}
	}
}

var (
	// An address is what follows a scheme or a flag that takes one, or has the look of one.
	address = regexp.MustCompile(`\w+://([^\s"'/]*)|--(?:from|to|nats-url|listen|nats-listen)[ =]([^\s/]+)(?:\s|$)|\s((?:[\w.-]*:\d+|[\w.-]+\.(?:com|org|net|io)|localhost|\d+(?:\.\d+){3})(?:\s|$))`)
	path    = regexp.MustCompile(`(?:[\s"'=<>]|file://)(/[^\s"']*)`)
)

// foreign returns the first address or absolute path in a line that is not the test's own.
func foreign(line, home string, servers []string) string {
	for _, m := range address.FindAllStringSubmatch(line, -1) {
		if name := strings.TrimSpace(m[1] + m[2] + m[3]); !strings.HasPrefix(m[0], "file://") && name != anyPort && !slices.Contains(servers, name) {
			return name
		}
	}
	for _, m := range path.FindAllStringSubmatch(line, -1) {
		if !strings.HasPrefix(m[1], home+"/") {
			return m[1]
		}
	}
	return ""
}

func TestOnlyTheTestsOwnPlacesAreNamed(t *testing.T) {
	for line, want := range map[string]string{
		"hookledger consume --from nats://127.0.0.1:5000": "",
		"hookledger restore a.js --copy 47280708":         "",
		"curl 192.0.2.1":                                       "192.0.2.1",
		"hookledger serve --listen 127.0.0.1:0":                "",
		"hookledger replay --to file:///scratch/backup":        "",
		"hookledger consume --from nats://127.0.0.1:4222":      "127.0.0.1:4222",
		"hookledger consume --from tls://other.example --json": "other.example",
		"hookledger consume --from other":                      "other",
		"hookledger serve --listen :7480":                      ":7480",
		"curl example.com":                                     "example.com",
		"hookledger replay --to file:///srv/backup":            "/srv/backup",
		"hookledger events >/srv/all":                          "/srv/all",
	} {
		if got := foreign(line, "/scratch", []string{"127.0.0.1:5000"}); got != want {
			t.Errorf("foreign(%q) = %q; want %q", line, got, want)
		}
	}
}
