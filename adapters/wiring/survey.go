package wiring

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/wiring/internal/edit"
)

// survey looks at what bears on the hook, and is not ours to change. pick says
// whether the job's files count as they are or as they will be.
func (j *job) survey(pick func(*file) content) {
	text := func(path string) string {
		if i := slices.IndexFunc(j.files, func(f *file) bool { return f.path == path }); i >= 0 {
			return pick(j.files[i]).text
		}
		c, _ := read(path) // the host cannot read it either
		return c.text
	}
	if j.Ignores != nil {
		if why := j.Ignores(text(j.File)); why != "" {
			j.ignored = fmt.Sprintf("%s: %s does not read this file, because %s", j.File, j.adapter.Name, why)
		}
	}
	for _, path := range j.others() {
		other := text(path)
		doc := j.peek(path, other)
		mentionsHook := doc != nil && j.mentionedIn(doc.Get("hooks"))
		if mentionsHook || strings.Contains(other, shimMark) {
			j.byHand = path + ": this file runs the hook"
		}
	}
	// A switch in either scope turns off the hooks of both.
	for _, hookFile := range [...]string{j.File, j.userFile, j.projectFile()} {
		for _, s := range j.Switches {
			path := hookFile
			if s.File != "" && hookFile != "" {
				path = filepath.Join(filepath.Dir(hookFile), s.File)
			}
			if doc := j.peek(path, text(path)); doc != nil {
				j.checkSwitch(doc, s.Path, s.Value)
			}
		}
	}
}

func (j *job) checkSwitch(doc *edit.Doc, setting, off string) {
	path := dottedPath(setting)
	isOff := func(value any) bool { return reflect.DeepEqual(value, edit.Decode(off)) }
	if value := doc.Get(path...); isOff(value) {
		j.disabled = doc.Errorf(path, "%s is %s", setting, off).Error()
	} else if slices.ContainsFunc(list(value), isOff) {
		j.disabled = doc.Errorf(path, "%s has %s", setting, off).Error()
	}
}

func (j *job) others() (paths []string) {
	for _, pattern := range j.Others {
		dir, name := filepath.Split(filepath.Join(filepath.Dir(j.File), pattern))
		matches, _ := fs.Glob(os.DirFS(dir), name) // the folder's own name is no pattern
		for _, match := range matches {
			if path := filepath.Join(dir, match); path != j.File {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// peek parses a file that we do not edit, leniently, or returns nil.
func (j *job) peek(path, text string) *edit.Doc {
	syntax := adapters.JSON5
	if filepath.Ext(path) == ".toml" {
		syntax = adapters.TOML
	} else if j.Syntax == adapters.YAML {
		syntax = adapters.YAML
	}
	doc, _ := edit.Parse(path, syntax, text)
	return doc
}

func (j *job) mentionedIn(value any) bool {
	if line, ok := value.(string); ok {
		return j.mentions(line)
	}
	for key, member := range table(value) {
		_, isText := member.(string)
		mayHoldCommand := !isText || slices.Contains(commandMembers, key)
		if mayHoldCommand && j.mentionedIn(member) {
			return true
		}
	}
	return slices.ContainsFunc(list(value), j.mentionedIn)
}

// otherScope returns a pass over the scope that this job is not for, if that is wired.
func (j *job) otherScope() *job {
	o := j.Options
	o.Scope = UserScope
	if j.Scope == UserScope {
		o.Scope = ProjectScope
	}
	other, err := newJob(j.adapter, o)
	if o.Config != "" || err != nil {
		return nil
	}
	err = other.run(false)
	if err != nil || len(other.wiredCalls) == 0 {
		return nil
	}
	return other
}
