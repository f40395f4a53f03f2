package sessions

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector/sessions/edits"
	"github.com/hookledger/hookledger/taxonomy"
)

// callFacts are what a call's arguments say of its edits and commits.
type callFacts struct {
	Edits    []fileEdit
	Attempts []edits.Attempt
}

// A fileEdit is an edits.File without its text.
type fileEdit struct {
	Path, From     string
	Change         edits.Change
	Early          bool
	Added, Removed int
	Outline        edits.Outline
	Code           int64 // see codeTable
	Clipped        bool
}

func newFileEdit(f *edits.File) fileEdit {
	return fileEdit{
		Path: strings.Clone(f.Path), From: strings.Clone(f.From), Change: f.Change, Early: f.Early,
		Added: f.Count(edits.Add), Removed: f.Count(edits.Remove), Outline: f.Outline(),
	}
}

// A factReader reads calls' arguments. A result mostly repeats those of its call, which it reads once.
type factReader struct {
	code        codeIndexer
	byArguments map[uint64]callFacts
}

// describe adds to a call's event what it does to files and to git.
func (r *factReader) describe(e *event, from *envelope.HookEventEnvelope) {
	tool := from.Data.Tool // a copy, since other projectors share the envelope
	switch tool.Class {
	case taxonomy.ClassRead, taxonomy.ClassSearch, taxonomy.ClassWeb, taxonomy.ClassAgent:
		return
	}
	isResult := from.Kind == taxonomy.ToolAfter
	if isResult && len(from.Raw) > 0 {
		builtin.TraitsOf(from.Agent).NoteOverwriteFromPayload(&tool, from.Raw)
	}
	e.Facts = r.read(&tool, from.Project)
	if from.Blob.SHA256 != "" {
		e.Facts.Edits = slices.Clone(e.Facts.Edits)
		for i := range e.Facts.Edits {
			e.Facts.Edits[i].Clipped = true
		}
	}
	if len(e.Facts.Edits) > 0 {
		e.Dir = tool.Dir
	}
	if isResult && tool.Class == taxonomy.ClassShell {
		e.readShellResult(&tool)
	}
}

func (r *factReader) read(tool *envelope.Tool, project string) callFacts {
	key := hashOfArguments(tool) ^ xxhash.Sum64String(project)
	facts, known := r.byArguments[key]
	if known {
		return facts
	}
	facts.Attempts = edits.Attempts(tool.Command)
	for _, f := range edits.Of(tool) {
		if f.Path != "" {
			edit := newFileEdit(f)
			edit.Code = r.code.add(f, project)
			facts.Edits = append(facts.Edits, edit)
		}
	}
	const maxKept = 4096
	if r.byArguments == nil || len(r.byArguments) == maxKept {
		r.byArguments = map[uint64]callFacts{}
	}
	r.byArguments[key] = facts
	return facts
}

func hashOfArguments(tool *envelope.Tool) uint64 {
	var digest xxhash.Digest
	digest.Reset()
	add := func(texts ...string) {
		for _, text := range texts {
			_, _ = digest.WriteString(text) // never fails
			_, _ = digest.WriteString("\x00")
		}
	}
	add(tool.Name, string(tool.Class), tool.Command, tool.Patch)
	add(tool.Paths...)
	for _, edit := range tool.Edits {
		add(edit.Old, edit.New)
	}
	_, _ = digest.Write(tool.Input)
	return digest.Sum64()
}

// readShellResult takes from a command's whole output what the excerpt may lack.
func (e *event) readShellResult(tool *envelope.Tool) {
	output := cmp.Or(tool.Output, tool.Error)
	commandUnknown := tool.Command == ""
	if commandUnknown || len(e.Facts.Attempts) > 0 {
		e.Git = edits.ReadGitOutput(output)
	}
	if strings.Contains(tool.Command, "git") {
		e.SwitchedTo = edits.SwitchedTo(output)
	}
	if len(e.Facts.Edits) > 0 {
		e.WriteRefused = edits.Refused(tool.Command, output)
	}
}
