package dream

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/projector/model"
)

func TestSecretsPassNeitherWay(t *testing.T) {
	const secrets = "plain-looking-key password=hunter2hunter2"
	env := map[string]string{"HOOKLEDGER_HOME": t.TempDir(), "KEY": "plain-looking-key"}
	h, err := home.Find(func(name string) string { return env[name] })
	if err != nil {
		t.Fatal(err)
	}
	settings := &home.Settings{Config: config.Default()}
	settings.Model.Provider, settings.Model.APIKeyEnv = config.ProviderAnthropic, "KEY"
	g := NewGuard(h, settings, nil, nil)
	var (
		sent    string
		failure error
	)
	g.Model = model.Func(func(_ context.Context, request model.Request) (model.Reply, error) {
		sent = request.Prompt
		return model.Reply{Text: secrets}, failure
	})
	reply, _ := g.Complete(t.Context(), model.Request{Prompt: secrets})
	failure = errors.New(secrets)
	_, err = g.Complete(t.Context(), model.Request{Prompt: secrets})
	for _, text := range []string{sent, reply.Text, err.Error()} {
		if strings.Count(text, "[REDACTED:") != 2 {
			t.Errorf("%q is not redacted", text)
		}
	}
}
