package codex

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/internal/fsx"
)

// Codex runs a handler only if the user's config.toml has its hash, in a record
// whose key is the handler's position.
type trustRecords struct {
	doc      adapters.Document
	hookFile string // as Codex spells it
}

var recordsPath = adapters.Path{"hooks", "state"}

const hashKey = "trusted_hash"

func install(s adapters.Setup) error {
	t, hooks, err := editHooks(s, false)
	if err != nil {
		return err
	}
	for _, h := range hooks.After.Ours() {
		record, hash := t.record(h), handlerHash(h)
		if s.Target().Trust {
			t.doc.Set(record.To(hashKey), common.Quote(hash))
		}
		if t.doc.Get(record.To(hashKey)...) != hash {
			s.NeedsApproval("review it under /hooks in Codex")
		}
		if t.doc.Get(record.To("enabled")...) == false {
			s.Disabled(t.doc.Errorf(record.To("enabled"), "enabled is false"))
		}
	}
	return nil
}

func uninstall(s adapters.Setup) error {
	t, _, err := editHooks(s, true)
	if err != nil {
		return err
	}
	// The handlers may have gone before us, and the file with them.
	for _, h := range s.WiredHandlers() {
		t.forget(handlerHash(h))
	}
	return nil
}

// editHooks edits the hook file, and makes the records follow their handlers.
func editHooks(s adapters.Setup, uninstalling bool) (t trustRecords, hooks adapters.HookEdit, err error) {
	hooks, err = s.EditHooks()
	if err != nil {
		return t, hooks, err
	}
	config, err := s.OpenConfig(filepath.Join(filepath.Dir(s.Target().UserFile), "config.toml"), adapters.TOML, "")
	if err != nil {
		return t, hooks, err
	}
	t = trustRecords{config, hookFileSpelling(s.Target())}
	kept := map[string]bool{}
	for _, h := range hooks.After.Ours() {
		kept[t.key(h)] = true
	}
	for _, h := range hooks.Before.Ours() {
		if !kept[t.key(h)] {
			t.doc.Prune(t.record(h))
		}
		if uninstalling {
			t.forget(handlerHash(h))
		}
	}
	// Handlers only move forward, so each new place has been left by now.
	moved := hooks.After.Theirs()
	for i, h := range hooks.Before.Theirs() {
		if to := moved[i]; t.key(to) != t.key(h) && t.doc.Get(t.record(h)...) != nil {
			t.doc.Delete(t.record(to))
			t.doc.Rename(t.record(h), t.key(to))
		}
	}
	return t, hooks, nil
}

// hookFileSpelling returns the hook file's path with the links resolved that Codex
// resolves: those in the project's folder, and in a folder that CODEX_HOME names.
func hookFileSpelling(target adapters.Target) string {
	dir := filepath.Dir(target.File)
	if target.InProject {
		dir = filepath.Dir(dir)
	} else if dir == filepath.Join(target.User.Home, ".codex") && target.User.Getenv("CODEX_HOME") == "" {
		return target.File
	}
	return filepath.Join(fsx.ResolveLinks(dir), strings.TrimPrefix(target.File, dir))
}

// forget removes a record of ours that was left behind when the user reordered the file.
func (t trustRecords) forget(hash string) {
	all, _ := t.doc.Get(recordsPath...).(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if strings.HasPrefix(key, t.hookFile+":") && t.doc.Get(recordsPath.To(key, hashKey)...) == hash {
			t.doc.Prune(recordsPath.To(key))
		}
	}
}

func (t trustRecords) key(h adapters.Handler) string {
	return fmt.Sprintf("%s:%s:%d:%d", t.hookFile, snakeCase(h.Event), h.Entry, h.Inner)
}

func (t trustRecords) record(h adapters.Handler) adapters.Path { return recordsPath.To(t.key(h)) }

func snakeCase(name string) string {
	var snake strings.Builder
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(r))
	}
	return snake.String()
}

// handlerHash is right for a handler as the adapter writes it: with a timeout
// that Codex does not cap, in a group with no matcher.
func handlerHash(h adapters.Handler) string {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(map[string]any{ // a handler with no timeout gets the hash of nothing
		"event_name": snakeCase(h.Event),
		"hooks": []any{map[string]any{
			"async": false, "command": h.Command(), "timeout": json.Number(fmt.Sprint(h.Value["timeout"])), "type": "command",
		}},
	})
	return fmt.Sprintf("sha256:%x", sha256.Sum256(bytes.TrimSpace(b.Bytes())))
}
