package wiring

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"github.com/hookledger/hookledger/adapters/wiring/internal/edit"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/rawjson"
)

// A receipt says how a wired file came about. Uninstalling works without one,
// but then cannot know of an empty list that was there before, and the like.
type receipt struct {
	Path string `json:"path"`
	// Written is the hash of the file as we left it.
	Written string `json:"written"`
	// Undo leads from there to the file before our unbroken run of changes.
	Undo undo `json:"undo,omitempty"`
	// Created says that we made the file, and Folders what we made for it, innermost first.
	Created bool     `json:"created,omitempty"`
	Folders []string `json:"folders,omitempty"`
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// receiptName tells a file from any other, as AGENT/FILE.
func (j *job) receiptName(path string) string {
	return filepath.Join(j.adapter.Name, filepath.Base(path)+"-"+digest(path)[:8])
}

func receiptPath(home, name string) string {
	return filepath.Join(home, "data", "wiring", name+".json")
}

func (j *job) receiptPath(path string) string { return receiptPath(j.Home, j.receiptName(path)) }

func (j *job) receipt(path string) (r receipt, ok bool) {
	if old, ok := readOldReceipt(filepath.Join(oldBackups(j.Home), j.receiptName(path))); ok {
		return old, true
	}
	c, _ := read(j.receiptPath(path)) // one that cannot be read is as good as none
	ok = json.Unmarshal([]byte(c.text), &r) == nil
	return r, ok
}

// nextReceipt must be called before the file is written.
func (j *job) nextReceipt(f *file) receipt {
	r, _ := j.receipt(f.path)
	original := f.before
	switch {
	case !f.before.exists:
		r = receipt{Created: true}
		for dir := filepath.Dir(fsx.ResolveLinks(f.path)); !exists(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			r.Folders = append(r.Folders, dir)
		}
	case r.Written == digest(f.before.text):
		original = r.Undo.apply(f.before.text)
	}
	r.Path, r.Written, r.Undo = f.path, digest(f.after.text), nil
	if original.exists && f.doc != nil {
		r.Undo = newUndo(original.text, f.after.text)
	}
	return r
}

func (r receipt) save(path string) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return fsx.WriteFile(path, append(text, '\n'))
}

// original returns a config as it was before we changed it. The Doc is nil if
// that is not known, or someone else has changed the file since.
func (j *job) original(f *file) (content, *edit.Doc) {
	r, _ := j.receipt(f.path)
	c := r.Undo.apply(f.before.text)
	if r.Written != digest(f.before.text) || !c.exists {
		return content{}, nil
	}
	doc, _ := edit.Parse(f.path, f.syntax, c.text) // one that does not parse is as good as none
	return c, doc
}

// restore improves on a config from which our entries have been cut: it brings
// back the original bytes where they mean the same, and removes a file of our
// making that has nothing left in it.
func (j *job) restore(f *file) {
	if original, doc := j.original(f); doc != nil && edit.Alike(f.body(doc), f.body(f.doc)) {
		f.after = original
	}
	r, _ := j.receipt(f.path)
	left := strings.Join(strings.Fields(f.after.text), "")
	isEmpty := left == "" || left == "{}" || left == f.compactHeader()
	if isEmpty && (r.Created || f.hasOurName()) {
		f.after = content{}
	}
}

// body returns a config's data without the header members that are as we write them.
func (f *file) body(doc *edit.Doc) map[string]any {
	body := maps.Clone(table(doc.Get()))
	for key, value := range table(edit.Decode(f.header)) {
		if edit.Alike(body[key], value) {
			delete(body, key)
		}
	}
	return body
}

func (f *file) compactHeader() string {
	header, _ := rawjson.Repair(nil, f.header, 16) // there may be none
	return string(header)
}
