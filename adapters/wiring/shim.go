package wiring

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// shimRuntime runs the hook for a host's own script, which follows it.
//
//go:embed hook.js
var shimRuntime string

const shimMark = "// Written by hookledger install."

var shimCall = regexp.MustCompile(`(?m)^const HOOK = (.*);\r?$`)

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
	match := shimCall.FindStringSubmatch(f.before.text)
	parsed := match != nil && json.Unmarshal([]byte(match[1]), &c) == nil
	if !parsed || len(c.Command) == 0 {
		c = j.call()
	}
	j.met = append(j.met, c)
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
	c, err := json.Marshal(j.call())
	if err != nil {
		return err
	}
	text := shimMark + " Edits are lost at the next install; hookledger uninstall removes it.\n" +
		"const HOOK = " + string(c) + ";\nconst AGENT = " + quote(j.adapter.Name) + ";\n"
	f.put(text + "\n" + shimRuntime + "\n" + j.Shim)
	return nil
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
