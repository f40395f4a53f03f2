package veto

import (
	"path"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/veto/internal/argv"
	"github.com/hookledger/hookledger/veto/internal/shell"
)

func (a *analysis) grep(words []argv.Word) {
	const common argv.Grammar = `-e/--regexp= -f/--file= -A/--after-context= -B/--before-context= -C/--context= -m/--max-count= `
	grammar := common + `-r/--recursive -R --include= --exclude= --exclude-dir=`
	isGrep := strings.HasSuffix(a.step.Program, "grep")
	if !isGrep {
		grammar = common + `-g/--glob= --iglob= -t/--type= -T/--type-not= -r/--replace= -u/--unrestricted -./--hidden --files`
	}
	args := grammar.Parse(words)
	if args.Has("--files") {
		return
	}
	files := args.Operands
	if !args.Has("--regexp", "--file") && len(files) > 0 {
		files = files[1:]
	}
	a.read(args.Values("--file")...)
	a.read(files...)

	globs := slices.Concat(args.Values("--include"), args.Values("--glob"), args.Values("--iglob"))
	globs = slices.DeleteFunc(globs, func(glob argv.Word) bool { return glob.HasPrefix("!") })
	switch {
	case len(globs) > 0:
		if len(files) == 0 {
			files = []argv.Word{"."}
		}
		for _, folder := range files {
			for _, glob := range globs {
				a.readMatches(folder + "/" + glob)
			}
		}
	case args.Has("--recursive", "-R", "--hidden", "--unrestricted"):
		a.touch(effect{action: Read, recursive: true}, files...)
	case !isGrep:
		a.readVisible(files...)
	}
}

// readVisible is for a search that passes over the hidden files of a folder.
func (a *analysis) readVisible(folders ...argv.Word) {
	for _, folder := range folders {
		dir, known := a.pathOf(folder)
		if known && a.disk.IsDir(dir) && !a.site.isTopFolder(a.disk.Follow(dir)) {
			for _, name := range a.disk.Names(dir) {
				if !strings.HasPrefix(name, ".") {
					a.read(folder + "/" + argv.Word(name))
				}
			}
		}
	}
}

// readMatches is for the pattern with which a search chooses its files. Such a pattern holds at
// any depth. To spare a walk of the tree, it stands for what it matches at the top and for
// the shortest name that it spells, as ".env*" does ".env".
func (a *analysis) readMatches(pattern argv.Word) {
	for _, glob := range shell.Alternatives(pattern) {
		dir, name := path.Split(strings.ReplaceAll(string(glob), "**/", ""))
		a.read(argv.Word(dir + strings.ReplaceAll(name, "*", "")))
		a.read(a.step.Glob(argv.Word(dir + strings.ReplaceAll(name, "**", "*")))...)
	}
}

// readWithTool is for a host's tool that reads or searches, and may take a pattern in place of a path.
func (a *analysis) readWithTool(path argv.Word, recursive bool) {
	a.read(path)
	if strings.ContainsAny(string(path), "*?[{") {
		a.readMatches(path)
	}
	if recursive {
		a.readVisible(path)
	}
}
