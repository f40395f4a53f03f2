package adapters

import (
	"slices"
	"strconv"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
	"github.com/hookledger/hookledger/veto"
)

// Tool describes a call from the tool's name and arguments. It knows the usual
// names of both. A command given as a list of arguments becomes the command line
// that would run them.
func Tool(name, callID string, input normalize.Value) envelope.Tool {
	return ToolOfClass(taxonomy.ClassOf(name), name, callID, input)
}

// ToolOfClass is Tool for a name that taxonomy.ClassOf does not know, or takes for something else.
func ToolOfClass(class taxonomy.Class, name, callID string, input normalize.Value) envelope.Tool {
	input = input.Unwrap()
	t := envelope.Tool{Name: name, Class: class, CallID: callID}
	if input.Exists() {
		t.Input = rawjson.Bytes(input.JSON())
	}
	// Some tools take a bare string or list in place of named arguments.
	main := func(names ...string) normalize.Value {
		if input.IsObject() {
			return input.Get(names...)
		}
		return input
	}
	switch t.Class {
	case taxonomy.ClassShell:
		t.Command = commandLine(main("command", "cmd", "argv"))
		t.Dir = input.Get("dir_path", "workdir", "working_directory", "cwd", "directory").String()
		return t
	case taxonomy.ClassWrite:
		if content := input.Get("content", "contents", "file_text"); content.IsString() {
			t.Edits = []envelope.Edit{{New: content.String()}}
		}
	case taxonomy.ClassEdit:
		t.Edits = edits(input)
		t.Patch = main("patch", "patchText", "diff", "input", "command").String()
		t.Paths = patchPaths(t.Patch)
	case taxonomy.ClassRead:
	default:
		return t
	}
	path := input.Get("file_path", "filePath", "path", "absolute_path", "notebook_path", "target_file").String()
	if path != "" && !slices.Contains(t.Paths, path) {
		t.Paths = append(t.Paths, path)
	}
	return t
}

// FinishTool records how a call ended, from its exit code and its error message,
// either of which may be missing. A call with neither succeeded.
func FinishTool(t *envelope.Tool, exitCode normalize.Value, message string) {
	if code, ok := exitCode.Int(); ok {
		t.ExitCode = &code
	}
	if message == "" && t.ExitCode != nil && *t.ExitCode != 0 {
		message = "exit code " + strconv.FormatInt(*t.ExitCode, 10)
	}
	t.Error, t.Outcome = message, envelope.OK
	if message != "" {
		t.Outcome = envelope.Failed
	}
}

func commandLine(command normalize.Value) string {
	if !command.IsArray() {
		return command.String()
	}
	var arguments []string
	for argument := range command.Elements() {
		arguments = append(arguments, argument.String())
	}
	return normalize.ShellJoin(arguments...)
}

func edits(input normalize.Value) (list []envelope.Edit) {
	add := func(v normalize.Value) {
		edit := envelope.Edit{
			Old: v.Get("old_string", "oldString", "old_str", "oldText").String(),
			New: v.Get("new_string", "newString", "new_str", "newText", "new_source").String(),
		}
		if edit != (envelope.Edit{}) {
			list = append(list, edit)
		}
	}
	add(input)
	for edit := range input.Get("edits").Elements() {
		add(edit)
	}
	return list
}

// patchPaths lists the files that a patch in the apply_patch format names.
func patchPaths(patch string) (paths []string) {
	for _, use := range veto.PatchUses(patch) {
		paths = append(paths, use.Path)
	}
	return paths
}
