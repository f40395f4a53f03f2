package wiring

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/internal/textx"
)

// shimRuntime runs the hook for a host's own script, which follows it.
//
//go:embed hook.js
var shimRuntime string

const shimMark = "// Written by hookledger install."

var shimCall = textx.LazyRegexp(`(?m)^const HOOK = (.*);\r?$`)

// openShim also reports whether the file is ours, however damaged.
func (j *job) openShim(path string) (f *file, ours bool, err error) {
	f, err = j.open(path)
	if err != nil || !f.before.exists {
		return f, false, err
	}
	_, written := j.receipt(path)
	if !written && !strings.Contains(f.before.text, shimMark) {
		return f, false, nil
	}
	var c call
	match := shimCall().FindStringSubmatch(f.before.text)
	parsed := match != nil && json.Unmarshal([]byte(match[1]), &c) == nil
	if !parsed || len(c.Command) == 0 {
		c = j.call()
	}
	j.wiredCalls = append(j.wiredCalls, c)
	return f, true, nil
}

func (j *job) putShim(path string) error {
	f, ours, err := j.openShim(path)
	if err != nil {
		return err
	}
	if !ours && f.before.text != "" {
		return fmt.Errorf("%s: hookledger did not write this file", path)
	}
	const heading = shimMark + " Edits are lost at the next install; hookledger uninstall removes it.\n"
	f.put(heading + shimText(j.adapter.Name, j.Shim, j.call()))
	return nil
}

// Shim returns a host's whole plugin, for a process that is given it on its command line.
// command is as in Options. The home is the one that the process's environment names.
func Shim(a *adapters.Adapter, command []string) string {
	script := a.Wiring(adapters.User{Getenv: os.Getenv}).Shim
	return shimText(a.Name, script, call{Command: command})
}

func shimText(agent, script string, c call) string {
	hook, _ := json.Marshal(c) // only strings
	return "const HOOK = " + string(hook) + ";\nconst AGENT = " + common.Quote(agent) + ";\n\n" + shimRuntime + "\n" + script
}

// put leaves a file alone if git has only changed its line endings.
func (f *file) put(text string) {
	if strings.ReplaceAll(f.before.text, "\r\n", "\n") != text {
		f.after = content{text, true}
	}
}

func (j *job) removeShim(path string) (foreign bool, err error) {
	f, ours, err := j.openShim(path)
	if err != nil {
		return false, err
	}
	if ours {
		f.after = content{}
	}
	return f.after.exists, nil
}
