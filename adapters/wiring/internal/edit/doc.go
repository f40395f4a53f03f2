// Package edit changes one part of a config file and leaves every other byte
// as it was.
//
// An edit is a splice into the text. The result is then parsed again, and must
// hold exactly the old data with the one change; otherwise the edit is refused.
// So a form that an editor does not foresee can fail, but cannot do damage.
package edit

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hookledger/hookledger/adapters"
)

// A Syntax is a file format.
type Syntax = adapters.Syntax

// The formats.
const (
	JSON  = adapters.JSON
	JSONC = adapters.JSONC
	JSON5 = adapters.JSON5
	YAML  = adapters.YAML
	TOML  = adapters.TOML
)

// A Doc is a file whose top level is a table. An empty file is an empty table.
// After an edit has failed, later ones do nothing and Err says why.
type Doc struct {
	name   string
	syntax Syntax
	bom    string
	text   string
	form   form
	value  any
	err    error
}

// A form knows where everything is in one text, and returns changed copies of it.
type form interface {
	set(path Path, value *node) (string, error)
	remove(path Path) (string, error)
	// annotated reports whether removing outer would lose a comment that removing inner would not.
	annotated(outer, inner Path) bool
	offset(path Path) int
}

// A fault is what is wrong at one place in a text.
type fault struct {
	offset  int
	message string
}

func (f fault) Error() string { return f.message }

var errForm = errors.New("it is written in a form that cannot be edited safely")

// Parse reads a file's text. Its errors, and those of the Doc, start with name:line.
func Parse(name string, syntax Syntax, text string) (*Doc, error) {
	d := &Doc{name: name, syntax: syntax, text: strings.TrimPrefix(text, "\ufeff")}
	d.bom = text[:len(text)-len(d.text)]
	if strings.Contains(text, "\x00") { // no syntax allows it, and no host reads UTF-16
		return nil, d.errorAt(0, "the file has NUL bytes; if it is in UTF-16, save it as UTF-8")
	}
	var err error
	d.form, d.value, err = parse(syntax, d.text)
	if err != nil {
		f, _ := errors.AsType[fault](err)
		return nil, d.errorAt(f.offset, fmt.Sprintf("invalid %s: %v", syntax, err))
	}
	if _, ok := d.value.(map[string]any); !ok {
		return nil, d.Errorf(nil, "the top level is not an object")
	}
	return d, nil
}

func parse(syntax Syntax, text string) (form, any, error) {
	switch syntax {
	case YAML:
		return parseYAML(text)
	case TOML:
		return parseTOML(text)
	default:
		return parseJSON(syntax, text)
	}
}

// Text returns the file as it now stands.
func (d *Doc) Text() string { return d.bom + d.text }

// Err returns the error of the first edit that failed.
func (d *Doc) Err() error { return d.err }

// Errorf returns an error that names the place of a value.
func (d *Doc) Errorf(path Path, format string, args ...any) error {
	return d.errorAt(d.form.offset(path), fmt.Sprintf(format, args...))
}

func (d *Doc) errorAt(offset int, message string) error {
	before := d.text[:min(offset, len(d.text))]
	column := utf8.RuneCountInString(before[lineStart(before, len(before)):])
	return fmt.Errorf("%s:%d:%d: %s", d.name, strings.Count(before, "\n")+1, column+1, message)
}

// Get returns the value at a path, as the function Get does.
func (d *Doc) Get(path ...any) any { return Get(d.value, path...) }

// Set makes path hold a value, given as JSON, and makes what leads to it. The
// index after a list's last appends. In TOML the value must be a scalar.
func (d *Doc) Set(path Path, json string) {
	if d.err != nil {
		return
	}
	value, err := parseValue(json)
	if err != nil {
		d.err = fmt.Errorf("the value for %s: %w", path, err)
		return
	}
	if want := value.data(); !reflect.DeepEqual(d.Get(path...), want) {
		text, err := d.form.set(path, value)
		d.accept(path, text, err, with(d.value, path, want))
	}
}

// Append adds a value to the list at path, which it makes if need be.
func (d *Doc) Append(path Path, json string) {
	list, _ := d.Get(path...).([]any)
	d.Set(path.To(len(list)), json)
}

// Delete removes the value at a path, if there is one.
func (d *Doc) Delete(path Path) {
	if d.err == nil && d.Get(path...) != nil {
		text, err := d.form.remove(path)
		d.accept(path, text, err, without(d.value, path))
	}
}

// Prune is Delete, and also removes the lists and tables that held nothing else.
func (d *Doc) Prune(path Path) {
	if d.Get(path...) == nil {
		return
	}
	outer := path
	for len(outer) > 1 {
		parent := outer.Parent()
		holdsMore := size(d.Get(parent...)) != 1 || d.form.annotated(parent, path)
		if holdsMore || d.shadows(parent) {
			break
		}
		outer = parent
	}
	d.Delete(outer)
}

// shadows reports whether path hides an earlier member with the same key, which
// would come into force without it.
func (d *Doc) shadows(path Path) bool {
	t, ok := d.form.(*tree)
	if !ok {
		return false
	}
	s := t.follow(path)
	return s.parent.kind == object && slices.ContainsFunc(s.parent.items[:s.index], func(it item) bool {
		return it.key == s.parent.items[s.index].key
	})
}

// Rename gives the TOML table at path another key, if there is such a table.
func (d *Doc) Rename(path Path, key string) {
	if value := d.Get(path...); d.err == nil && value != nil {
		text, err := "", errForm
		if t, ok := d.form.(*tomlForm); ok {
			text, err = t.rename(path, key), nil
		}
		d.accept(path, text, err, with(without(d.value, path), path.Parent().To(key), value))
	}
}

// accept takes an edited text if it holds the wanted data.
func (d *Doc) accept(path Path, text string, err error, want any) {
	if err == nil {
		form, got, parseErr := parse(d.syntax, text)
		// A TOML table comes and goes with what is in it.
		asWanted := reflect.DeepEqual(got, want) || d.syntax == TOML && Alike(got, want)
		if parseErr == nil && asWanted {
			d.text, d.form, d.value = text, form, got
			return
		}
		err = errForm
	}
	d.err = d.Errorf(path, "cannot change %s: %v", path, err)
}
