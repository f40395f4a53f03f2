package rpc

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hookledger/hookledger/internal/procgroup"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/normalize"
)

// answerTimeout is how long Pi has to start, and to answer a command that needs no model.
var answerTimeout = 30 * time.Second

// A command is a line of Pi's stdin.
type command struct {
	Type string `json:"type"`
	ID   string `json:"id,omitempty"`

	Message *string `json:"message,omitempty"`
	Images  []block `json:"images,omitempty"`

	Provider string `json:"provider,omitempty"`
	ModelID  string `json:"modelId,omitempty"`

	// The answer to a dialog.
	Value     string `json:"value,omitempty"`
	Cancelled bool   `json:"cancelled,omitempty"`
}

// A process is a Pi in RPC mode.
type process struct {
	stdin   io.WriteCloser
	writing sync.Mutex
	kill    func()

	done    chan struct{}
	exitErr error // set before done is closed

	mu       sync.Mutex
	lastID   int
	awaited  map[string]chan normalize.Value // responses, by id
	listener func(event normalize.Value)
}

func startProcess(dir string, env []string, args ...string) (*process, error) {
	program, err := exec.LookPath("pi")
	if err != nil {
		return nil, errors.New("pi is not on the PATH; install it with: npm install -g @earendil-works/pi-coding-agent")
	}
	group, err := procgroup.New(procgroup.Detached)
	if err != nil {
		return nil, fmt.Errorf("start pi: %w", err)
	}
	ctx, kill := context.WithCancel(context.Background())
	p := &process{kill: kill, done: make(chan struct{}), awaited: map[string]chan normalize.Value{}}
	stdout, stdoutWriter := io.Pipe()
	var stderr tail
	cmd := exec.CommandContext(ctx, program, append([]string{"--mode", "rpc"}, args...)...)
	cmd.Dir, cmd.Env = dir, env
	cmd.Stdout, cmd.Stderr = stdoutWriter, &stderr
	cmd.WaitDelay = time.Second // a child may hold the streams open
	p.stdin, err = cmd.StdinPipe()
	if err == nil {
		err = group.Start(cmd)
	}
	if err != nil {
		kill()
		group.Close()
		return nil, fmt.Errorf("start pi: %w", err)
	}

	go func() {
		_ = cmd.Wait() // ProcessState tells how it ended
		group.Close()
		_ = stdoutWriter.Close()
	}()
	go func() {
		p.read(stdout)
		p.exitErr = errors.New(textx.Join(": ", fmt.Sprintf("pi exited (%s)", cmd.ProcessState), stderr.String()))
		kill()
		close(p.done)
	}()
	return p, nil
}

// Done implements adapters.Conversation.
func (p *process) Done() <-chan struct{} { return p.done }

// Close gives Pi time to report the session's end, and to stop its own children.
func (p *process) Close() {
	_ = p.stdin.Close() // it may be closed already
	timer := time.AfterFunc(procgroup.Grace, p.kill)
	defer timer.Stop()
	<-p.done
}

// read splits only at "\n": Pi leaves U+2028 in a string as it is.
func (p *process) read(stdout io.Reader) {
	lines := bufio.NewReader(stdout)
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		record, err := normalize.Decode(line)
		if err == nil { // a wrapper script may print lines of its own
			p.deliver(record)
		}
	}
}

func (p *process) deliver(record normalize.Value) {
	p.mu.Lock()
	defer p.mu.Unlock()
	id := record.Get("id").String()
	switch {
	case record.Get("type").String() == "response":
		if response, ok := p.awaited[id]; ok {
			response <- record
			delete(p.awaited, id)
		}
	case isDialog(record) && (p.listener == nil || !isClientCall(record)):
		// Another extension's question, which nobody is there to answer.
		p.write(command{Type: "extension_ui_response", ID: id, Cancelled: true})
	case p.listener != nil:
		p.listener(record)
	}
}

func isDialog(record normalize.Value) bool {
	switch record.Get("method").String() {
	case "select", "confirm", "input", "editor":
		return record.Get("type").String() == "extension_ui_request"
	}
	return false
}

// listen sets who is given the events. The one before it is given no more once it returns.
func (p *process) listen(listener func(event normalize.Value)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.listener = listener
}

// write does not wait, since a Pi that hangs reads nothing. So two commands are in
// order only if the first was answered before the second was written.
func (p *process) write(c command) {
	go func() {
		p.writing.Lock()
		defer p.writing.Unlock()
		_ = json.NewEncoder(p.stdin).Encode(c) // a broken pipe shows as Pi's exit
	}()
}

// send returns where the response will come.
func (p *process) send(c command) <-chan normalize.Value {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastID++
	c.ID = strconv.Itoa(p.lastID)
	response := make(chan normalize.Value, 1)
	p.awaited[c.ID] = response
	p.write(c)
	return response
}

// call returns the data of a command's response. A Pi that gives none in time is killed.
func (p *process) call(ctx context.Context, c command) (normalize.Value, error) {
	select {
	case response := <-p.send(c):
		return response.Get("data"), failureOf(response)
	case <-p.done:
		return normalize.Value{}, p.exitErr
	case <-ctx.Done():
		return normalize.Value{}, ctx.Err()
	case <-time.After(answerTimeout):
		p.kill()
		<-p.done
		return normalize.Value{}, fmt.Errorf("pi did not answer within %s, and was stopped", answerTimeout)
	}
}

func failureOf(response normalize.Value) error {
	if response.Get("success").Bool() {
		return nil
	}
	return fmt.Errorf("pi: %s", response.Get("error").String())
}

// A tail keeps the end of Pi's stderr.
type tail struct{ text string }

func (t *tail) Write(p []byte) (int, error) {
	const kept = 1000
	t.text = textx.Tail(t.text+string(p), kept)
	return len(p), nil
}

// String leaves out the warning that every new session gets.
func (t *tail) String() string {
	var lines []string
	for line := range strings.Lines(t.text) {
		if !strings.Contains(line, "creating a new session with that id") {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return textx.Printable(textx.Join("\n", lines...))
}
