package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/wiring"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/dream"
)

const modelOffer = `With hookledger install --model host, your agents' own models also find the memories that the rules miss.
It is off until you ask, because it spends your own quota, under your provider's terms.`

// planHostModel works out the edit of the config that switches provider = "host" on.
func planHostModel(h *openedHome) (*wiring.SettingsPlan, error) {
	if h.Err != nil {
		return nil, h.Err
	}
	plan, err := wiring.PlanSettings(h.ConfigPath(), func(doc adapters.Document) {
		if h.Model.Provider == config.ProviderHost {
			return
		}
		doc.Set(adapters.Path{"model", "provider"}, `"`+config.ProviderHost+`"`)
		// These were another provider's.
		for _, key := range [...]string{"base_url", "name", "api_key_env", "api_key_file", "insecure", "effort", "max_tokens"} {
			if doc.Get("model", key) != nil {
				doc.Delete(adapters.Path{"model", key})
			}
		}
	})
	if err != nil {
		return nil, err
	}
	_, err = h.Parse(plan.Text)
	return plan, err
}

// switchHostModelOn shows the edit, and makes it if the user agrees.
func (a *app) switchHostModelOn(h *openedHome, plan *wiring.SettingsPlan, apply bool) error {
	if plan.Diff != "" {
		a.say("%s", normalize.Redactor{}.Text(plan.Diff))
		a.say("Your agents' own models will read your turns. That spends your own quota, under your provider's terms.")
		if !apply && !a.confirm("Switch that on?") {
			a.note("the model was not switched on; --apply changes %s", h.ConfigPath())
			return nil
		}
		if err := plan.Apply(); err != nil {
			return err
		}
	}
	hosts := dream.NewHosts(h.Home, &h.Model, a.Adapters)
	var found []string
	for _, host := range hosts.Names() {
		if _, err := hosts.Find(host); err == nil && hosts.Route(host) == host {
			found = append(found, host)
		}
	}
	if len(found) == 0 {
		needed := cmp.Or(h.Model.Host, "one of "+strings.Join(hosts.Names(), ", "))
		a.say("model: on, but no agent that it can ask is on the PATH; it needs %s", needed)
		return nil
	}
	if h.Memory.Mode == config.MemoryFull {
		a.say("model: on, through %s", strings.Join(found, ", "))
	} else {
		a.say("model: on, but it is not asked while memory.mode is %q", h.Memory.Mode)
	}
	if plan.Diff == "" && !apply {
		return nil
	}
	if err := hosts.Remember(); err != nil {
		return fmt.Errorf("record where the agents are: %w", err)
	}
	return nil
}

// offerHostModel tells a user who has no model of the one that they have already.
func (a *app) offerHostModel(h *openedHome, hosts adapters.Registry) {
	hasModel := a.Model != nil || h.Model.Provider != ""
	canAsk := slices.ContainsFunc(hosts, func(host *adapters.Adapter) bool { return host.Model != nil })
	if !hasModel && canAsk && h.Memory.Mode == config.MemoryFull {
		a.say(modelOffer)
	}
}
