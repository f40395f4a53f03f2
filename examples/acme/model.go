package main

import (
	"context"
	"fmt"
	"os/exec"
	"strings"

	"github.com/hookledger/hookledger/projector/model"
)

// A commandModel is a program on the PATH that takes a question on stdin, and
// answers on stdout.
type commandModel string

func (m commandModel) Complete(ctx context.Context, r model.Request) (model.Reply, error) {
	cmd := exec.CommandContext(ctx, string(m))
	cmd.Stdin = strings.NewReader(r.System + "\n\n" + r.Prompt)
	answer, err := cmd.Output()
	if err != nil {
		return model.Reply{}, fmt.Errorf("%s: %w", m, err)
	}
	return model.Reply{Text: string(answer)}, nil
}
