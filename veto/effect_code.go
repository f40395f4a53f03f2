package veto

import (
	"path/filepath"
	"slices"
	"strings"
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
}
