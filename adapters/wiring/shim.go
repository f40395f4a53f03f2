package wiring

import (
	"embed"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

//go:embed shims/*.js
var shims embed.FS

// pluginID is the name under which hosts know a shim.
const pluginID = "hookledger"

const shimMark = "// Written by hookledger install."

var shimCall = regexp.MustCompile(`(?m)^const HOOK = (.*);\r?$`)

func installShim(j *job) error {
	if filepath.Ext(j.File) != ".js" {
		return fmt.Errorf("%s: this host is wired by a plugin file of our own, whose name must end in .js", j.File)
	}
	return j.putShim(j.File)
}

func uninstallShim(j *job) error { return j.removeShim(j.File) }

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
	if match := shimCall.FindStringSubmatch(f.before.text); match == nil || json.Unmarshal([]byte(match[1]), &c) != nil || len(c.Command) == 0 {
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
	for _, name := range [...]string{"hook", j.adapter.Name} {
		source, err := shims.ReadFile("shims/" + name + ".js")
		if err != nil {
			return err
		}
		text += "\n" + string(source)
	}
	f.put(text)
	return nil
}

// put leaves a file alone if git has only changed its line endings.
func (f *file) put(text string) {
	if strings.ReplaceAll(f.before.text, "\r\n", "\n") != text {
		f.after = content{text, true}
	}
}

func (j *job) removeShim(path string) error {
	f, ours, err := j.openShim(path)
	if ours {
		f.after = content{}
	}
	return err
}
