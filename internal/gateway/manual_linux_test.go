package gateway_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/natstest"
)

// Only the address differs from the manual's, and the system trusts the certificate.
func TestTheFiveCommandsWorkAsWritten(t *testing.T) {
	s := newServer(t, "")
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "reference", "team.md"))
	if err != nil {
		t.Fatal(err)
	}
	address := testenv.ReserveAddress(t)
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(
		strings.NewReplacer("ledger.example.com:7480", address, " :7480", " "+address, "hookledger serve --", "exec hookledger serve --").Replace(string(page)), 2)
	shell := func(m *testenv.Machine, script string) *exec.Cmd {
		cmd := exec.Command("sh", "-ec", script)
		cmd.Dir, cmd.Env = m.Dir, append([]string{"SSL_CERT_FILE=" + filepath.Join(s.Home, "cert.pem")}, m.Env...)
		return cmd
	}

	s.certify()
	s.Dir, s.log = s.Home, new(output)
	serve := shell(s.Machine, blocks[0][1])
	serve.Stderr = s.log
	if serve.Start() != nil {
		t.Fatal("sh did not start")
	}
	defer func() { _, _ = serve.Process.Kill(), serve.Wait() }()
	natstest.Eventually(t, "it listens", func() bool { return strings.Contains(s.log.String(), "gateway listening") })
	token, err := os.ReadFile(filepath.Join(s.Dir, "team.token"))
	if err != nil {
		t.Fatal(err)
	}

	unused, used := testenv.New(t), testenv.New(t)
	used.Write(".hookledger/config.toml", `user = "dev"`) // with no newline
	used.Hook(prompt("hello"), "claude")
	for m, want := range map[*testenv.Machine]string{unused: "sent 0 events", used: "sent 1 event"} {
		m.Write("team.token", string(token))
		if out := m.Wait(shell(m, blocks[1][1])); out.Status != 0 || !strings.Contains(out.Stdout, want) {
			t.Errorf("got %+v", out)
		}
	}
	if out := s.Run("show", "s1"); !strings.Contains(out, "hello") {
		t.Errorf("the server shows %s", out)
	}
}
