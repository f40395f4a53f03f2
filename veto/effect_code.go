package veto

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/veto/internal/shell"
)

func isInterpreter(program string) bool {
	switch program {
	case "node", "bun", "deno", "perl", "ruby", "php":
		return true
	}
	return strings.HasPrefix(program, "python")
}

// The calls with which a few lines of Python, JavaScript, Perl, Ruby or PHP destroy a file.
var (
	deletingCalls = [...]string{"rmtree", "os.remove", "unlink", "rmSync", ".rm(", "rm_r", "rm_f", "File.delete", "Deno.remove", "rm -"}
	writingCalls  = [...]string{
		`'w'`, `"w"`, `'wb'`, `"wb"`, `'w+'`, `"w+"`, `'r+'`, `"r+"`, `'>'`, `">"`, "inplace=True", "write_text", "write_bytes",
		"shutil.copy", "shutil.move", "os.replace", "rename", "writeFile", "writeTextFile", "copyFile", "createWriteStream",
		"File.write", "Bun.write", "file_put_contents",
	}
)

// actionOfCode guesses from its words what code in another language does to files.
func actionOfCode(code string) Action {
	occurs := func(call string) bool { return strings.Contains(code, call) }
	switch {
	case slices.ContainsFunc(deletingCalls[:], occurs):
		return Delete
	case slices.ContainsFunc(writingCalls[:], occurs):
		return Overwrite
	}
	return Read
}

// maxGuessedSize keeps the data that code only reads from being copied at each run.
const maxGuessedSize = 4 << 20

// inlineCode notes what code on the command line or in a heredoc puts at risk: any small file if it
// deletes, and those whose names it has if it writes. Being a guess, that is never a reason to deny.
func (a *analysis) inlineCode(code string) {
	a.opensInCode(code)
	action := actionOfCode(code)
	if action == Read {
		return
	}
	isAtRisk := func(file string) bool {
		if action == Overwrite && !strings.Contains(code, filepath.Base(file)) {
			return false
		}
		info := a.disk.Lstat(file)
		return info != nil && info.Size() <= maxGuessedSize
	}
	for _, dir := range slices.Compact([]string{a.site.Dir, a.step.Dir}) {
		a.lose(Loss{Path: dir, Unknown: true, Only: isAtRisk})
	}
	for _, path := range a.pathsInCode(code) {
		a.lose(Loss{Path: path, Unknown: true, Only: func(file string) bool {
			_, isInside := shell.Below(path, file)
			return isInside && isAtRisk(file)
		}})
	}
}

// maxPathsInCode bounds the folders that one piece of code has the hook look into.
const maxPathsInCode = 10

// pathsInCode returns the existing files and folders that code quotes, and that may lie outside the call's folder.
func (a *analysis) pathsInCode(code string) (paths []string) {
	for text := range strings.FieldsFuncSeq(code, func(r rune) bool { return r == '"' || r == '\'' || r == '\n' }) {
		text = a.site.ExpandHome(text)
		if !filepath.IsAbs(text) && !strings.HasPrefix(text, "../") {
			continue
		}
		path := filepath.Clean(shell.Absolute(a.step.Dir, text))
		if isDevice(path) || path == filepath.Dir(path) || a.disk.Lstat(path) == nil {
			continue
		}
		paths = append(paths, a.disk.Follow(path))
		if len(paths) == maxPathsInCode {
			break
		}
	}
	return paths
}
