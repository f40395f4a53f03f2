package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/wiring"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/home"
)

// hostFlags are what install, uninstall and verify share.
type hostFlags struct{ scope, config string }

func (a *app) hostFlags(cmd *cobra.Command, scopeDefault string) *hostFlags {
	f := &hostFlags{}
	cmd.Flags().StringVar(&f.scope, "scope", "",
		"the settings' `SCOPE`: user for your own, or project for the repository's (default: "+scopeDefault+")")
	cmd.Flags().StringVar(&f.config, "config", "", "the `PATH` of the named agent's settings file, if it is not the usual one")
	complete(cmd, "scope", string(wiring.UserScope), string(wiring.ProjectScope))
	cmd.Args = cobra.ArbitraryArgs
	cmd.ValidArgsFunction = cobra.FixedCompletions(a.wirable().Names(), cobra.ShellCompDirectiveNoFileComp)
	return f
}

func (a *app) wirable() adapters.Registry {
	return slices.DeleteFunc(slices.Clone(a.Adapters), func(host *adapters.Adapter) bool { return host.Wiring == nil })
}

func (a *app) wiringOptions(h home.Home) (wiring.Options, error) {
	command, err := wiring.HookCommand(!a.Custom)
	server, _ := wiring.Program() // it fails only if HookCommand has
	place := here()
	return wiring.Options{
		Command: command, Server: server, Project: cmp.Or(place.Worktree, place.Dir), Home: h.Dir,
		User: adapters.User{Home: h.UserHome(), Getenv: a.getenv}, Model: h.Load().Model.Provider == config.ProviderHost,
	}, err
}

// pickHosts returns the agents that are named or, with none, those that are
// found and have the scope.
func (a *app) pickHosts(cmd *cobra.Command, f *hostFlags, names []string) (hosts adapters.Registry, o wiring.Options, err error) {
	scope := wiring.Scope(f.scope)
	switch {
	case scope != "" && scope != wiring.UserScope && scope != wiring.ProjectScope:
		return nil, o, usageError(cmd, fmt.Errorf("--scope is %q; use user or project", f.scope))
	case f.config != "" && len(names) != 1:
		return nil, o, usageError(cmd, errors.New("--config is one agent's settings file; name that agent"))
	}
	for _, name := range names {
		host := a.Adapters.Get(name)
		if host == nil {
			return nil, o, usageError(cmd, unknownName("agent", name, a.wirable().Names()))
		}
		if host.Wiring == nil {
			return nil, o, usageError(cmd, fmt.Errorf("%s has no file to wire; have it run: hookledger hook %[1]s EVENT", host.Name))
		}
		if !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	h, err := a.findHome() // receipts go there, so it must be of this format
	if err == nil {
		o, err = a.wiringOptions(h.Home)
	}
	o.Scope, o.Config = scope, f.config
	if err != nil || len(names) > 0 {
		return hosts, o, err
	}
	return slices.DeleteFunc(a.wirable(), func(host *adapters.Adapter) bool { return !wiring.Found(host, o) }), o, nil
}

func errNoHosts(cmd *cobra.Command) error {
	return fmt.Errorf("found no agent on this machine; name one, as in: %s claude", cmd.CommandPath())
}

// A hostPlan is a plan, and whose it is.
type hostPlan struct {
	host *adapters.Adapter
	*wiring.Plan
}

type planner func(*adapters.Adapter, wiring.Options) (*wiring.Plan, error)

// planHosts goes on past a host that fails, so that one broken file does not
// hold up the rest.
func planHosts(hosts adapters.Registry, o wiring.Options, plan planner) (plans []hostPlan, failures error) {
	for _, host := range hosts {
		p, err := plan(host, o)
		switch {
		case errors.Is(err, wiring.ErrTemporary):
			return nil, err
		case err != nil:
			failures = errors.Join(failures, fmt.Errorf("%s: %w", host.Name, err))
		default:
			plans = append(plans, hostPlan{host, p})
		}
	}
	return plans, failures
}

// removeCopies removes the copies of settings that are of no more use, and may hold keys.
func (a *app) removeCopies() error {
	h, err := a.findHome()
	if err != nil {
		return err
	}
	return errors.Join(wiring.RemoveCopies(h.Dir), h.DropOldConfig())
}
