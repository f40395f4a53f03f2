package model

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/procgroup"
	"github.com/hookledger/hookledger/internal/textx"
)

// maxOutput bounds each stream of a host. A list of its models can take a few MiB.
const maxOutput = 32 << 20

var errTooMuchOutput = fmt.Errorf("it printed over %d MiB", maxOutput>>20)

// A hostProcess says how a host's program is started for one call.
type hostProcess struct {
	program, dir string
	env          []string
}

// run waits until the program exits, is stopped or runs out of time. Whatever it
// has started then ends with it.
func (p hostProcess) run(ctx context.Context, c adapters.HostCommand) adapters.HostOutput {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	group, err := procgroup.New(procgroup.Attached)
	if err != nil {
		return adapters.HostOutput{Err: err}
	}
	defer group.Close()

	var oneAtATime sync.Mutex
	stdout := &stream{stopAt: c.StopAt, stop: stop, mu: &oneAtATime}
	stderr := &stream{stopAt: c.StopAt, stop: stop, mu: &oneAtATime}
	cmd := exec.CommandContext(ctx, p.program, c.Args...)
	cmd.Dir, cmd.Env = p.dir, slices.Concat(p.env, c.Env)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.Stdin), stdout, stderr
	cmd.Cancel = group.Terminate
	cmd.WaitDelay = procgroup.Grace // also for a child that it left behind to close its streams
	err = group.Start(cmd)
	if err == nil {
		err = cmd.Wait()
	}

	out := adapters.HostOutput{Stdout: stdout.text.String(), Stderr: stderr.text.String()}
	switch {
	case ctx.Err() != nil:
		out.Err = context.Cause(ctx)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		const shown = 200
		out.Err = errors.New(textx.Join(": ", err.Error(), textx.Tail(strings.TrimSpace(out.Stderr), shown)))
	}
	return out
}

// A stream collects a host's output, and stops the host at a line that asks for that.
type stream struct {
	text   bytes.Buffer
	seen   int // bytes of whole lines that stopAt was shown
	stopAt func(line string) bool
	stop   context.CancelCauseFunc
	mu     *sync.Mutex // held round stopAt, which both streams call
}

func (s *stream) Write(p []byte) (int, error) {
	if s.text.Len()+len(p) > maxOutput {
		s.stop(errTooMuchOutput)
		return 0, errTooMuchOutput
	}
	s.text.Write(p)
	lastNewline := bytes.LastIndexByte(p, '\n')
	if s.stopAt == nil || lastNewline < 0 {
		return len(p), nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	end := s.text.Len() - len(p) + lastNewline + 1
	for line := range bytes.Lines(s.text.Bytes()[s.seen:end]) {
		if s.stopAt(string(line)) {
			s.stop(errors.New("it was stopped after a failure"))
		}
	}
	s.seen = end
	return len(p), nil
}
