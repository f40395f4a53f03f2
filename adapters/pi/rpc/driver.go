// Package rpc drives Pi through its RPC mode, for the live Agent Host Protocol host.
//
// A session is one "pi --mode rpc" with the user's own settings and extensions, and one more:
// bridge.js, which adds the client's tools and wraps the shim that "install" would write.
package rpc

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/pi"
	"github.com/hookledger/hookledger/adapters/wiring"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/normalize"
)

//go:embed bridge.js
var bridge []byte

const agent = "pi"

// Driver is Pi's adapters.Driver.
type Driver struct{}

// Agent implements adapters.Driver.
func (Driver) Agent() (name, title string) { return agent, "Pi" }

// Models asks a Pi of its own, since an extension may provide some.
func (Driver) Models(ctx context.Context, env []string) ([]adapters.OfferedModel, error) {
	env = append(slices.Clone(env), adapters.NestedVariable+"=1")
	p, err := startProcess("", env, "--no-session", "--no-mcp", "--no-approve")
	if err != nil {
		return nil, err
	}
	defer p.Close()
	state, err := p.call(ctx, command{Type: "get_state"})
	if err != nil {
		return nil, err
	}
	available, err := p.call(ctx, command{Type: "get_available_models"})
	if err != nil {
		return nil, err
	}
	var models []adapters.OfferedModel
	for model := range available.Get("models").Elements() {
		offered := offer(model)
		if offered.ID == modelID(state.Get("model")) {
			models = slices.Insert(models, 0, offered)
		} else {
			models = append(models, offered)
		}
	}
	return models, nil
}

func offer(model normalize.Value) adapters.OfferedModel {
	offered := adapters.OfferedModel{
		ID:            modelID(model),
		Name:          model.Get("name", "id").String(),
		ContextTokens: model.Get("contextWindow").Count(),
	}
	for input := range model.Get("input").Elements() {
		offered.TakesImages = offered.TakesImages || input.String() == "image"
	}
	return offered
}

// modelID has the provider too, since several may serve one model.
func modelID(model normalize.Value) string {
	return model.Get("provider").String() + "/" + model.Get("id").String()
}

// Start implements adapters.Driver.
func (Driver) Start(ctx context.Context, l adapters.Launch) (adapters.Conversation, error) {
	bridgeFile := filepath.Join(l.Files, "bridge.js")
	err := errors.Join(
		fsx.Update(bridgeFile, bridge),
		fsx.Update(filepath.Join(l.Files, "recorder.js"), []byte(wiring.Shim(pi.New(), l.Hook))),
	)
	if err != nil {
		return nil, fmt.Errorf("write Pi's extension: %w", err)
	}
	env := append(slices.Clone(l.Env), adapters.DrivenVariable+"="+l.SessionID)
	p, err := startProcess(l.Folder, env, "--session-id", l.SessionID, "--extension", bridgeFile)
	if err != nil {
		return nil, err
	}
	c := &conversation{process: p, launch: l}
	err = c.useModel(ctx, l.Model)
	if err != nil {
		p.Close()
		return nil, err
	}
	return c, nil
}

// useModel also shows that Pi is ready. Unlike Pi's --model, it takes no pattern, and no unknown name.
func (c *conversation) useModel(ctx context.Context, id string) error {
	state, err := c.call(ctx, command{Type: "get_state"})
	if err != nil {
		return err
	}
	c.transcript = state.Get("sessionFile").String()
	if id == "" || id == modelID(state.Get("model")) {
		return nil
	}
	available, err := c.call(ctx, command{Type: "get_available_models"})
	if err != nil {
		return err
	}
	models := slices.Collect(available.Get("models").Elements())
	i := slices.IndexFunc(models, func(model normalize.Value) bool { return modelID(model) == id })
	if i < 0 {
		i = slices.IndexFunc(models, func(model normalize.Value) bool { return model.Get("id").String() == id })
	}
	if i < 0 {
		return fmt.Errorf("pi has no model %q; see pi --list-models", id)
	}
	_, err = c.call(ctx, command{Type: "set_model", Provider: models[i].Get("provider").String(), ModelID: models[i].Get("id").String()})
	return err
}
