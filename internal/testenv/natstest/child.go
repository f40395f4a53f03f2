package natstest

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/hookledger/hookledger/internal/testenv"
)

const childVariable = "NATSTEST_CONFIG"

// ServeIfChild turns a test program that a Node started into its server. Call it
// first in TestMain.
func ServeIfChild() {
	path := os.Getenv(childVariable)
	if path == "" {
		return
	}
	options, err := server.ProcessConfigFile(path)
	if err != nil {
		panic(err)
	}
	s, err := server.NewServer(options)
	if err != nil {
		panic(err)
	}
	s.ConfigureLogger()
	s.Start()
	_, _ = io.Copy(io.Discard, os.Stdin) // ends with the test, however that does
	os.Exit(0)
}

// A Node is a server in a process of its own, which can be killed. Its ports
// and files stay the same.
type Node struct {
	Name, URL string

	t      testing.TB
	config string
	cmd    *exec.Cmd
}

// NewNodes returns one server, or a cluster of more. None is started yet.
func NewNodes(t testing.TB, n int) []*Node {
	t.Helper()
	addresses := make([]string, 2*n)
	for i := range addresses {
		addresses[i] = testenv.ReserveAddress(t)
	}
	nodes := make([]*Node, n)
	for i := range nodes {
		dir := t.TempDir()
		node := &Node{Name: fmt.Sprint("n", i), URL: "nats://" + addresses[i], t: t, config: filepath.Join(dir, "server.conf")}
		config := fmt.Sprintf("server_name: %s\nlisten: %s\nlog_file: %q\njetstream { store_dir: %q }\n",
			node.Name, addresses[i], filepath.Join(dir, "log"), dir)
		if n > 1 {
			config += fmt.Sprintf("cluster {\n name: test\n listen: %s\n routes: [nats://%s]\n}\n",
				addresses[n+i], strings.Join(addresses[n:], ", nats://"))
		}
		if err := os.WriteFile(node.config, []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(node.Kill)
		nodes[i] = node
	}
	return nodes
}

// Start starts the server, and waits until it listens.
func (n *Node) Start() {
	n.t.Helper()
	n.cmd = exec.Command(os.Args[0])
	n.cmd.Env = append(os.Environ(), childVariable+"="+n.config)
	_, err := n.cmd.StdinPipe()
	if err == nil {
		err = n.cmd.Start()
	}
	if err != nil {
		n.t.Fatal(err)
	}
	Eventually(n.t, n.Name+" listens", func() bool {
		conn, err := net.DialTimeout("tcp", strings.TrimPrefix(n.URL, "nats://"), time.Second)
		return err == nil && conn.Close() == nil
	})
}

// Kill ends the server with SIGKILL, if it runs.
func (n *Node) Kill() {
	if n.cmd != nil {
		_ = n.cmd.Process.Kill() // it may have died by itself
		_ = n.cmd.Wait()
		n.cmd = nil
	}
}
