package hermes

import (
	"path/filepath"
	"slices"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
)

// Hermes runs a hook only if its allowlist has that very event and command.
var approvalsPath = adapters.Path{"approvals"}

func install(s adapters.Setup) error {
	hooks, allowlist, err := editHooks(s)
	if err != nil {
		return err
	}
	withdraw(allowlist, func(approval map[string]any) bool {
		return approves(approval, hooks.Before.Ours()...) && !approves(approval, hooks.After...)
	})
	acceptsAll := hooks.File.Get("hooks_auto_accept") == true
	for _, h := range hooks.After.Ours() {
		approved := slices.ContainsFunc(approvals(allowlist), func(approval map[string]any) bool { return approves(approval, h) })
		switch {
		case approved:
		case s.Target().Trust:
			allowlist.Append(approvalsPath, `{"event":`+common.Quote(h.Event)+`,"command":`+common.Quote(h.Command())+`}`)
		case !acceptsAll:
			s.NeedsApproval("say yes when Hermes asks in a terminal")
		}
	}
	if s.Target().Model {
		return installPlugin(s, hooks.File)
	}
	return nil
}

func uninstall(s adapters.Setup) error {
	hooks, allowlist, err := editHooks(s)
	if err != nil {
		return err
	}
	withdraw(allowlist, s.RunsHook)
	return uninstallPlugin(s, hooks.File)
}

// editHooks edits the hook file, and opens the allowlist beside it.
func editHooks(s adapters.Setup) (hooks adapters.HookEdit, allowlist adapters.Document, err error) {
	hooks, err = s.EditHooks()
	if err != nil {
		return hooks, nil, err
	}
	path := filepath.Join(filepath.Dir(s.Target().File), "shell-hooks-allowlist.json")
	allowlist, err = s.OpenConfig(path, adapters.JSON, `{"approvals":[]}`)
	return hooks, allowlist, err
}

// approvals lists the allowlist's entries. One that is no object is nil.
func approvals(allowlist adapters.Document) []map[string]any {
	entries, _ := allowlist.Get(approvalsPath...).([]any)
	all := make([]map[string]any, len(entries))
	for i, entry := range entries {
		all[i], _ = entry.(map[string]any)
	}
	return all
}

func approves(approval map[string]any, handlers ...adapters.Handler) bool {
	return slices.ContainsFunc(handlers, func(h adapters.Handler) bool {
		return approval["event"] == h.Event && approval["command"] == h.Command()
	})
}

func withdraw(allowlist adapters.Document, pick func(approval map[string]any) bool) {
	for i, approval := range slices.Backward(approvals(allowlist)) {
		if pick(approval) {
			allowlist.Delete(approvalsPath.To(i))
		}
	}
}
